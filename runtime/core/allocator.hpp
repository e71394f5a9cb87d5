#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <polykern/error.hpp>
#include <string>

#include "runtime/core/driver.hpp"
#include "runtime/core/position.hpp"

namespace polykern::core {

class DeviceState;
class Storage;

/// Device memory for one array, and the last command that touches it.
struct Block {
  std::unique_ptr<Memory> guarded;  ///< With guard zones: the allocation that `memory` is the middle of.
  std::unique_ptr<Memory> memory;
  std::size_t capacity = 0;
  std::byte guard_pattern{};
  bool in_host_memory = false;
  bool foreign = false;  ///< The caller's own buffer, which is never pooled or evicted.
  Position last_use;
};

/// A device's memory: keeps within its limit, reuses freed blocks, and evicts idle arrays to make room.
class Allocator {
 public:
  explicit Allocator(DeviceState& device) : device_(device) {}

  std::size_t limit() const;
  std::size_t largest_block() const;

  /// The block has `preferred_bytes` if that is more, unless its bounds are being checked.
  Block allocate(Storage& owner, std::size_t bytes, std::size_t preferred_bytes);
  /// A block that is `host` itself, where the device supports zero copy.
  std::optional<Block> adopt(Storage& owner, std::byte* host, std::size_t bytes, bool writable);
  /// A block for Storage::mark_reply, if the device has them and the bytes fit. It takes no device memory.
  std::optional<Block> take_reply_block(std::size_t bytes);
  /// Whether `adopt` is worth trying.
  bool works_in_place() const;
  /// The block may still be in use by queued commands, unless it is in host memory.
  void release(const Storage& owner, Block block);
  /// Gives freed blocks back to the driver.
  void trim();
  /// Many drivers commit memory only on first use, so any command may run out. Retries it once after `trim`.
  template <class Command>
  auto retry_after_trim(Command command) {
    try {
      return command();
    } catch (const OutOfMemoryError&) {
      trim();
      return command();
    }
  }

  /// Waits for the block's last use, restores its guard zones, and says how they were damaged; empty if not.
  std::string inspect_guards(Block& block);

 private:
  void reserve(std::size_t bytes);
  bool evict_one();
  Block make_block(std::size_t capacity);
  void add_resident(Storage& owner);
  void fill_guards(Block& block);

  struct Resident {
    std::weak_ptr<Storage> storage;
    std::uint64_t order;
  };

  DeviceState& device_;
  std::mutex mutex_;
  std::size_t taken_ = 0;  // freed blocks included
  std::multimap<std::size_t, Block> free_;
  std::size_t free_bytes_ = 0;
  std::vector<Block> free_replies_;
  bool has_replies_ = true;
  std::map<const Storage*, Resident> residents_;
  std::uint64_t admissions_ = 0;
};

}  // namespace polykern::core
