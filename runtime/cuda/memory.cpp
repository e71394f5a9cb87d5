#include "runtime/cuda/driver.hpp"

namespace polykern::cuda {
namespace {

class Buffer final : public core::Memory {
 public:
  /// With no `owner` it is part of another buffer, or another library's.
  Buffer(CUdeviceptr address, std::shared_ptr<const Context> owner)
      : address_(address), owner_(std::move(owner)) {}
  ~Buffer() override {
    if (owner_) Releaser<&Api::cuMemFree>{owner_}(address_);
  }
  void* native() const override { return reinterpret_cast<void*>(address_); }

 private:
  CUdeviceptr address_;
  std::shared_ptr<const Context> owner_;
};

class PinnedBuffer final : public core::PinnedMemory {
 public:
  explicit PinnedBuffer(PinnedHandle handle) : handle_(std::move(handle)) {}
  std::byte* data() const override { return static_cast<std::byte*>(handle_.get()); }

 private:
  PinnedHandle handle_;
};

}  // namespace

std::unique_ptr<core::Memory> Driver::allocate(std::size_t bytes) {
  CUdeviceptr address = 0;
  context_->call("cuMemAlloc", &Api::cuMemAlloc, &address, bytes);
  return std::make_unique<Buffer>(address, context_);
}

std::unique_ptr<core::Memory> Driver::slice(core::Memory& whole, std::size_t offset, std::size_t /*bytes*/) {
  return std::make_unique<Buffer>(address_of(whole) + offset, nullptr);
}

std::unique_ptr<core::Memory> Driver::memory_at(std::byte* address) {
  return std::make_unique<Buffer>(reinterpret_cast<CUdeviceptr>(address), nullptr);
}

std::unique_ptr<core::PinnedMemory> Driver::allocate_pinned(std::size_t bytes) {
  void* data = nullptr;
  context_->call("cuMemHostAlloc", &Api::cuMemHostAlloc, &data, bytes, 0U);
  return std::make_unique<PinnedBuffer>(PinnedHandle(data, {context_}));
}

// With unified addressing, the host's pointer is the device's too.
std::unique_ptr<core::Memory> Driver::allocate_on_host(std::size_t bytes) {
  std::unique_ptr<core::PinnedMemory> pinned = allocate_pinned(bytes);
  auto buffer = std::make_unique<Buffer>(reinterpret_cast<CUdeviceptr>(pinned->data()), nullptr);
  buffer->on_host = std::move(pinned);
  return buffer;
}

}  // namespace polykern::cuda
