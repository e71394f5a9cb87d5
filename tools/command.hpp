#pragma once

#include <functional>
#include <string>
#include <vector>

namespace polykern::cli {

class Invocation;

/// A flag, or a positional argument if its name has no dash. Its value is read back by that name, as text.
struct Option {
  enum class Kind { value, required, repeated, toggle };

  std::string name;
  std::string value;  ///< What the help calls its value, such as "FILE".
  std::string help;
  Kind kind = Kind::value;
};

enum ExitStatus : int { kDone = 0, kCheckFailed = 1, kBadInput = 2, kDeviceFailed = 3, kInterrupted = 130 };

/// A subcommand, as data. Only parse.cpp knows the command-line library.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;  ///< Beyond those that every command has.
  std::function<ExitStatus(Invocation&)> run;
  bool hidden = false;
};

/// The one list of subcommands.
std::vector<Command> commands();

// Options that many commands share.
Option output_option(std::string help, Option::Kind kind = Option::Kind::required);
Option mpi_option();
/// --verify, --variant, --set and --precision, followed by `own`.
std::vector<Option> workload_options(std::vector<Option> own);

}  // namespace polykern::cli
