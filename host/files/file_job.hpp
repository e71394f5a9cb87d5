#pragma once

#include <polykern/workload.hpp>

#include "host/files/settings.hpp"

namespace polykern {

/// What the built-in workloads share when they run on files: loading, timing and verifying.
class FileJob : public Settings {
 public:
  FileJob(const Settings& settings, const FileOptions& options, FileResult& result)
      : Settings(settings),
        cluster(options.cluster),
        stop(options.call.stop),
        options_(options),
        result_(result) {}

  /// For FileOperation::run.
  static auto runner(std::function<void(FileJob&)> run) {
    return [run = std::move(run)](const Settings& settings, const FileOptions& options, FileResult& result) {
      FileJob job(settings, options, result);
      run(job);
    };
  }

  Team team() const { return options_.team(); }
  void notice(std::string_view text) const { options_.monitor.notice(text); }
  void add(const Fields& fields) {
    result_.fields.insert(result_.fields.end(), fields.begin(), fields.end());
  }
  void answer(std::string line) { result_.answer = std::move(line); }

  /// Checks that arrays can be saved to those of these settings that are given, and that no two name one
  /// file.
  void check_outputs(const std::vector<std::string>& names) const;
  /// The file that a setting names. Refuses a pipe on a cluster, where every rank reads it.
  std::string input_path(const std::string& name) const;

  struct Loading {
    std::function<DType(DType)> widen;  ///< Picks another type for one that the workload does not take.
    /// Sees the shapes of .npy and .npz files before anything large is read.
    std::function<void(const std::vector<Shape>&)> check;
    bool as_tables = false;  ///< Text keeps two dimensions.
    std::vector<DType> precisions{DType::f32, DType::f64};
  };
  /// Loads the files that these settings name, as one type: `precision`, else what numpy would promote them
  /// to.
  std::vector<AnyArray> load(const std::vector<std::string>& names, const Loading& loading);

  /// Whether all that `load` read was whole numbers, kept exactly, with no `precision` to round them.
  bool has_whole_inputs() const { return whole_inputs_; }
  /// Says that whole numbers were rounded. Unless `precision` asked for that, `verify` then proves nothing.
  void lose_digits(std::string_view note = {});

  /// Runs `work` and downloads `outputs`, which is part of the total time. Sets the result's report.
  void compute(const std::vector<AnyArray>& outputs,
               const std::function<void(const Team&, const CallOptions&)>& work);
  /// On a cluster, after `compute` of this rank's `fraction`: makes the root's report that of all ranks.
  void merge_reports(double fraction);
  /// Under `verify`, runs the check; a wrong result throws CheckError, before anything is saved.
  void verify(const std::function<Verdict()>& check);

  const Cluster* const cluster;
  const std::stop_token stop;

 private:
  const FileOptions& options_;
  FileResult& result_;
  bool whole_inputs_ = false;
  bool lost_digits_ = false;
};

}  // namespace polykern
