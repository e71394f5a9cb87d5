#pragma once

#include <atomic>
#include <map>

#include "object.hpp"
#include "worker.hpp"

namespace polykern::icd {

constexpr cl_version kOpenClVersion = CL_MAKE_VERSION(3, 0, 0);
constexpr std::size_t kLongestImageSide = 1 << 15;
constexpr std::size_t kLongestVolumeSide = 1 << 11;  ///< And the most layers of an image array.
constexpr std::size_t kLongestImageBuffer = 1 << 28;
constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// One of polykern's devices. It is never destroyed.
class Device : public Object<Device, cl_device_id, CL_INVALID_DEVICE> {
 public:
  Device(pk::Device device, bool passes_for_gpu)
      : engine(std::move(device)),
        info(engine.info()),
        type(passes_for_gpu || info.type == DeviceType::gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU) {}

  /// Half of the memory, since a program may take this much at its word.
  std::size_t largest_buffer() const { return std::min(engine.largest_buffer(), info.memory_bytes / 2); }
  /// Which cl_khr_subgroups promises. On the host they take turns.
  bool has_concurrent_sub_groups() const { return !info.capabilities().runs_host_code; }
  bool is_asynchronous() const { return info.capabilities().is_asynchronous; }

  const pk::Device engine;
  const DeviceInfo& info;
  const cl_device_type type;
  Worker worker;  ///< Runs the commands that must not hold their callers up.
  Worker reader;  ///< These two take a GPU's reads and writes from it, so that all three overlap.
  Worker writer;
  Worker watcher;  ///< Waits for the commands that have callbacks.

  /// The device's own queue, which is in order and serves all of the program's.
  struct Stream {
    std::mutex mutex;
    pk::Event last;
    std::uint64_t issued = 0;
    std::atomic<std::uint64_t> last_to_print{0};
    std::atomic<std::uint64_t> retired{0};  ///< So many of those issued are known to be complete.
  } stream;
};

cl_platform_id platform_handle();
/// Null stands for the platform too.
void require_platform(cl_platform_id platform);
/// Throws CL_DEVICE_NOT_FOUND if there is none.
std::vector<Device*> devices_of_type(cl_device_type type);
std::vector<cl_device_id> handles_of(const std::vector<Device*>& devices);

/// Nanoseconds on the clock of all profiling.
inline cl_ulong nanoseconds_at(
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now()) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

cl_name_version name_version(std::string_view name, cl_version version);

}  // namespace polykern::icd
