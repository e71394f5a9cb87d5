// What passes between the library and a kernel that was built for the host. Both compile this file.
#ifndef POLYKERN_CPU_ABI_H
#define POLYKERN_CPU_ABI_H

namespace polykern::cpu::abi {

using Size = unsigned long long;

constexpr unsigned kSubGroupSize = 32;
constexpr unsigned kLargestGroup = 1024;

struct Range {
  Size offsets[3];
  Size group_counts[3];
  unsigned local_sizes[3];
  unsigned work_dim;
};

struct Region {
  Size address;
  Size bytes;
};

/// One thread's part in a launch.
struct Work {
  Range range;
  Size group[3];
  Size groups_along_x;  ///< How many a call runs, from `group` on. Fibers run one at a time.
  /// Each argument's value. That of a `__local` pointer is an offset into `local_memory`.
  const void* const* arguments;
  Size local_memory;
  // How many fibers have stopped at something other than a barrier.
  unsigned meetings;
  unsigned ends;

  // These tell the address spaces apart.
  const Region* buffers;
  Size buffer_count;
  Region stacks;
};

/// Where a work-item is: the site and turn of each loop that it is in, and the site of each call.
struct Place {
  static constexpr unsigned kDeepest = 60;

  const char* file;
  unsigned line;
  unsigned depth;
  unsigned steps[kDeepest];
};

enum class Wait : unsigned char { barrier, sub_group, end };

/// A work-item that can wait for others, on a stack of its own.
struct alignas(64) Fiber {
  void* stack;
  void (*resume)(Fiber*);
  void* frame;
  Fiber* next;

  Work* work;
  Place* place;
  unsigned short index;  ///< In its work-group.
  Wait wait;
  // A sub-group function's operands, which the scheduler replaces by its results.
  unsigned char source;  ///< The lane to shuffle from.
  unsigned word;         ///< This lane's value; then that of `source`.
  unsigned members;      ///< The lanes that must take part, or 0 for any; then those that did.
  unsigned votes;        ///< Then those whose value was not 0.
};

/// What a function finds on the stack when it starts. On x86-64 that is a return address, which ends a
/// debugger's backtrace if it is zeros, and the four words that Windows leaves for its arguments.
#ifdef __aarch64__
constexpr unsigned kCallerBytes = 0;
#else
constexpr unsigned kCallerBytes = 40;
#endif

}  // namespace polykern::cpu::abi

#endif
