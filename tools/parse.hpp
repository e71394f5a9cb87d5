#pragma once

#include <optional>

#include "host/io/settings.hpp"
#include "tools/command.hpp"

namespace polykern::cli {

struct Parsed {
  const Command* command = nullptr;  ///< Null if help or the version was asked for,
  std::string help;                  ///< which is then here.
  io::Settings settings;
};

/// Throws InputError for bad usage.
Parsed parse(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace polykern::cli
