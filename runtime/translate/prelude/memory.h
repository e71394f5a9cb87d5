// Vector loads and stores, volatile copies, and address spaces.

namespace cl {

// These need only the alignment of one element, so they move one at a time. A `float4*` moves 16 bytes at
// once.
template <class V, class T>
CL_INLINE V vload(ulong offset, T* p) {
  V v{};
  CL_FOR(i, lanes_in<V>) lane(v, i) = p[offset * lanes_in<V> + i];
  return v;
}

template <class V, class T>
CL_INLINE void vstore(V v, ulong offset, T* p) {
  CL_FOR(i, lanes_in<V>) p[offset * lanes_in<V> + i] = lane(v, i);
}

template <class V, bool kAligned>
CL_INLINE V vload_half(ulong offset, const volatile half* p) {
  using Halves = VectorOf<half, lanes_in<V>>;
  const half* const from = const_cast<const half*>(p);
  if constexpr (kAligned || lanes_in<V> == 1)
    return with_lanes_cast<V>(reinterpret_cast<const Halves*>(from)[offset]);
  else
    return with_lanes_cast<V>(vload<Halves>(offset, from));
}

template <class V, bool kAligned, Rounding kMode>
CL_INLINE void vstore_half(V v, ulong offset, const volatile half* p) {
  constexpr int N = lanes_in<V>;
  VectorOf<half, N> halves{};
  CL_FOR(i, N) lane(halves, i) = to_real<half, kMode>(lane(v, i));
  half* const to = const_cast<half*>(p);
  if constexpr (N == 3)
    vstore(halves, 0, to + offset * (kAligned ? 4 : 3));  // the fourth is not written
  else if constexpr (kAligned || N == 1)
    reinterpret_cast<decltype(halves)*>(to)[offset] = halves;
  else
    vstore(halves, offset, to);
}

// C++ copies no volatile struct or vector, so these go word by word.
template <class T>
using WordIn = UnsignedOfSize<alignof(T) < 8 ? alignof(T) : 8>;
template <class T>
using WordsIn = Box<WordIn<T>[sizeof(T) / sizeof(WordIn<T>)]>;

template <class T>
CL_INLINE T load(const volatile T& from) {
  WordsIn<T> words;
  CL_FOR(i, int(sizeof(T) / sizeof(WordIn<T>)))
  words.value[i] = reinterpret_cast<const volatile WordIn<T>*>(&from)[i];
  return bit_cast<T>(words);
}

template <class T>
CL_INLINE T store(volatile T& to, T value) {
  const auto words = bit_cast<WordsIn<T>>(value);
  CL_FOR(i, int(sizeof(T) / sizeof(WordIn<T>)))
  reinterpret_cast<volatile WordIn<T>*>(&to)[i] = words.value[i];
  return value;
}

constexpr uint kLocalFence = 1;
constexpr uint kGlobalFence = 2;

CL_SCALAR(T*, to_global, (T * p), target::is_global(p) ? p : nullptr)
CL_SCALAR(T*, to_local, (T * p), target::is_local(p) ? p : nullptr)
CL_SCALAR(T*, to_private, (T * p), target::is_global(p) || target::is_local(p) ? nullptr : p)
CL_INLINE uint get_fence(const volatile void* p) { return target::is_local(p) ? kLocalFence : kGlobalFence; }
CL_INLINE void prefetch(const volatile void*, ulong) {}

template <class... Values>
CL_INLINE int print(const char* format, Values... values) {
  return ::printf(format, values...) < 0 ? -1 : 0;
}

}  // namespace cl
