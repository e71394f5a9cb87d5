#pragma once

#include <fmt/core.h>

#include <mutex>
#include <polykern/routine.hpp>

#include "runtime/core/embedded.hpp"
#include "runtime/core/emulators.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {

/// The kernels, and each workload's variants.json and tuned.json, under their paths in the source tree.
std::span<const EmbeddedFile> workload_files();

inline std::string_view embedded_text(std::string_view path) {
  return core::find_embedded(workload_files(), path).value();
}

/// RoutineOptions::admit for the built-in routines; see host/services/trial/.
void check_on_first_use(const std::string& routine, Call& call, const Job& job, const CallOptions& options);

/// The routine whose files are in the folders of that name.
inline const Routine& builtin_routine(const std::string& name) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::string, Routine>;  // never destroyed, so that it can run during exit
  const std::scoped_lock lock(mutex);
  if (const auto found = made.find(name); found != made.end()) return found->second;
  Files files{{"kernels_cl/" + name, "kernels_cuda/" + name, "host/workloads/" + name}, workload_files()};
  files.folders.insert(files.folders.end(), {"kernels_cl", "kernels_cuda", ""});  // for includes
  return made
      .emplace(
          name,
          Routine(
              {name, files, {}, /*tolerates_build_errors=*/true, std::bind_front(check_on_first_use, name)}))
      .first->second;
}

/// For a kernel's optional array.
inline Argument null_pointer() {
  static const auto& empty = *new AnyArray;  // never destroyed, so that a call can run during exit
  return in(empty);
}

/// An array for a small result that one kernel writes and only the host reads; see Storage::mark_reply.
template <class T>
Array<T> reply(std::size_t count) {
  Array<T> array({count});
  core::Internals::storage(array).mark_reply();
  return array;
}

/// NVIDIA's OpenCL reports 48 KiB of local memory, and allows what the hardware has.
inline std::size_t usable_local_bytes(const DeviceInfo& info) {
  const int architecture = nvidia_architecture(info);
  return std::max<std::size_t>(info.local_memory_bytes, (architecture == 90   ? 227
                                                         : architecture >= 80 ? 99
                                                         : architecture >= 70 ? 64
                                                                              : 0) *
                                                            core::kKiB);
}

/// llvmpipe silently ends a work-item's loops after 65,535 iterations in all. On that device, this throws
/// UnsupportedError unless the estimate is well below that. The variant `cpu` is always refused, since each
/// of its work-items does a whole thread's share.
inline void require_short_loops(const Call& call, std::size_t iterations) {
  constexpr std::size_t kSafeIterations = 30000;
  if (!core::is_llvmpipe(call.info()) || (call.variant() != "cpu" && iterations <= kSafeIterations)) return;
  throw UnsupportedError(fmt::format(
      "{} ends a kernel's loops after about 65,535 iterations, too few for this job", call.info().name));
}

}  // namespace polykern
