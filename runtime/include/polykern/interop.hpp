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

}  // namespace polykern
