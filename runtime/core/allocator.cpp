#include "runtime/core/allocator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/emulators.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"

namespace polykern::core {
namespace {

constexpr std::size_t kGuardBytes = 16 * kKiB;
constexpr std::size_t kMostFreeBlocks = 256;
constexpr std::size_t kReplyBytes = 256 * kKiB;  // the partial sums of 4 GiB

// Sizes a sixteenth apart, so that arrays of about one size reuse each other's blocks.
std::size_t size_class(std::size_t bytes) {
  return round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 16, 256));
}

// Consecutive blocks get different patterns, or a kernel that copied one guard zone onto another would go
// undetected. As floats they have similar magnitudes, so adding one to another is detected too.
std::byte next_guard_pattern() {
  static std::atomic<unsigned> made{0};
  return static_cast<std::byte>(0xa0 + made++ % 11);
}

// Oclgrind checks every access against the buffer's size, so any padding would hide faults from it.
bool checks_bounds_itself(const DeviceInfo& info) { return is_oclgrind(info); }

}  // namespace

std::size_t Allocator::limit() const {
  const std::size_t chosen = device_.context().options.memory_limit;
  const std::size_t memory = device_.info().memory_bytes;
  return chosen == 0 || !device_.info().capabilities().has_buffers ? memory : std::min(chosen, memory);
}

std::size_t Allocator::largest_block() const {
  return std::min<std::size_t>(limit(), device_.info().max_allocation_bytes);
}

bool Allocator::works_in_place() const {
  const RuntimeOptions& options = device_.context().options;
  return device_.info().unified_memory && options.zero_copy && !options.guard_zones;
}

Block Allocator::allocate(Storage& owner, std::size_t bytes, std::size_t preferred_bytes) {
  std::size_t capacity = bytes;
  if (!device_.context().options.guard_zones && !checks_bounds_itself(device_.info())) {
    capacity = std::max(bytes, preferred_bytes);
    if (size_class(capacity) <= largest_block() / 16) capacity = size_class(capacity);
  }
  std::optional<Block> block;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto freed = free_.find(capacity); freed != free_.end()) {
      block = std::move(free_.extract(freed).mapped());
      free_bytes_ -= capacity;
    }
  }
  if (!block) block = make_block(capacity);
  add_resident(owner);
  return std::move(*block);
}

Block Allocator::make_block(std::size_t capacity) {
  Driver& driver = device_.driver();
  reserve(capacity);
  const auto attempt = [&] {
    Block block{.capacity = capacity};
    if (!device_.context().options.guard_zones || checks_bounds_itself(device_.info())) {
      block.memory = driver.allocate(capacity);
    } else {
      block.guarded = driver.allocate(capacity + 2 * kGuardBytes);
      block.memory = driver.slice(*block.guarded, kGuardBytes, capacity);
      block.guard_pattern = next_guard_pattern();
      fill_guards(block);
    }
    return block;
  };
  try {
    for (bool trimmed = false;; trimmed = true) {
      try {
        return attempt();
      } catch (const OutOfMemoryError&) {
        // Other programs use the device too, so allocation can fail below the limit.
        if (trimmed && !evict_one()) throw;
        trim();
      }
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    taken_ -= capacity;
    throw;
  }
}

std::optional<Block> Allocator::adopt(Storage& owner, std::byte* host, std::size_t bytes, bool writable) {
  if (bytes > largest_block()) return std::nullopt;
  Block block{
      .memory = device_.driver().adopt(host, bytes, writable), .capacity = bytes, .in_host_memory = true};
  if (!block.memory) return std::nullopt;
  reserve(bytes);
  add_resident(owner);
  return block;
}

std::optional<Block> Allocator::take_reply_block(std::size_t bytes) {
  if (bytes > kReplyBytes || device_.context().options.guard_zones) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (free_replies_.empty() && has_replies_) {
    std::unique_ptr<Memory> memory = device_.driver().allocate_on_host(kReplyBytes);
    has_replies_ = memory != nullptr;
    if (memory) free_replies_.push_back({.memory = std::move(memory), .capacity = kReplyBytes});
  }
  if (free_replies_.empty()) return std::nullopt;
  Block block = std::move(free_replies_.back());
  free_replies_.pop_back();
  return block;
}

void Allocator::reserve(std::size_t bytes) {
  if (const std::size_t largest = device_.info().max_allocation_bytes; bytes > largest) {
    throw OutOfMemoryError(fmt::format("an array of {} exceeds the largest allocation of {}, which is {}",
                                       describe_bytes(bytes), device_.label(), describe_bytes(largest)));
  }
  for (;;) {
    std::unique_lock lock(mutex_);
    if (bytes <= limit() - taken_) {
      taken_ += bytes;
      return;
    }
    const bool has_free = !free_.empty();
    const std::size_t in_use = taken_;
    lock.unlock();
    if (has_free) {
      trim();
    } else if (bytes > limit() || !evict_one()) {
      throw OutOfMemoryError(fmt::format("{} needs {} on top of the {} in use, and its memory limit is {}",
                                         device_.label(), describe_bytes(bytes), describe_bytes(in_use),
                                         describe_bytes(limit())));
    }
  }
}

bool Allocator::evict_one() {
  std::vector<Resident> oldest_first;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& entry : residents_) oldest_first.push_back(entry.second);
  }
  std::ranges::sort(oldest_first, {}, &Resident::order);
  return std::ranges::any_of(oldest_first, [&](const Resident& resident) {
    const std::shared_ptr<Storage> storage = resident.storage.lock();
    return storage && storage->evict_if_idle(device_);
  });
}

