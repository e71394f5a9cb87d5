#pragma once

#include <polykern/peer.hpp>
#include <polykern/results.hpp>
#include <polykern/routine.hpp>
#include <polykern/settings.hpp>

// A workload is a routine together with the cases that `verify`, `bench`, `tune` and `study` run it on.

namespace polykern {

class Cluster;

struct Verdict {
  bool right = false;
  std::string method{};  ///< Such as "all elements" or "random projections".
  std::string detail{};  ///< What was wrong.
  /// False if finding no fault proves nothing; `method` then says why.
  bool conclusive = true;
};

/// Checks every element of a result, by the rules of `difference`.
POLYKERN_API Verdict verdict_on(const AnyArray& actual, const AnyArray& expected,
                                const Tolerance& tolerance = {});

/// The same on every machine. Reals, and both parts of complex numbers, are uniform in [-1, 1), and integers
/// over their whole range.
POLYKERN_API AnyArray random_array(DType type, Shape shape, std::uint64_t seed);
template <class T>
Array<T> random_array(Shape shape, std::uint64_t seed) {
  return random_array(dtype_of<T>, std::move(shape), seed).template as<T>();
}

/// One workload at one size, with its inputs.
struct Case {
  Fields parameters{};  ///< What tells it from the workload's other cases.
  std::vector<AnyArray> inputs{};
  std::vector<AnyArray> outputs{};  ///< They are filled with garbage before a run that is verified.
  Work work{};
  /// Computes `outputs` and leaves `inputs` as they are. It must pass the options on to the routine.
  std::function<void(const Team&, const CallOptions&)> run{};
  /// Checks what the last run, or a peer, left in `outputs`.
  std::function<Verdict()> verify{};
  /// Its job's traits and the name of its type. They select the variants, and tuning is stored for them.
  std::vector<std::string> traits{};
  std::optional<PeerTask> peer_task{};
  /// Times of the last run's stages, or anything else worth showing beside it.
  std::function<Fields()> details{};
};

struct FileOptions {
  std::function<Team()> team;  ///< Asked for only once the settings have been checked.
  CallOptions call{};
  Monitor monitor{};
  const Cluster* cluster = nullptr;  ///< If given, its ranks divide the work, and the root saves.
};

struct FileResult {
  Report report{};
  Fields fields{};            ///< Such as the result's shape, and whether it was verified.
  std::string answer{};       ///< A result that is one line of text rather than a file.
  std::string verified_by{};  ///< Under the setting `verify`, the method that proved the result right.
};

/// A workload run on the user's files. The command makes a subcommand of it.
struct FileOperation {
  std::string summary;
  std::string example;  ///< The subcommand's arguments.
  std::vector<Setting> settings;
  bool runs_on_cluster = false;
  /// Fills in the result as it goes, so that a failure keeps what was known.
  std::function<void(const Settings&, const FileOptions&, FileResult&)> run{};
};

/// Which case of a sweep to draw. The same draw must give the same case on every machine.
struct Draw {
  std::uint64_t seed = 0;
  std::size_t index = 0;
  bool large = false;  ///< Every other case is bound by its work, rather than by the cost of a call.
  bool for_gpu = false;
};

struct Workload {
  std::string name;
  Routine routine;                  ///< Whose variants its cases run.
  std::vector<Setting> settings{};  ///< What `make` reads, besides `size`.
  std::string cpu_size{};           ///< The `size` that keeps a few cores busy for a moment,
  std::string gpu_size{};           ///< and a large GPU. If empty, `cpu_size`.
  std::function<Case(const Settings&)> make{};
  std::optional<FileOperation> on_files{};
  /// For `sweep`: given the caller's settings, draws the others of one case, such as `size`. It must return
  /// the same names each time. Those that are whole numbers, or several joined by x, are the case's extents.
  std::function<Settings(const Settings&, const Draw&)> draw{};
  /// Lists of values, each a case, for settings that the caller leaves out. A sweep ignores them.
  Settings usual_cases{};
};

POLYKERN_API const std::vector<Workload>& builtin_workloads();
/// In any letter case. Throws InputError with the names that exist.
POLYKERN_API const Workload& builtin_workload(std::string_view name);

}  // namespace polykern
