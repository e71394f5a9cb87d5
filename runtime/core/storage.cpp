#include "runtime/core/storage.hpp"

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/spare_pages.hpp"

namespace polykern::core {
namespace {

// Under guard zones an output starts as this: NaN as a float, -1 as an integer.
constexpr std::byte kPoison{0xff};

// A thread that is evicting to make room for an array already holds that array's lock.
thread_local const Storage* making_room_for = nullptr;

}  // namespace

Storage::Storage(std::span<std::byte> borrowed, bool writable)
    : bytes_(borrowed.size()),
      borrowed_(borrowed.data()),
      writable_(writable),
      host_(borrowed.data()),
      blank_(false),
      host_current_(true) {}

Storage::~Storage() {
  try {
    if (borrowed_ != nullptr && writable_) bring_to_host();
    for (Copy& copy : copies_) {
      if (copy.block.foreign) bring_to(copy);
    }
  } catch (const Error& error) {
    log(LogLevel::warning, "results did not reach borrowed memory: {}", error.what());
  }
  bool is_idle = true;
  for (Copy& copy : copies_) {
    try {
      release(copy);
    } catch (const Error&) {
      is_idle = false;  // the device is lost, and its memory with it
    }
  }
  if (is_idle && !starts_as_zeros_ && pages_.data() != nullptr) keep_spare_pages(std::move(pages_), bytes_);
}

HostView<std::byte> Storage::view(Access access) {
  const std::scoped_lock lock(mutex_);
  const bool writes = access != Access::in;
  if (writes && !writable_) throw InputError("an array over const or read-only memory cannot be written");
  if (access == Access::out) {
    ensure_host_memory();
  } else {
    bring_to_host();
  }
  if (writes) {
    wait_for_users_of_host_memory();
    make_only_current(nullptr);
  }
  ++(writes ? writers_ : readers_);
  const auto close = [storage = shared_from_this(), writes](void*) {
    const std::scoped_lock closing(storage->mutex_);
    --(writes ? storage->writers_ : storage->readers_);
  };
  return Internals::host_view(std::shared_ptr<void>(nullptr, close), std::span(host_, bytes_));
}

Memory* Storage::bind(DeviceState& device, Access access) {
  const std::scoped_lock lock(mutex_);
  refuse_conflict(access);
  if (bytes_ == 0) return nullptr;
  Copy& copy = ensure_copy(device);
  if (access != Access::out) {
    device.allocator().retry_after_trim([&] { bring_to(copy); });
  } else if (copy.block.guarded && !copy.current) {
    device.driver().fill(*copy.block.memory, 0, bytes_, kPoison);
    copy.block.last_use = device.queued();
  }
  if (access != Access::in && copy.block.in_host_memory) wait_for_users_of_host_memory(&copy);
  ++copy.bindings;
  return copy.block.memory.get();
}

void Storage::unbind(DeviceState& device, Access access, const Position* used_at) {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(mutex_);
  Copy& copy = *copy_on(device);
  --copy.bindings;
  if (used_at == nullptr) return;
  // Another thread's launch may have been queued later yet recorded first; then only a drained queue is safe.
  const bool contended = copy.bindings != 0 || used_at->ticket < copy.block.last_use.ticket;
  copy.block.last_use = contended ? Position{device.queued().ticket, nullptr} : *used_at;
  if (access == Access::in) return;
  copy.last_write = copy.block.last_use;
  make_only_current(&copy);
}

void Storage::require_access(Access access) {
  const std::scoped_lock lock(mutex_);
  refuse_conflict(access);
}

bool Storage::is_ready(const DeviceState& device, Access access) {
  const std::scoped_lock lock(mutex_);
  if (scratch_ && access == Access::out) return true;  // the pool has it, except the first time
  const Copy* copy = copy_on(device);
  return bytes_ == 0 || (copy != nullptr && (copy->current || access == Access::out));
}

void Storage::write_rows(DeviceState& device, const HostRows& rows, std::size_t offset) {
  if (rows.bytes() == 0) return;
  const bool is_partial = rows.bytes() != bytes_;
  if (!device.info().capabilities().has_buffers)
    return gather_rows(view(is_partial ? Access::inout : Access::out).data() + offset, rows);
  const std::scoped_lock lock(mutex_);
  refuse_conflict(Access::out);
  Copy& copy = ensure_copy(device);
  if (is_partial) copy.block.in_host_memory ? bring_to_host() : bring_to(copy);
  device.wait(copy.block.last_use);
  if (copy.block.in_host_memory) {
    wait_for_users_of_host_memory();
    gather_rows(host_ + offset, rows);
    make_only_current(nullptr);
  } else {
    device.staging().upload(*copy.block.memory, rows, offset);
    make_only_current(&copy);
  }
}

void Storage::read_rows(const HostRows& rows, std::size_t offset) {
  if (rows.bytes() == 0) return;
  const std::scoped_lock lock(mutex_);
  if (Copy* copy = current_copy(); !host_current_ && copy != nullptr && !copy->block.in_host_memory) {
    copy->device->wait(copy->last_write);
    copy->device->staging().download(rows, *copy->block.memory, offset);
    return;
  }
  bring_to_host();
  scatter_rows(rows, host_ + offset);
}

void Storage::take_foreign(DeviceState& device, std::unique_ptr<Memory> memory) {
  const std::scoped_lock lock(mutex_);
  const Position filled = device.queued();  // whatever the caller has queued may still be writing it
  make_only_current(&copies_.emplace_back(
      Copy{.device = device.shared_from_this(),
           .block = {.memory = std::move(memory), .capacity = bytes_, .foreign = true, .last_use = filled},
           .last_write = filled}));
}

bool Storage::evict_if_idle(DeviceState& device) {
  if (making_room_for == this) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  Copy* copy = lock ? copy_on(device) : nullptr;
  if (copy == nullptr || copy->bindings != 0 || shared_on_ == &device) return false;
  if (copy->current) bring_to_host();
  release(*copy);
  copies_.remove_if([&](const Copy& other) { return &other == copy; });
  return true;
}

std::string Storage::inspect_guards(DeviceState& device) {
  const std::scoped_lock lock(mutex_);
  Copy* copy = copy_on(device);
  return copy == nullptr ? std::string() : device.allocator().inspect_guards(copy->block);
}

std::any Storage::summary() {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

void Storage::keep_summary(std::any summary) {
  const std::scoped_lock lock(mutex_);
  if (writers_ == 0) summary_ = std::move(summary);
}

Storage::Copy* Storage::copy_on(const DeviceState& device) {
  const auto found =
      std::ranges::find_if(copies_, [&](const Copy& copy) { return copy.device.get() == &device; });
  return found == copies_.end() ? nullptr : &*found;
}

Storage::Copy* Storage::current_copy() {
  const auto found = std::ranges::find_if(copies_, &Copy::current);
  return found == copies_.end() ? nullptr : &*found;
}

Storage::Copy& Storage::ensure_copy(DeviceState& device) {
  if (Copy* existing = copy_on(device)) return *existing;
  const std::shared_ptr<void> room(nullptr, [](void*) { making_room_for = nullptr; });
  making_room_for = this;
  Allocator& allocator = device.allocator();
  std::optional<Block> block;
  if (allocator.works_in_place() && !scratch_ && bytes_ <= allocator.largest_block()) {
    ensure_host_memory();
    block = allocator.adopt(*this, host_, bytes_, writable_);
  }
  if (!block && is_reply_) block = allocator.take_reply_block(bytes_);
  if (!block) block = allocator.allocate(*this, bytes_, least_device_bytes_);
  return copies_.emplace_back(Copy{.device = device.shared_from_this(), .block = std::move(*block)});
}

void Storage::ensure_host_memory() {
  if (host_ != nullptr) return;
  if (!starts_as_zeros_) pages_ = take_spare_pages(bytes_);
  if (pages_.data() == nullptr) {
    require_host_memory(bytes_, "an array");
    pages_ = os::Pages(bytes_);
  }
  host_ = pages_.data();
  host_current_ = blank_;
}

void Storage::bring_to_host() {
  if (bytes_ == 0) return;
  ensure_host_memory();
  if (host_current_) return;
  Copy& source = *current_copy();
  source.device->wait(source.block.in_host_memory ? source.block.last_use : source.last_write);
  if (source.block.in_host_memory) {
    // Reading a CL_MEM_USE_HOST_PTR buffer into its own memory synchronises it without a copy.
    source.device->driver().download(host_, *source.block.memory, 0, bytes_)->wait();
  } else {
    wait_for_users_of_host_memory();
    source.device->staging().download({host_, bytes_}, *source.block.memory);
  }
  host_current_ = true;
}

void Storage::bring_to(Copy& copy) {
  if (copy.current) return;
  DeviceState& device = *copy.device;
  if (blank_ && !copy.block.in_host_memory) {
    if (starts_as_zeros_) {
      device.driver().fill(*copy.block.memory, 0, bytes_, std::byte{0});
      copy.last_write = copy.block.last_use = device.queued();
    }
  } else {
    bring_to_host();
    device.wait(copy.block.last_use);
    if (copy.block.in_host_memory) {
      device.driver().upload(*copy.block.memory, 0, host_, bytes_)->wait();
    } else {
      device.staging().upload(*copy.block.memory, {host_, bytes_});
    }
  }
  copy.current = true;
}

void Storage::wait_for_users_of_host_memory(const Copy* except) {
  for (Copy& copy : copies_) {
    if (copy.block.in_host_memory && &copy != except) copy.device->wait(copy.block.last_use);
  }
}

// Null stands for the host.
void Storage::make_only_current(const Copy* copy) {
  blank_ = false;
  summary_.reset();
  host_current_ = copy == nullptr;
  for (Copy& other : copies_) other.current = &other == copy;
}

void Storage::refuse_conflict(Access access) const {
  if (writers_ != 0) throw InputError("an array is used on a device while a view from write() is alive");
  if (access == Access::in) return;
  if (readers_ != 0) throw InputError("an array is written on a device while a view from read() is alive");
  if (!writable_) throw InputError("an array over const or read-only memory cannot be written");
}

void Storage::release(Copy& copy) {
  // Memory that is given back must outlive the kernels that use it. Ours carries its last use into the pool.
  const bool is_given_back = copy.block.in_host_memory || (copy.block.foreign && owner_);
  const Position last_use = is_given_back ? copy.block.last_use : Position();
  copy.device->allocator().release(*this, std::move(copy.block));
  copy.device->wait(last_use);
}

}  // namespace polykern::core
