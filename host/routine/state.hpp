#pragma once

#include <atomic>
#include <mutex>
#include <polykern/routine.hpp>

#include "host/routine/memo.hpp"
#include "runtime/core/position.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern {
namespace routines {

/// A configuration on one device, for jobs of one type, with the kernels that its calls have asked for.
struct Candidate {
  /// The device keeps what these point to. Owning it here would keep the device open.
  struct KeptKernel {
    core::BuiltProgram* program;
    core::Entry* entry;
    const source::KernelSignature* signature;
    bool native_cuda;
  };

  Configuration configuration;
  Memo<KeptKernel> kernels;
  std::atomic<bool> is_admitted = false;
};

/// Report::source, for a kernel on that device.
inline const char* kernel_source(const DeviceInfo& device, bool native_cuda) {
  return device.backend == Backend::opencl                  ? "opencl"
         : native_cuda && device.capabilities().builds_cuda ? "cuda"
                                                            : "mapped";
}

using Candidates = std::shared_ptr<std::vector<Candidate>>;

}  // namespace routines

struct Routine::State : RoutineOptions {
  explicit State(RoutineOptions options);

  std::optional<std::string> find(const std::string& file) const;
  std::string text_of(const std::string& path) const;
  /// The path of FILE.cl or FILE.cu, whichever the device builds.
  const std::string& kernel_path(const DeviceInfo& device, std::string_view file);
  std::shared_ptr<core::BuiltProgram> build(const Device& device, const std::string& path, Defines defines,
                                            const std::string& prologue) const;

  std::vector<core::TuningEntry> tuned;
  /// Part of the key of its built programs, since two routines may have one name.
  const std::uint64_t id = ++last_id;
  static inline std::atomic<std::uint64_t> last_id;
  std::mutex mutex;
  std::map<std::pair<std::string, bool>, std::string> kernel_paths;
  routines::Memo<routines::Candidates> candidates;
};

struct Call::State {
  core::Position mark();
  void check_launches(std::size_t count);
  routines::Candidate::KeptKernel find_kernel(Call& call, std::string_view file, const std::string& name,
                                              const Defines& defines, const Prologue& prologue);

  Routine::State& routine;
  const Device& device;
  const Piece& piece;
  const CallOptions& options;
  double operations;
  const std::function<void(double)>& progress;  ///< Of this piece.
  routines::Candidate& candidate;
  Report& report;  ///< Only its notes are kept up if the options ask for no report.

  bool started_work = false;
  double fraction_done = 0;
  std::vector<std::shared_ptr<core::Storage>> written{};
  std::shared_ptr<core::Signal> batch_start{};  ///< The first of the back-to-back launches being timed.
  core::Position last_launch{};
  std::vector<core::Position> unchecked{};
};

/// From a catch block: throws the exception as an Error whose message starts with a routine's name.
[[noreturn]] void rethrow_with_name(const std::string& name);

/// The macros that every kernel gets; see kernels_cl/common/types.h.
Defines standard_defines(const DeviceInfo& device, std::optional<DType> type, bool native_cuda);

}  // namespace polykern
