// The host's own part of translated OpenCL C, with the other headers here. runtime/translate/prelude/base.h
// says what they must define.

#ifdef __OPTIMIZE__
#define CL_ALWAYS_INLINE __attribute__((always_inline))
#else
#define CL_ALWAYS_INLINE
#endif
#define CL_INLINE inline CL_ALWAYS_INLINE
#define CL_CONSTEXPR CL_INLINE constexpr
#define CL_LAMBDA(...) [&](__VA_ARGS__) CL_ALWAYS_INLINE
#define CL_FUNCTION static
#define CL_WAITS CL_ALWAYS_INLINE  // after a switch of fibers, a return would be mispredicted
#define CL_NOINLINE static __attribute__((noinline))
#define CL_EXPORT extern "C" __attribute__((visibility("default")))
#define CL_CONSTANT static
#define CL_GLOBAL static
#define CL_ZERO_DIVISOR _Pragma("GCC warning \"division by zero\"") 1
#define CL_UNROLL _Pragma("GCC unroll 16")

// A thread runs one work-group at a time. Instrumented code has only one thread, and sanitizers guard only
// ordinary variables.
#ifdef CL_INSTRUMENTED
#define CL_LOCAL static
#else
#define CL_LOCAL static thread_local
#endif

#ifndef __clang__  // see wide_vectors.h
#define CL_NATIVE_VECTOR(T, N) typename NativeVector<T, N>::Type
template <class T, int N>
struct NativeVector {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
};
template <class T, int N>
  requires cl::is_same<T, cl::half>
struct NativeVector<T, N> {
  using Type = T[N];
};
#endif

extern "C" int fflush(void*);
extern "C" int dprintf(int, const char*, ...);

namespace c_library {
CL_INLINE void memcpy(void* to, const void* from, cl::ulong bytes) { __builtin_memcpy(to, from, bytes); }

template <class... Values>
int printf(const char* format, Values... values) {
  const int count = __builtin_printf(format, values...);
  fflush(nullptr);  // the kernel may crash next
  return count;
}
}  // namespace c_library
using namespace c_library;

namespace cl {

namespace abi = polykern::cpu::abi;

template <class T>
constexpr T infinity = __builtin_inff();
template <class T>
constexpr T not_a_number = __builtin_nanf("");

namespace target {

// Address spaces. Local memory is what is neither of the others.
static thread_local const abi::Work* current_work;
static bool is_program_variable(const volatile void* p);  // after the program

CL_INLINE bool holds(abi::Region region, const volatile void* p) {
  return reinterpret_cast<ulong>(p) - region.address < region.bytes;
}
CL_INLINE bool is_global(const volatile void* p) {
  bool found = is_program_variable(p);
  for (ulong i = 0; i < current_work->buffer_count; ++i) found |= holds(current_work->buffers[i], p);
  return found;
}
CL_INLINE bool is_local(const volatile void* p) { return !holds(current_work->stacks, p) && !is_global(p); }

template <class T>
CL_INLINE T load_read_only(const T* p) {
  return *p;
}

/// An access outside an image is harmless here, but undefined on other devices.
CL_INLINE void expect_in_image([[maybe_unused]] bool is_inside) {
#ifdef CL_SANITIZED
  if (is_inside) return;
  dprintf(2, "runtime error: coordinates outside an image\n");
  __builtin_abort();
#endif
}

// Fences and atomics. Exchanges order other accesses, since kernels make locks of them with no fence.
CL_INLINE void fence(bool across_groups) {
  across_groups ? __atomic_thread_fence(__ATOMIC_SEQ_CST) : __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

template <class Word>
CL_INLINE Word compare_exchange(volatile Word* p, Word expected, Word desired) {
  __atomic_compare_exchange(p, &expected, &desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

/// Replaces a value by `change(value)`. It writes only a difference, so that the cache line can stay shared.
template <class T, class Change>
CL_INLINE T fetch_and_change(volatile T* p, Change change) {
  using Word = Unsigned<T>;
  for (Word old = *reinterpret_cast<volatile Word*>(p);;) {
    const Word changed = __builtin_bit_cast(Word, T(change(__builtin_bit_cast(T, old))));
    const Word found =
        changed == old ? old : compare_exchange(reinterpret_cast<volatile Word*>(p), old, changed);
    if (found == old) return __builtin_bit_cast(T, old);
    old = found;
  }
}

#define CL_TARGET_ATOMIC(name, ...)      \
  template <class T>                     \
  CL_INLINE T name(volatile T* p, T x) { \
    return __VA_ARGS__;                  \
  }
CL_TARGET_ATOMIC(fetch_and, __atomic_fetch_and(p, x, __ATOMIC_RELAXED))
CL_TARGET_ATOMIC(fetch_or, __atomic_fetch_or(p, x, __ATOMIC_RELAXED))
CL_TARGET_ATOMIC(fetch_xor, __atomic_fetch_xor(p, x, __ATOMIC_RELAXED))
CL_TARGET_ATOMIC(exchange, __atomic_exchange_n(p, x, __ATOMIC_ACQ_REL))
CL_TARGET_ATOMIC(fetch_min, fetch_and_change(p, [x](T old) { return x < old ? x : old; }))
CL_TARGET_ATOMIC(fetch_max, fetch_and_change(p, [x](T old) { return x > old ? x : old; }))
template <class T>
CL_INLINE T fetch_add(volatile T* p, T x) {
  if constexpr (is_real<T>)
    return fetch_and_change(p, [x](T old) { return old + x; });
  else
    return __atomic_fetch_add(p, x, __ATOMIC_RELAXED);
}

using abi::kSubGroupSize;
constexpr uint kMostSubGroups = abi::kLargestGroup / kSubGroupSize;

// Integers.
/// A NaN gives 0, as on a GPU. That also keeps g++ 12 from turning (float)(int)-0.5f into -0.
template <class To, class From>
CL_CONSTEXPR To truncated(From x) {
  return To(x) & -To(x == x);
}
/// Never traps. Doubles divide 32-bit integers exactly, and unlike those they do so in vectors.
template <class T>
CL_CONSTEXPR T quotient(T x, T y) {
  if (sizeof(T) == 4 && !__builtin_constant_p(y) && !__builtin_is_constant_evaluated())
    return truncated<T>(double(x) / double(y));
  return y == 0 ? T(-1) : is_signed<T> && y == T(-1) ? T(-Word<T>(x)) : x / y;
}
template <class T>
CL_CONSTEXPR T modulo(T x, T y) {
  return Word<T>(x) - Word<T>(quotient(x, y)) * Word<T>(y);
}
CL_INLINE int count_ones(uint x) { return __builtin_popcount(x); }
CL_INLINE int count_ones(ulong x) { return __builtin_popcountll(x); }
CL_INLINE int leading_zeros(uint x) { return x == 0 ? 32 : __builtin_clz(x); }
CL_INLINE int leading_zeros(ulong x) { return x == 0 ? 64 : __builtin_clzll(x); }
CL_INLINE slong high_product(slong x, slong y) { return __int128(x) * y >> 64; }
CL_INLINE ulong high_product(ulong x, ulong y) { return static_cast<unsigned __int128>(x) * y >> 64; }

}  // namespace target
}  // namespace cl
