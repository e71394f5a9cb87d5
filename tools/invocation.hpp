#pragma once

#include <fmt/format.h>

#include <polykern/polykern.hpp>

#include "command.hpp"
#include "console.hpp"

namespace polykern::cli {

/// One run of a subcommand: its flags, as the library's options, and where its text and JSON go.
class Invocation : public Settings {
 public:
  Invocation(Settings settings, Console& output, std::stop_token stop, const Cluster* ranks);

  RuntimeOptions runtime_options() const;
  const Runtime& runtime();
  /// The selector given, else POLYKERN_DEVICE, else `otherwise`; in lower case.
  std::string selector(std::string_view otherwise) const;
  /// The device or devices that share the job.
  Team team();
  /// The device selected, or for "auto" the best that can build these files.
  Device kernel_device(const std::vector<std::string>& files);

  /// --variant and --set.
  Configuration configuration() const;
  /// -D, -I, --cl-options and --cuda-options.
  BuildOptions build_options() const;
  /// The workloads named, or all, and the settings of their cases.
  std::vector<Workload> workloads() const;
  Settings case_settings() const;
  /// Each value of a flag of the form NAME=VALUE.
  Defines assignments(const std::string& name, std::string_view form) const;

  /// Refuses a bad --output before any work.
  void check_results_output() const;
  /// Adds what was measured to the JSON, saves it to --output, and returns the exit status.
  ExitStatus conclude(Results results);
  /// Writes the trace, if one was asked for.
  void finish();

  Console& console;
  Monitor monitor;
  const Cluster* const cluster;  ///< Under --mpi.

 private:
  std::optional<Runtime> runtime_;
};

}  // namespace polykern::cli
