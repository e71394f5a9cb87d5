#pragma once

#include <list>

#include "runtime/cpu/driver.hpp"
#include "runtime/cpu/target/abi.h"
#include "runtime/os/pages.hpp"
#include "runtime/os/process.hpp"

// Kernels that are built with Instrumentation::sanitizers. A fault ends their process, with a report on its
// standard error.
namespace polykern::cpu {

/// What such a process must start with.
os::Variables sanitizer_variables(const Toolchain& toolchain);

/// The line, the work-item and the fault, from what such a process wrote; empty if it holds no report.
std::string fault_in(std::string_view errors);

/// One launch's memory. Each array is far from all else, so that an index cannot miss one and hit another.
class WatchedMemory {
 public:
  WatchedMemory(const Entry& entry, unsigned work_dim);
  WatchedMemory(const WatchedMemory&) = delete;
  WatchedMemory& operator=(const WatchedMemory&) = delete;
  ~WatchedMemory();

  /// Stands in for an argument's array, which gets its contents back at the end. `array` is null for local
  /// memory.
  std::byte* stand_in(std::size_t argument, std::byte* array, std::size_t bytes);

  /// Abandoned fibers leave red zones on their stacks, which are cleared at the end.
  void note_stacks(abi::Region stacks) { stacks_ = stacks; }

 private:
  struct StandIn {
    std::size_t argument;
    std::byte* array;
    std::size_t bytes;
    os::FencedPages pages;
  };

  static void report_address(const char* report);
  static void report_work_item();
  template <class... Arguments>
  void call_sanitizer(const char* name, Arguments... arguments) const;

  const Entry& entry_;
  unsigned work_dim_;
  std::list<StandIn> stand_ins_;
  abi::Region stacks_{};
};

}  // namespace polykern::cpu
