#pragma once

#include <functional>
#include <polykern/settings.hpp>

namespace polykern::cli {

class Invocation;
using Kind = Setting::Kind;

/// A command that runs a program passes on any other.
enum ExitStatus : int { kDone = 0, kCheckFailed = 1, kBadInput = 2, kDeviceFailed = 3, kInterrupted = 130 };

/// A subcommand, as data. Only parse.cpp knows the command-line library.
struct Command {
  std::string name;
  std::string summary;
  std::string example;            ///< Its arguments.
  std::vector<Setting> settings;  ///< Beyond those that every command has.
  std::function<ExitStatus(Invocation&)> run;
  /// The words after `--` are a program, under the setting `program`. Standard output is left to it.
  bool runs_program = false;

  std::string example_line() const { return "polykern " + name + (example.empty() ? "" : " ") + example; }
};

constexpr const char* kSummary = "Runs one workload on any CPU or GPU, through OpenCL, CUDA or OpenMP.";

/// The one list of subcommands. The help, the man page and the completions are all made from it.
std::vector<Command> commands();

// Settings that several commands share.
inline const Setting kMpi{"mpi", "", "Work together with the other ranks that mpirun started", Kind::toggle};
inline const Setting kResultsOutput{"output", "FILE", "Save the results: .json, .csv, .md or .html"};
/// `own`, followed by --verify, --variant and --set.
std::vector<Setting> with_variant_settings(std::vector<Setting> own);
/// The names of workloads, `own`, and the settings of the workloads' cases.
std::vector<Setting> with_case_settings(const std::string& what_else, std::vector<Setting> own);
/// Those of a KernelJob, followed by `own`.
std::vector<Setting> with_kernel_settings(std::vector<Setting> own);

}  // namespace polykern::cli
