#pragma once

#include "command.hpp"

namespace polykern::cli {

struct Parsed {
  const Command* command = nullptr;  ///< Null if help or the version was asked for,
  std::string help;                  ///< which is then here.
  Settings settings;
};

/// Those that every command has.
std::vector<Setting> common_settings();

/// Whether --json is among the command's own words, which end at `--`.
bool asks_for_json(int argc, char** argv);

/// Throws InputError for bad usage.
Parsed parse(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace polykern::cli
