#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/driver.hpp"

namespace polykern::core {

class DeviceState;

/// Rows in host memory, `pitch` bytes apart. On a device the same rows lie back to back.
struct HostRows {
  std::byte* data;
  std::size_t row_bytes;
  std::size_t rows = 1;
  std::size_t pitch = 0;

  std::size_t bytes() const { return row_bytes * rows; }
};

/// Blocking transfers between pageable host memory and a device.
///
/// A driver stages pageable memory through pinned memory on one thread, which cannot keep a PCIe link busy.
/// Here several threads each fill one pinned buffer while the copy engine drains another.
class Staging {
 public:
  explicit Staging(DeviceState& device) : device_(device) {}

  /// `offset` is in the device's memory.
  void upload(Memory& to, const HostRows& from, std::size_t offset = 0);
  void download(const HostRows& to, Memory& from, std::size_t offset = 0);

 private:
  class Lane;
  template <class Work>
  void on_lanes(std::size_t bytes, Work work);
  bool goes_direct(const HostRows& rows) const;

  DeviceState& device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<PinnedMemory>> idle_;
};

/// Copies rows between two places in host memory, on all cores if that is faster.
void gather_rows(std::byte* to, const HostRows& from);
void scatter_rows(const HostRows& to, const std::byte* from);

}  // namespace polykern::core
