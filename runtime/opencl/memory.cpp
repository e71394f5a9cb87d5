#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/opencl/driver.hpp"

namespace polykern::opencl {
namespace {

// A kernel may take any buffer as a pointer to the widest vector, double16.
constexpr std::size_t kWidestVector = 128;
constexpr std::size_t kCacheLine = 64;

bool is_intel_gpu(const DeviceInfo& info) {
  return info.type == DeviceType::gpu && core::contains(info.vendor, "Intel");
}

class Buffer final : public core::Memory {
 public:
  explicit Buffer(MemoryHandle handle) : handle_(std::move(handle)) {}
  void* native() const override { return handle_.get(); }

 private:
  MemoryHandle handle_;
};

// OpenCL has no call for pinned memory, but drivers pin a buffer that they allocate on the host.
class MappedBuffer final : public core::PinnedMemory {
 public:
  MappedBuffer(MemoryHandle handle, cl_command_queue queue, Turns turns, void* data)
      : handle_(std::move(handle)), queue_(queue), turns_(turns), data_(data) {}
  ~MappedBuffer() override {
    if (!os::drivers_usable()) return;
    const auto turn = turns_.take();
    api().clEnqueueUnmapMemObject(queue_, handle_.get(), data_, 0, nullptr, nullptr);
    api().clFinish(queue_);
  }
  std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  MemoryHandle handle_;
  cl_command_queue queue_;
  Turns turns_;
  void* data_;
};

}  // namespace

void Driver::check_allocating(cl_int code, std::string_view call) const {
  // Elsewhere this code tells of a kernel's earlier fault.
  if (code == CL_OUT_OF_RESOURCES && is_intel_gpu(info_)) fail_for_memory(code, call, label_);
  check(code, call);
}

MemoryHandle Driver::make_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const {
  cl_int code = CL_SUCCESS;
  MemoryHandle handle(api().clCreateBuffer(context_.get(), flags, bytes, host, &code));
  check_allocating(code, "clCreateBuffer");
  return handle;
}

std::unique_ptr<core::Memory> Driver::allocate(std::size_t bytes) {
  return std::make_unique<Buffer>(make_buffer(CL_MEM_READ_WRITE, bytes, nullptr));
}

std::unique_ptr<core::Memory> Driver::adopt(std::byte* host, std::size_t bytes, bool writable) {
  if (reinterpret_cast<std::uintptr_t>(host) % std::max(info_.alignment_bytes, kWidestVector) != 0)
    return nullptr;
  // Intel's driver copies unless the size is whole cache lines. The rest of the last line is on the same
  // page.
  if (is_intel_gpu(info_)) bytes = core::round_up(bytes, kCacheLine);
  return std::make_unique<Buffer>(
      make_buffer(CL_MEM_USE_HOST_PTR | (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY), bytes, host));
}

std::unique_ptr<core::Memory> Driver::share(cl_mem buffer, std::size_t bytes) const {
  if (buffer == nullptr ||
      query<cl_context>(api().clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context_.get())
    throw InputError(fmt::format("the cl_mem is not of the context that {} works in", label_));
  if (const auto size = query<std::size_t>(api().clGetMemObjectInfo, buffer, CL_MEM_SIZE); size < bytes)
    throw InputError(fmt::format("the cl_mem has {} bytes, and the array needs {}", size, bytes));
  check(api().clRetainMemObject(buffer), "clRetainMemObject");
  return std::make_unique<Buffer>(MemoryHandle(buffer));
}

std::unique_ptr<core::Memory> Driver::slice(core::Memory& whole, std::size_t offset, std::size_t bytes) {
  const cl_buffer_region region{offset, bytes};
  cl_int code = CL_SUCCESS;
  MemoryHandle handle(api().clCreateSubBuffer(buffer_of(whole), CL_MEM_READ_WRITE,
                                              CL_BUFFER_CREATE_TYPE_REGION, &region, &code));
  check(code, "clCreateSubBuffer");
  return std::make_unique<Buffer>(std::move(handle));
}

std::unique_ptr<core::PinnedMemory> Driver::allocate_pinned(std::size_t bytes) {
  MemoryHandle handle = make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
  cl_int code = CL_SUCCESS;
  const auto turn = turns_.take();
  void* data = api().clEnqueueMapBuffer(uploads_.get(), handle.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                        bytes, 0, nullptr, nullptr, &code);
  check(code, "clEnqueueMapBuffer");
  return std::make_unique<MappedBuffer>(std::move(handle), uploads_.get(), turns_, data);
}

}  // namespace polykern::opencl
