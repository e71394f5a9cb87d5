// Memory that another array library reads and writes too.
#include <fmt/core.h>

#include <polykern/interop.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {
namespace core {
namespace {

AddressSpace& address_space_of(DeviceState& device) {
  AddressSpace* const space =
      device.info().capabilities().has_buffers ? device.driver().address_space() : nullptr;
  if (space == nullptr)
    throw UnsupportedError(
        fmt::format("{} has no pointers or streams to share: only CUDA devices do", device.label()));
  return *space;
}

}  // namespace

Storage::Storage(const SharedMemory& imported)
    : bytes_(imported.bytes),
      borrowed_(imported.device ? nullptr : imported.address),
      writable_(imported.writable),
      host_(imported.device ? nullptr : imported.address),
      blank_(false),
      host_current_(!imported.device),
      shared_address_(imported.address),
      shares_(1),
      owner_(imported.owner) {
  if (!imported.device) return;
  DeviceState& device = state_of(*imported.device);
  AddressSpace& space = address_space_of(device);
  if (const std::size_t alignment = device.info().alignment_bytes; outside_address() % alignment != 0)
    throw InputError(
        fmt::format("memory for {} must start at a multiple of {} bytes", device.label(), alignment));
  take_foreign(device, space.memory_at(imported.address));
  shared_on_ = &device;
}

SharedMemory Storage::share(const std::optional<Device>& device) {
  const std::scoped_lock lock(mutex_);
  DeviceState* const wanted = device ? &state_of(*device) : nullptr;
  if (wanted != nullptr) address_space_of(*wanted);
  if (bytes_ == 0) return {device};
  if (shares_ != 0 && shared_on_ != wanted) {
    throw InputError(fmt::format("an array cannot be shared in two places, and this one is shared on {}",
                                 shared_on_ == nullptr ? "the host" : shared_on_->label()));
  }
  if (wanted != nullptr) ensure_copy(*wanted);
  const DeviceState* const before = std::exchange(shared_on_, wanted);
  try {
    return_to_shared_copy();
  } catch (...) {
    shared_on_ = before;
    throw;
  }
  ++shares_;
  shared_address_ =
      wanted == nullptr ? host_ : static_cast<std::byte*>(copy_on(*wanted)->block.memory->native());
  return {device, shared_address_, bytes_, writable_, {this, [storage = shared_from_this()](void*) {
                                                         storage->end_share();
                                                       }}};
}

void Storage::synchronize_shared() {
  if (shared_address_ == nullptr) return;
  const std::scoped_lock lock(mutex_);
  if (shares_ != 0) return_to_shared_copy();
}

void Storage::return_to_shared_copy() {
  if (shared_on_ == nullptr) {
    bring_to_host();
    wait_for_users_of_host_memory();
    return make_only_current(nullptr);
  }
  Copy& copy = *copy_on(*shared_on_);
  bring_to(copy);
  address_space_of(*copy.device).join(nullptr);
  copy.last_write = copy.block.last_use = copy.device->queued();  // the other library's, perhaps
  make_only_current(&copy);
}

void Storage::end_share() noexcept {
  const std::scoped_lock lock(mutex_);
  try {
    // The other library's kernels may still be using it, on streams that it need not have named.
    if (shared_on_ != nullptr) address_space_of(*copy_on(*shared_on_)->device).finish_all();
  } catch (const Error&) {
    // The device is lost, and its next use will say so.
  }
  if (--shares_ != 0) return;
  shared_address_ = nullptr;
  shared_on_ = nullptr;
}

}  // namespace core

AnyArray import_memory(const SharedMemory& memory, DType type) {
  if (memory.bytes == 0) return {type, {0}};
  if (memory.address == nullptr) throw InputError("memory cannot be imported from a null address");
  return core::Internals::vector_in(std::make_shared<core::Storage>(memory), type);
}

SharedMemory export_memory(const AnyArray& array, const std::optional<Device>& device) {
  SharedMemory memory = core::Internals::storage(array).share(device);
  memory.address += core::Internals::first_byte(array);
  memory.bytes = array.size_bytes();
  return memory;
}

void synchronize_shared(const AnyArray& array) { core::Internals::storage(array).synchronize_shared(); }

void join_stream(const Device& device, void* stream) {
  core::address_space_of(core::state_of(device)).join(stream);
}

}  // namespace polykern
