#pragma once

#include <hwy/cache_control.h>

namespace polykern::cpu {

/// The address need not be valid. `kLevel` is the cache to bring it into, 1 or 2.
template <int kLevel>
inline void prefetch(const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 4 - kLevel);
#else
  hwy::Prefetch(address);
#endif
}

}  // namespace polykern::cpu
