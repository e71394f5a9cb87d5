#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/cpu/target/abi.h"
#include "runtime/os/pages.hpp"

namespace polykern::cpu {

/// Runs work-groups whose work-items wait for one another, on one thread.
///
/// Each work-item is a fiber. Those that can go on form a ring with the scheduler, and a wait jumps straight
/// to the next, so the scheduler has one turn for each barrier.
class FiberGroup {
 public:
  using Function = void (*)(abi::Fiber*);

  /// Prepares a launch. `work` must last until the next. With `checks`, work-items that do not all reach a
  /// barrier are a CheckError. Otherwise those that do go on, as on a GPU.
  void start(abi::Work& work, Function kernel, Function run_fibers, std::size_t stack_bytes, bool checks);
  /// Runs the work-group `work.group`.
  void run_group();

 private:
  template <class Test>
  bool link_those(Test goes_on);
  void run_linked();
  unsigned meet(std::span<abi::Fiber> lanes) const;
  void check_barrier() const;
  std::string describe(const abi::Fiber& fiber) const;

  abi::Fiber scheduler_{};
  Function run_fibers_ = nullptr;  // of the kernel's library
  abi::Work* work_ = nullptr;
  std::vector<abi::Fiber> fibers_;
  std::vector<abi::Place> places_;
  os::FencedPages stacks_;
  bool checks_ = false;
  bool are_all_linked_ = false;
};

}  // namespace polykern::cpu
