#pragma once

#include <atomic>
#include <mutex>
#include <polykern/routine.hpp>
#include <set>

#include "runtime/core/position.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern {

struct Routine::State : RoutineOptions {
  explicit State(RoutineOptions options);

  std::optional<std::string> find(const std::string& file) const;
  std::string text_of(const std::string& path) const;
  /// The path of FILE.cl or FILE.cu, whichever the device builds.
  const std::string& kernel_path(const DeviceInfo& device, std::string_view file);
  std::shared_ptr<core::BuiltProgram> build(const Device& device, const std::string& path,
                                            Defines defines) const;

  std::vector<core::TuningEntry> tuned;
  /// Part of the key of its built programs, since two routines may have one name.
  const std::uint64_t id = ++last_id;
  static inline std::atomic<std::uint64_t> last_id;
  std::mutex mutex;
  std::map<std::pair<std::string, bool>, std::string> kernel_paths;
  std::set<std::string> logged_notes;
};

struct Call::State {
  core::Position mark();
  void check_launches(std::size_t count);

  Routine::State& routine;
  const Device& device;
  const Piece& piece;
  const CallOptions& options;
  double operations;
  const std::function<void(double)>& progress;  ///< Of this piece.

  Report report{};  ///< Its variant and parameters are the call's.
  bool started_work = false;
  double fraction_done = 0;
  std::vector<AnyArray> written{};
  std::shared_ptr<core::Signal> batch_start{};  ///< The first of the back-to-back launches being timed.
  core::Position last_launch{};
  std::vector<core::Position> unchecked{};
};

/// From a catch block: throws the exception as an Error whose message starts with a routine's name.
[[noreturn]] void rethrow_with_name(const std::string& name);

/// The macros that every kernel gets; see kernels_cl/common/types.h.
Defines standard_defines(const DeviceInfo& device, std::optional<DType> type, bool native_cuda);

}  // namespace polykern
