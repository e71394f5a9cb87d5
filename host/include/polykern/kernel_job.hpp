#pragma once

#include <polykern/results.hpp>

// Your own kernel, run from its file with no host code. It runs in a worker process, so a crash or a hang of
// its driver is an error here. docs/guides/own-kernels.md describes the texts.

namespace polykern {

struct KernelJob {
  std::filesystem::path file;                       ///< OpenCL C, or CUDA if it ends in .cu.
  std::vector<std::filesystem::path> more_files{};  ///< They follow `file`, in one program.
  std::string kernel{};                             ///< Which one, if the program has several.
  /// Such as "1024,768". Sizes may be expressions over `let`, the kernel's integer arguments and the macros.
  std::string global{};
  std::string local{};
  std::string offset{};                                    ///< The first work-item's global id.
  std::vector<std::pair<std::string, std::string>> let{};  ///< Named sizes, which the compiler does not see.
  std::vector<std::string> arguments{};        ///< Such as "in:x.npy", "out:y.npy:f32:1024" or "0.5".
  std::map<std::string, std::string> image{};  ///< Formats by parameter, such as "bgra" or "rgb565".
  BuildOptions build{};
  bool tuned = false;  ///< Takes the macros and `local` that `tune` stored, where the job gives none.
  /// Macros of `build`, and perhaps "local", that tuned values replace all the same.
  std::vector<std::string> defaults{};
  std::uint64_t steps = 1;
  std::vector<std::pair<std::string, std::string>> swap{};  ///< Arrays to exchange between steps.
  std::uint64_t seed = 1;
  std::string cuda_shared{};  ///< Bytes of dynamic shared memory for a CUDA kernel.

  std::map<std::string, std::filesystem::path> expect{};  ///< The right answers, by parameter.
  /// What those outputs start as. An element that `expect` leaves as it was may be uninitialized memory, so
  /// it does not count towards the default absolute tolerance.
  std::map<std::string, std::filesystem::path> before{};
  Tolerance tolerance{};
  std::vector<std::string> compare_by_sum{};  ///< Outputs whose order may vary.
  std::map<std::string, DType> compare_as{};  ///< Outputs whose bytes hold another type than their pointer's.
  std::filesystem::path diff_image{};         ///< A PNG to save of where an output differs, if one does.
  /// Finds writes past a buffer or to an input, and outputs that are never written. `run` on `serial` also
  /// finds the line and work-item of a bad access, and barriers that only some work-items reach.
  bool check = false;
  /// For `run` on `serial` or `openmp`: builds for a debugger, and under one, runs in this process.
  bool debug = false;
  bool oclgrind = false;            ///< Runs it in Oclgrind instead of on the device.
  std::optional<double> timeout{};  ///< Seconds for each device; 600 by default.

  std::vector<std::string> divide{};  ///< On a team: the arrays that divide along the range's last axis.

  std::filesystem::path cuda{};  ///< For `compare`: a hand-written CUDA twin, to run beside it.
  std::string cuda_kernel{};
  std::vector<std::string> cuda_arguments{};  ///< If they differ from `arguments`.

  /// `file`, then `more_files`.
  std::vector<std::filesystem::path> files() const {
    std::vector all{file};
    all.insert(all.end(), more_files.begin(), more_files.end());
    return all;
  }
};

/// Thrown for a job with no `arguments`, unless its kernel needs none.
class POLYKERN_API MissingArguments : public InputError {
 public:
  struct Usage {
    std::string kernel;
    std::string signature;
    std::vector<std::string> arguments;  ///< To fill in, such as "in:image.npy".
  };
  explicit MissingArguments(std::vector<Usage> found);

  std::vector<Usage> kernels;
};

/// The kernel does not build because the device lacks a feature, such as f64 or images. Another may run it.
class POLYKERN_API MissingFeature : public UnsupportedError {
 public:
  using UnsupportedError::UnsupportedError;
};

struct KernelRun {
  Result result;  ///< Its status is `ok` or `mismatch`, and its `report` has the times.
  std::map<std::string, AnyArray> outputs{};  ///< By parameter.
  std::filesystem::path diff_image{};         ///< The job's, if it was saved.
};

/// Runs the kernel once, and saves its outputs unless they differ from `expect`.
POLYKERN_API KernelRun run(const Team& team, const KernelJob& job, const Monitor& monitor = {});

/// Runs the kernel on each device, checks it against `expect` or else the first device that runs, and spends
/// up to `seconds` on timing each, in turns. A device's failure is its result's status.
POLYKERN_API Results compare(const std::vector<Device>& devices, const KernelJob& job, double seconds = 0.5,
                             const Monitor& monitor = {});

POLYKERN_API std::string to_json(const KernelRun& run);

}  // namespace polykern
