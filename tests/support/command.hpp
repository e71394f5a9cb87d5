#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/support/files.hpp"
#include "tests/support/system.hpp"
#include "tests/support/value.hpp"

namespace polykern::test {

constexpr const char* kPolykern =
    kOnWindows ? POLYKERN_BINARY_DIR "/polykern.exe" : POLYKERN_BINARY_DIR "/polykern";

struct Outcome {
  int status;  ///< 128 plus the signal, if one killed it.
  std::string output;
  std::string errors;

  JsonValue json() const { return read_json(output, "the command's output"); }
};

using Environment = std::map<std::string, std::string>;

/// Runs a program in a folder, with these variables added to the environment.
Outcome run_program(const std::vector<std::string>& words, const std::filesystem::path& folder,
                    const Environment& environment = {});
/// Runs the built `polykern`.
Outcome run_polykern(std::vector<std::string> arguments, const std::filesystem::path& folder = ".",
                     const Environment& environment = {});
/// The same, with arguments that are separated by spaces.
Outcome run(const TemporaryFolder& folder, std::string_view line);

/// Checks the exit status, and that standard error has each of `parts`.
void check_fails(const Outcome& outcome, int status, std::initializer_list<std::string_view> parts);

}  // namespace polykern::test
