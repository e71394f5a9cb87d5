// Scalar types, and the few type traits the prelude needs: NVRTC has no standard library.
#pragma once

#define OPENCL_C_INLINE __device__ __forceinline__
#define OPENCL_C_CONSTEXPR __device__ __forceinline__ constexpr

namespace opencl_c {

static_assert(sizeof(long) == 8, "OpenCL's long has 64 bits");

// OpenCL's char is signed. CUDA's follows the host, so the mapping spells it schar.
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using size_t = ulong;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = ulong;

/// For storage only, as in OpenCL without cl_khr_fp16.
struct half {
  ushort bits;
};

namespace detail {

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <bool kFirst, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool kFirst, class A, class B>
using If = typename Choice<kFirst, A, B>::Type;

template <class T>
T value_of(const volatile T&);
template <class T>
T&& any_of_type();
/// Without reference, const and volatile.
template <class T>
using Plain = decltype(value_of(any_of_type<T&>()));

template <class T>
concept Scalar = !__is_class(T) && !__is_union(T) && requires(T x) { x * 1; };
template <class T>
constexpr bool is_real = is_same<T, float> || is_same<T, double>;
template <class T>
constexpr bool is_signed = T(-1) < T(0);
template <class T>
constexpr int bits_in = 8 * sizeof(T);

template <int kBytes>
using SignedOfSize = If<kBytes == 1, schar, If<kBytes == 2, short, If<kBytes == 4, int, long>>>;
template <int kBytes>
using UnsignedOfSize = If<kBytes == 1, uchar, If<kBytes == 2, ushort, If<kBytes == 4, uint, ulong>>>;
template <class T>
using Signed = SignedOfSize<sizeof(T)>;
template <class T>
using Unsigned = UnsignedOfSize<sizeof(T)>;

/// In C a comparison and an enumerator are ints.
template <class T>
using AsInC = If<is_same<T, bool> || __is_enum(T), int, T>;

template <class T>
constexpr T highest = T(Unsigned<T>(-1) >> (is_signed<T> ? 1 : 0));
template <class T>
constexpr T lowest = T(~highest<T>);

template <class To, class From>
OPENCL_C_CONSTEXPR To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs types of the same size");
  return __builtin_bit_cast(To, from);
}

}  // namespace detail
}  // namespace opencl_c
