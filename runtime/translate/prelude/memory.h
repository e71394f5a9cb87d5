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

// What is volatile or misaligned goes word by word: all of a T, or some lanes of a vector.
template <class T, int... kLanes, class Word>
CL_INLINE T load(Word* from) {
  if constexpr (sizeof...(kLanes) != 0) {
    return from_lanes(load<Element<T>>(from + kLanes * (sizeof(Element<T>) / sizeof(Word)))...);
  } else {
    Box<Unsigned<Word>[sizeof(T) / sizeof(Word)]> words;
    CL_FOR(i, int(sizeof(T) / sizeof(Word))) words.value[i] = from[i];
    return bit_cast<T>(words);
  }
}

template <class T, int... kLanes, class Word>
CL_INLINE T store(Word* to, T value) {
  if constexpr (sizeof...(kLanes) != 0) {
    int next = 0;
    (store<Element<T>>(to + kLanes * (sizeof(Element<T>) / sizeof(Word)), lane(value, next++)), ...);
  } else {
    const auto words = bit_cast<Box<Unsigned<Word>[sizeof(T) / sizeof(Word)]>>(value);
    CL_FOR(i, int(sizeof(T) / sizeof(Word))) to[i] = words.value[i];
  }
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
