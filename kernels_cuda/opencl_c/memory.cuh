// Vector loads and stores, atomics, and copies by a whole work-group.
#pragma once

#include "opencl_c/conversions.cuh"
#include "opencl_c/work_items.cuh"

namespace opencl_c {

// These need only the alignment of one element, so they move one at a time. A `float4*` moves 16 bytes at
// once.
#define OPENCL_C_LOAD_AND_STORE(N)                                                                \
  template <class T>                                                                              \
  OPENCL_C_CONSTEXPR auto vload##N(size_t offset, const T* p) {                                   \
    detail::Vector<detail::Plain<T>, N> result{};                                                 \
    OPENCL_C_FOR_LANES(i, N) result[i] = p[offset * N + i];                                       \
    return result;                                                                                \
  }                                                                                               \
  template <class T>                                                                              \
  OPENCL_C_CONSTEXPR void vstore##N(detail::Vector<detail::Plain<T>, N> v, size_t offset, T* p) { \
    OPENCL_C_FOR_LANES(i, N) p[offset * N + i] = v[i];                                            \
  }

OPENCL_C_LOAD_AND_STORE(2)
OPENCL_C_LOAD_AND_STORE(3)
OPENCL_C_LOAD_AND_STORE(4)
OPENCL_C_LOAD_AND_STORE(8)
OPENCL_C_LOAD_AND_STORE(16)

namespace detail {

/// vload_halfN and vloada_halfN; they differ in the stride of three lanes.
template <int N, int kStride>
OPENCL_C_INLINE auto load_half(size_t offset, const half* p) {
  int next = 0;
  return lanewise([&](float) { return from_half(p[offset * kStride + next++]); }, VectorOrScalar<float, N>());
}

template <int N, int kStride, Rounding kRounding, class V>
OPENCL_C_INLINE void store_half(V v, size_t offset, half* p) {
  static_assert(lanes_in<V> == N, "vstore_half is given the wrong number of components");
  OPENCL_C_FOR_LANES(i, N) p[offset * kStride + i] = to_half<kRounding>(Real<V>(lane_of(v, i)));
}

// The types that CUDA's atomics take: only minimum and maximum care about the sign.
template <class T>
using Word = If<is_real<T>, T, If<sizeof(T) == 8, unsigned long long, uint>>;
template <class T>
using OrderedWord = If<is_signed<T>, If<sizeof(T) == 8, long long, int>, Word<T>>;

}  // namespace detail

#define OPENCL_C_ATOMIC_NAMED(name, function, Word, parameters, ...)            \
  template <class T>                                                            \
  OPENCL_C_INLINE T name parameters {                                           \
    static_assert(sizeof(T) >= 4, "atomics need 32 or 64 bits");                \
    using W = detail::Word<T>;                                                  \
    return T(::function(reinterpret_cast<W*>(const_cast<T*>(p)), __VA_ARGS__)); \
  }
#define OPENCL_C_ATOMIC(name, ...) \
  OPENCL_C_ATOMIC_NAMED(atomic_##name, __VA_ARGS__) OPENCL_C_ATOMIC_NAMED(atom_##name, __VA_ARGS__)

// clang-format off
OPENCL_C_ATOMIC(add, atomicAdd, Word, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(sub, atomicAdd, Word, (volatile T* p, detail::Plain<T> x), -W(x))
OPENCL_C_ATOMIC(inc, atomicAdd, Word, (volatile T* p), W(1))
OPENCL_C_ATOMIC(dec, atomicAdd, Word, (volatile T* p), W(-1))
OPENCL_C_ATOMIC(min, atomicMin, OrderedWord, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(max, atomicMax, OrderedWord, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(and, atomicAnd, Word, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(or, atomicOr, Word, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(xor, atomicXor, Word, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(xchg, atomicExch, Word, (volatile T* p, detail::Plain<T> x), W(x))
OPENCL_C_ATOMIC(cmpxchg, atomicCAS, Word, (volatile T* p, detail::Plain<T> old, detail::Plain<T> x), W(old), W(x))
// clang-format on

// The work-items share the copy and do it at once, so waiting for it is a barrier.
using event_t = int;

namespace detail {
template <class T>
OPENCL_C_INLINE void copy_by_group(T* to, size_t to_stride, const T* from, size_t from_stride, size_t count) {
  const uint first = (::threadIdx.z * ::blockDim.y + ::threadIdx.y) * ::blockDim.x + ::threadIdx.x;
  const uint items = ::blockDim.x * ::blockDim.y * ::blockDim.z;
  for (size_t i = first; i < count; i += items) to[i * to_stride] = from[i * from_stride];
}
}  // namespace detail

template <class T>
OPENCL_C_INLINE event_t async_work_group_copy(T* to, const T* from, size_t count, event_t event) {
  detail::copy_by_group(to, 1, from, 1, count);
  return event;
}

/// The stride belongs to whichever side is in global memory.
template <class T>
OPENCL_C_INLINE event_t async_work_group_strided_copy(T* to, const T* from, size_t count, size_t stride,
                                                      event_t event) {
  const bool gathers = ::__isShared(to);
  detail::copy_by_group(to, gathers ? 1 : stride, from, gathers ? stride : 1, count);
  return event;
}

OPENCL_C_INLINE void wait_group_events(int, event_t*) { ::__syncthreads(); }
OPENCL_C_INLINE void prefetch(const void*, size_t) {}

template <class... A>
OPENCL_C_INLINE int printf(const char* format, A... arguments) {
  static_assert(!(detail::is_vector<A> || ...), "printf of a vector cannot be mapped to CUDA");
  return ::printf(format, arguments...) < 0 ? -1 : 0;
}

}  // namespace opencl_c
