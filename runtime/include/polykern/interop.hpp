#pragma once

#include <functional>
#include <polykern/runtime.hpp>

// What cl_command_queue and cl_mem point to, so that no OpenCL header is needed here.
struct _cl_command_queue;
struct _cl_mem;

namespace polykern {

/// A device that launches into the caller's in-order queue, which it retains. Its id is "opencl:adopted".
POLYKERN_API Device adopt_queue(_cl_command_queue* queue, const RuntimeOptions& options = {});

/// An array over the caller's buffer, which it retains; `device` must work in the buffer's context. While the
/// array lives, touch the buffer only under `with_native`. When its last handle is destroyed, the buffer
/// holds the latest elements for whatever is queued next.
POLYKERN_API AnyArray adopt_buffer(const Device& device, _cl_mem* buffer, DType type, Shape shape);

struct NativeHandles {
  void* queue;                 ///< The cl_command_queue, or the CUstream with its context current.
  std::vector<void*> buffers;  ///< For each array its cl_mem or CUDA device pointer; null if it is empty.
};

/// Makes arrays, given by `in`, `out` or `inout`, resident on a device, and lets `enqueue` add work on them
/// to its queue. The buffers are valid for that work alone.
POLYKERN_API Event with_native(const Device& device, const std::vector<Argument>& arrays,
                               const std::function<void(const NativeHandles&)>& enqueue);

/// Memory that polykern and another array library both read and write, as through DLPack.
struct SharedMemory {
  std::optional<Device> device{};  ///< A CUDA device, or none for the host.
  std::byte* address = nullptr;
  std::size_t bytes = 0;
  bool writable = true;
  std::shared_ptr<void> owner{};  ///< The memory lasts as long as this does.
};

/// A vector over another library's memory, which starts at a multiple of the device's `alignment_bytes`. The
/// owner is released once the array's last handle is gone, and its kernels have ended.
POLYKERN_API AnyArray import_memory(const SharedMemory& memory, DType type);
/// Moves an array to the host or a CUDA device, and pins it there until the result's owner is released.
POLYKERN_API SharedMemory export_memory(const AnyArray& array, const std::optional<Device>& device = {});
/// Call it before and after work on an imported or exported array, so that each library sees what the other
/// wrote. On the host it waits; on CUDA it joins the default stream. For any other array it does nothing.
POLYKERN_API void synchronize_shared(const AnyArray& array);
/// Whatever is queued next on a CUDA device, or on this CUstream of its primary context, follows all that is
/// queued on both. The host does not wait.
POLYKERN_API void join_stream(const Device& device, void* stream);

}  // namespace polykern
