// The prelude is C++17 without a standard library. The translator resolves every overload and converts every
// argument, so each function here takes exactly its own types.
//
// The target's header follows this one, and defines:
//   CL_INLINE, CL_CONSTEXPR, CL_LAMBDA                  how the prelude's functions are declared
//   CL_FUNCTION, CL_NOINLINE, CL_WAITS                  and the program's; the last marks those that wait
//   CL_LOCAL, CL_CONSTANT, CL_GLOBAL                    where variables live
//   CL_NATIVE_VECTOR(T, N)                              optional: the type that holds 8 or 16 lanes
//   CL_ZERO_DIVISOR                                     a constant divisor of 0: it warns, and never traps
//   CL_UNROLL                                           a pragma for a short loop
//   cl::infinity, cl::not_a_number                      constants, for float and double
//   cl::Item                                            a work-item's place, and its ways to meet others
//   cl::target                                          atomics, address spaces, fast math and rounding
//   ::sin, ::memcpy, ::printf and so on                 the C library, with sinpi, cospi, exp10 and rsqrt

namespace cl {

using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using slong = long long;
using ulong = unsigned long long;
struct half;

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
/// A parameter that converts its argument, rather than deducing T from it.
template <class T>
using As = If<true, T, T>;
/// Names any type in one word.
template <class T>
using Same = T;

template <class T>
constexpr bool is_real = is_same<T, float> || is_same<T, double> || is_same<T, half>;
template <class T>
constexpr bool is_signed = T(-1) < T(0);
template <class T>
constexpr int bits_in = 8 * sizeof(T);

template <int kBytes>
using SignedOfSize = If<kBytes == 1, schar, If<kBytes == 2, short, If<kBytes == 4, int, slong>>>;
template <int kBytes>
using UnsignedOfSize = If<kBytes == 1, uchar, If<kBytes == 2, ushort, If<kBytes == 4, uint, ulong>>>;
template <class T>
using Signed = SignedOfSize<sizeof(T)>;
template <class T>
using Unsigned = UnsignedOfSize<sizeof(T)>;
/// Unsigned and at least as wide as an int, so that its arithmetic wraps.
template <class T>
using Word = If<sizeof(T) == 8, ulong, uint>;
/// Functions of halves are computed in floats.
template <class T>
using Computed = If<is_same<T, half>, float, T>;

template <class T>
constexpr T highest = T(Unsigned<T>(-1) >> (is_signed<T> ? 1 : 0));
template <class T>
constexpr T lowest = T(~highest<T>);

/// `usual` is towards zero for an integer result, and to nearest otherwise.
enum Rounding { usual, rte, rtz, rtp, rtn };

/// Picks the member that a union's constructor initializes.
template <int kIndex>
struct Member {};

/// Lets an array be assigned.
template <class T>
struct Box {
  T value;
};

}  // namespace cl
