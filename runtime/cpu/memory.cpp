#include "runtime/core/sizes.hpp"
#include "runtime/cpu/driver.hpp"
#include "runtime/os/pages.hpp"

namespace polykern::cpu {
namespace {

class Memory final : public core::Memory, public core::PinnedMemory {
 public:
  explicit Memory(std::byte* borrowed) : data_(borrowed) {}
  explicit Memory(os::Pages pages) : pages_(std::move(pages)), data_(pages_.data()) {}

  void* native() const override { return data_; }
  std::byte* data() const override { return data_; }

 private:
  os::Pages pages_;
  std::byte* data_;
};

}  // namespace

std::unique_ptr<core::Memory> Driver::allocate(std::size_t bytes) {
  core::require_host_memory(bytes, "an array");
  return std::make_unique<Memory>(os::Pages(bytes));
}

std::unique_ptr<core::Memory> Driver::adopt(std::byte* host, std::size_t /*bytes*/, bool /*writable*/) {
  return reinterpret_cast<std::uintptr_t>(host) % kAlignment == 0 ? std::make_unique<Memory>(host) : nullptr;
}

std::unique_ptr<core::Memory> Driver::slice(core::Memory& whole, std::size_t offset, std::size_t /*bytes*/) {
  return std::make_unique<Memory>(address_of(whole) + offset);
}

std::unique_ptr<core::PinnedMemory> Driver::allocate_pinned(std::size_t bytes) {
  return std::make_unique<Memory>(os::Pages(bytes));
}

}  // namespace polykern::cpu