void Allocator::add_resident(Storage& owner) {
  const std::scoped_lock lock(mutex_);
  residents_[&owner] = {owner.weak_from_this(), ++admissions_};
}

void Allocator::release(const Storage& owner, Block block) {
  if (block.foreign) return;
  std::unique_lock lock(mutex_);
  if (block.memory->on_host) return free_replies_.push_back(std::move(block));
  residents_.erase(&owner);
  if (block.in_host_memory) {
    taken_ -= block.capacity;
    return;
  }
  const std::size_t capacity = block.capacity;
  free_bytes_ += capacity;
  free_.emplace(capacity, std::move(block));
  const bool hoarding = free_.size() > kMostFreeBlocks || free_bytes_ > device_.info().memory_bytes / 4;
  lock.unlock();
  if (hoarding) trim();
}

void Allocator::trim() {
  std::multimap<std::size_t, Block> freed;
  {
    const std::scoped_lock lock(mutex_);
    freed.swap(free_);
    taken_ -= std::exchange(free_bytes_, 0);
  }
  for (const auto& entry : freed) device_.wait(entry.second.last_use);
}

void Allocator::fill_guards(Block& block) {
  device_.driver().fill(*block.guarded, 0, kGuardBytes, block.guard_pattern);
  device_.driver().fill(*block.guarded, kGuardBytes + block.capacity, kGuardBytes, block.guard_pattern);
  block.last_use = device_.queued();
}

std::string Allocator::inspect_guards(Block& block) {
  if (!block.guarded) return {};
  device_.wait(block.last_use);
  std::vector<std::byte> before(kGuardBytes);
  std::vector<std::byte> after(kGuardBytes);
  device_.driver().download(before.data(), *block.guarded, 0, kGuardBytes)->wait();
  device_.driver().download(after.data(), *block.guarded, kGuardBytes + block.capacity, kGuardBytes)->wait();
  const auto damaged = [&](std::byte byte) { return byte != block.guard_pattern; };
  const std::ptrdiff_t under = before.end() - std::ranges::find_if(before, damaged);
  const std::ptrdiff_t over = after.rend() - std::find_if(after.rbegin(), after.rend(), damaged);
  if (under == 0 && over == 0) return {};
  fill_guards(block);
  if (under == 0) return fmt::format("up to {} bytes past the end", over);
  return fmt::format("up to {} bytes before the start{}", under,
                     over == 0 ? "" : fmt::format(" and {} past the end", over));
}

}  // namespace polykern::core
