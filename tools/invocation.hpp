#pragma once

#include <optional>
#include <polykern/call.hpp>
#include <polykern/runtime.hpp>

#include "host/bench/workload.hpp"
#include "host/io/settings.hpp"
#include "tools/command.hpp"
#include "tools/console.hpp"

namespace polykern::cli {

class Cluster;

/// One run of a subcommand: its flags, its devices, and where its words and JSON go.
class Invocation : public io::Settings {
 public:
  Invocation(io::Settings settings, Console& output, std::stop_token stop_token);

  RuntimeOptions runtime_options() const;
  const Runtime& runtime();
  /// The selector given, else POLYKERN_DEVICE, else `otherwise`.
  std::string selector(std::string_view otherwise) const;
  /// The device or devices that share the job.
  Team team();
  /// For commands that take each in turn: "a,b", "a,a+b" or "all".
  std::vector<Team> teams();

  /// --variant and --set, Ctrl-C, and progress under `label`.
  CallOptions call_options(Report* report, const std::string& label = "working");

  /// Checks that arrays can be saved to those of these flags that are given, and that no two name one file.
  void check_outputs(const std::vector<std::string>& flags) const;

  /// The file that a flag names. Refuses a pipe under --mpi, where every rank reads it.
  std::string input_path(const std::string& flag) const;

  /// Loads the files named by these flags, as one type: --precision, else what numpy would promote them to.
  /// `widen` may then pick another type for those that the workload does not take.
  /// `check` sees the shapes of .npy and .npz files before anything large is read.
  struct Loading {
    std::function<DType(DType)> widen;
    std::function<void(const std::vector<Shape>&)> check;
    bool as_tables = false;  ///< Text keeps two dimensions.
    std::vector<DType> precisions{DType::f32, DType::f64};
  };
  std::vector<AnyArray> load(const std::vector<std::string>& flags, const Loading& loading);
  /// Whether all that `load` read was whole numbers, kept exactly, and no --precision asked for them to be
  /// rounded.
  bool has_whole_inputs() const { return whole_inputs_; }
  /// Says that whole numbers were rounded. Unless --precision asked for that, --verify then vouches for
  /// nothing.
  void lose_digits(std::string_view note = {});

  /// Runs `work` with `call_options`, and brings `outputs` to the host, which is part of the total time.
  Report compute(const std::vector<AnyArray>& outputs,
                 const std::function<void(const Team&, const CallOptions&)>& work);
  /// Under --verify, runs the check; a wrong result throws CheckError, before anything is saved.
  void verify(const std::function<bench::Verdict()>& check);
  /// The line that every computing command ends with, its notes, and their JSON.
  void summarize(const Report& report);

  /// A worker's timeline, to be written in place of this process's own.
  void add_trace(std::string_view json);
  /// Writes the trace, if one was asked for.
  void finish();

  Console& console;
  const std::stop_token stop;
  const Cluster* cluster = nullptr;  ///< Under --mpi.

 private:
  std::optional<Runtime> runtime_;
  std::string verified_;
  bool whole_inputs_ = false;
  bool lost_digits_ = false;
  io::List worker_events_;
  int worker_traces_ = 0;
};

}  // namespace polykern::cli
