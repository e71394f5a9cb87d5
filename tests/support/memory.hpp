#pragma once

#include <malloc.h>
#include <unistd.h>

#include <fstream>

namespace polykern::test {

/// Whether this is built with AddressSanitizer, which makes any measure of memory meaningless.
#ifdef POLYKERN_SANITIZED
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

/// The memory that this process holds now, once the heap has given back what is free.
inline std::size_t resident_bytes() {
  malloc_trim(0);
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::size_t>(getpagesize());
}

}  // namespace polykern::test
