#pragma once

// OpenCL's own prefetch does nothing on PoCL. `locality` is 3 for a CPU's first cache, and 2 for its second.
#if defined(__x86_64__) || defined(__aarch64__)
#define prefetch_to(locality, address) __builtin_prefetch((const void*)(size_t)(address), 0, locality)
#else
#define prefetch_to(locality, address)
#endif
