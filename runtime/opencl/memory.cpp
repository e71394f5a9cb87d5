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

// OpenCL has no call for pinned memory, but drivers pin a buffer that they allocate on the host.
class MappedBuffer final : public core::PinnedMemory {
 public:
  MappedBuffer(cl::Buffer buffer, const cl::CommandQueue& queue, DeviceMutex mutex, void* data)
      : buffer_(std::move(buffer)), queue_(queue), mutex_(mutex), data_(data) {}
  ~MappedBuffer() override {
    if (!os::drivers_usable()) return;
    const auto held = mutex_.hold();
    queue_.enqueueUnmapMemObject(buffer_, data_);
    queue_.finish();
  }
  std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  cl::Buffer buffer_;
  cl::CommandQueue queue_;
  DeviceMutex mutex_;
  void* data_;
};

}  // namespace

void Driver::check_allocating(cl_int code, std::string_view call) const {
  // On other drivers this code means that an earlier kernel faulted.
  if (code == CL_OUT_OF_RESOURCES && is_intel_gpu(info_)) fail_for_memory(code, call, label_);
  check(code, call);
}

cl::Buffer Driver::make_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const {
  cl_int code = CL_SUCCESS;
  cl::Buffer buffer(context_, flags, bytes, host, &code);
  check_allocating(code, "clCreateBuffer");
  return buffer;
}

std::unique_ptr<core::Memory> Driver::allocate(std::size_t bytes) {
  return std::make_unique<Buffer>(make_buffer(CL_MEM_READ_WRITE, bytes, nullptr));
}

std::unique_ptr<core::Memory> Driver::adopt(std::byte* host, std::size_t bytes, bool writable) {
  if (reinterpret_cast<std::uintptr_t>(host) % std::max(info_.alignment_bytes, kWidestVector) != 0)
    return nullptr;
  // Intel's driver copies unless the size is whole cache lines. The rest of the last line is on the same
  // page.
  if (is_intel_gpu(info_)) bytes = round_up(bytes, kCacheLine);
  return std::make_unique<Buffer>(
      make_buffer(CL_MEM_USE_HOST_PTR | (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY), bytes, host));
}

std::unique_ptr<core::Memory> Driver::share(cl_mem native, std::size_t bytes) const {
  cl::Buffer buffer(native, /*retainObject=*/true);
  if (native == nullptr || query<cl_context>(buffer, CL_MEM_CONTEXT) != context_())
    throw InputError(fmt::format("the cl_mem does not belong to the context of {}", label_));
  if (const auto size = query<CL_MEM_SIZE>(buffer); size < bytes)
    throw InputError(fmt::format("the cl_mem has {} bytes, and the array needs {}", size, bytes));
  return std::make_unique<Buffer>(std::move(buffer));
}

std::unique_ptr<core::Memory> Driver::slice(core::Memory& whole, std::size_t offset, std::size_t bytes) {
  const cl_buffer_region region{offset, bytes};
  cl_int code = CL_SUCCESS;
  cl::Buffer part =
      buffer_of(whole).createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  check(code, "clCreateSubBuffer");
  return std::make_unique<Buffer>(std::move(part));
}

std::unique_ptr<core::PinnedMemory> Driver::map(cl::Buffer buffer, std::size_t bytes) {
  cl_int code = CL_SUCCESS;
  const auto held = mutex_.hold();
  void* data = uploads_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr,
                                         nullptr, &code);
  check(code, "clEnqueueMapBuffer");
  return std::make_unique<MappedBuffer>(std::move(buffer), uploads_, mutex_, data);
}

std::unique_ptr<core::PinnedMemory> Driver::allocate_pinned(std::size_t bytes) {
  return map(make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr), bytes);
}

std::unique_ptr<core::Memory> Driver::allocate_on_host(std::size_t bytes) {
  if (!info_.has_extension("cl_nv_create_buffer")) return nullptr;
  using Create = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield kLocationHost = 1;
  const auto create = reinterpret_cast<Create>(
      clGetExtensionFunctionAddressForPlatform(platform_of(device_)(), "clCreateBufferNV"));
  cl_mem made = create == nullptr
                    ? nullptr
                    : create(context_(), CL_MEM_READ_WRITE, kLocationHost, bytes, nullptr, nullptr);
  if (made == nullptr) return nullptr;
  auto memory = std::make_unique<Buffer>(cl::Buffer(made));
  memory->on_host = map(memory->buffer, bytes);
  // OpenCL does not promise that a mapping shows later writes, so try one.
  *memory->on_host->data() = std::byte{0};
  fill(*memory, 0, bytes, std::byte{1});
  finish();
  return *memory->on_host->data() == std::byte{1} ? std::move(memory) : nullptr;
}

}  // namespace polykern::opencl
