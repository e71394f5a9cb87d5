#pragma once

#include <cstddef>
#include <string_view>

// How many threads the loops of parallel.hpp get.
namespace polykern::cpu {

/// Sets that number, within its scope, for the loops that this thread starts.
class Threads {
 public:
  /// If the threads cannot be created, a loop that runs for a named `device` throws DeviceError. Any other
  /// falls back to one thread.
  explicit Threads(unsigned count, std::string_view device = {});
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  /// The number in force: OpenMP's own, unless it has been set.
  static unsigned count();

  struct Grant {
    unsigned count;
    bool are_new;  ///< OpenMP has yet to start some of them.
  };
  /// As many of count(), up to `most`, as a region can have here. OpenMP would end the process if it failed
  /// to start one, and hang on a pool inherited through fork.
  static Grant obtain(unsigned most);

 private:
  unsigned count_;
  std::string_view device_;
  const Threads* outer_;
};

/// The bytes that a value of OMP_STACKSIZE stands for; 0 if OpenMP would ignore it.
std::size_t stack_bytes_from(std::string_view setting);

}  // namespace polykern::cpu
