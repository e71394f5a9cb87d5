#pragma once

#include <any>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <polykern/interop.hpp>

#include "runtime/core/allocator.hpp"
#include "runtime/core/staging.hpp"
#include "runtime/os/pages.hpp"

namespace polykern::core {

/// An array's bytes: the one place that knows where the copies are, and which are current.
///
/// Until its first write an array is `blank`: all zeros, with no copy anywhere. After that, at least one copy
/// is current. A write makes its copy the only current one; a read brings one more up to date, through the
/// host.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  explicit Storage(std::size_t bytes) : bytes_(bytes) {}
  Storage(std::span<std::byte> borrowed, bool writable);
  explicit Storage(const SharedMemory& imported);
  ~Storage();

  std::size_t bytes() const { return bytes_; }
  /// Where other code, and so other arrays, may reach its bytes: 0 unless they are borrowed or shared.
  std::uintptr_t outside_address() const {
    const std::byte* const shared = shared_address_;
    return reinterpret_cast<std::uintptr_t>(shared != nullptr ? shared : borrowed_);
  }

  /// Brings the host's copy up to date. Conflicting launches throw while the view lives.
  HostView<std::byte> view(Access access);

  /// Makes the array resident on a device for a command, and prevents its eviction until `unbind`. Null if
  /// there are no bytes.
  Memory* bind(DeviceState& device, Access access);
  /// Ends a `bind`. `used_at` is the command that uses the copy, or null if none was enqueued.
  void unbind(DeviceState& device, Access access, const Position* used_at);
  /// Throws InputError, as `bind` does, if a live view conflicts with work that has this access.
  void require_access(Access access);
  /// Whether `bind` would find nothing to allocate or move.
  bool is_ready(const DeviceState& device, Access access);

  /// Replaces the bytes from `offset` on with rows from elsewhere in host memory, straight onto a device.
  void write_rows(DeviceState& device, const HostRows& rows, std::size_t offset = 0);
  /// Copies them, from wherever they are current, to rows elsewhere in host memory.
  void read_rows(const HostRows& rows, std::size_t offset = 0);

  /// Makes a buffer that the caller filled the only current copy. Results return to it on destruction.
  void take_foreign(DeviceState& device, std::unique_ptr<Memory> memory);

  // Defined in sharing.cpp; see export_memory and synchronize_shared.
  SharedMemory share(const std::optional<Device>& device);
  void synchronize_shared();

  /// Frees a device's copy, first saving it if it is the only current one. False if it is in use.
  bool evict_if_idle(DeviceState& device);
  /// See Allocator::inspect_guards.
  std::string inspect_guards(DeviceState& device);

  /// What a reader worked out from the contents, and kept to save reading them again. A write empties it.
  std::any summary();
  void keep_summary(std::any summary);

  /// Scratch space that the host seldom reads: it comes from the device's pool, even with unified memory.
  void mark_scratch() { scratch_ = true; }
  /// While it is blank, any copy may hold anything.
  void mark_uninitialized() { starts_as_zeros_ = false; }
  /// A small result that one kernel writes and only the host reads: it goes straight to host memory, where
  /// the device can write there. That saves a download, which costs as much as a short kernel.
  void mark_reply() { is_reply_ = true; }
  /// Allocates at least this much device memory, so that a short last piece reuses the others' blocks.
  void allocate_like(std::size_t bytes) { least_device_bytes_ = bytes; }

 private:
  struct Copy {
    std::shared_ptr<DeviceState> device;
    Block block;
    bool current = false;
    Position last_write;
    int bindings = 0;
  };

  Copy* copy_on(const DeviceState& device);
  Copy* current_copy();
  Copy& ensure_copy(DeviceState& device);
  void ensure_host_memory();
  void bring_to_host();
  void bring_to(Copy& copy);
  void wait_for_users_of_host_memory(const Copy* except = nullptr);
  void make_only_current(const Copy* copy);
  void refuse_conflict(Access access) const;
  void release(Copy& copy);
  void return_to_shared_copy();
  void end_share() noexcept;

  const std::size_t bytes_;
  const std::byte* const borrowed_ = nullptr;
  const bool writable_ = true;
  bool scratch_ = false;
  bool starts_as_zeros_ = true;
  bool is_reply_ = false;
  std::size_t least_device_bytes_ = 0;

  std::mutex mutex_;
  os::Pages pages_;
  std::byte* host_ = nullptr;
  bool blank_ = true;
  bool host_current_ = false;
  int readers_ = 0;
  int writers_ = 0;
  std::list<Copy> copies_;
  std::any summary_;

  // Between calls, a copy that another library shares is the only current one.
  std::atomic<std::byte*> shared_address_{nullptr};
  const DeviceState* shared_on_ = nullptr;  // null for the host
  int shares_ = 0;
  std::shared_ptr<void> owner_;  // of imported memory
};

}  // namespace polykern::core
