// All that is CUDA's own in translated OpenCL C. runtime/translate/prelude/base.h says what it must define.

// Warnings that are about the translation, or that C compilers do not give: what is unused, unreachable or
// without effect, and conversions and comparisons that are spelled out.
#pragma nv_diag_suppress 68, 69, 111, 128, 174, 177, 186, 187, 514, 546, 550, 940

#define CL_INLINE __device__ __forceinline__
#define CL_CONSTEXPR __device__ __forceinline__ constexpr
#define CL_LAMBDA(...) [&](__VA_ARGS__)
#define CL_FUNCTION static __device__
#define CL_WAITS
#define CL_NOINLINE static __device__ __noinline__
#define CL_LOCAL __shared__
#define CL_CONSTANT __constant__
#define CL_GLOBAL __device__
#define CL_ZERO_DIVISOR 0
#define CL_UNROLL _Pragma("unroll")

namespace cl {

template <class T>
constexpr T infinity = T(1) / T(0);
template <class T>
constexpr T not_a_number = -(T(0) / T(0));  // NVRTC's quotient has its sign set

/// Every kernel's last parameter: what a grid does not say. The host's side is `Launch` in translation.hpp.
struct Item {
  ulong offsets[3];
  uint first_groups[2];  // along y and z, where a tall range takes several grids
  uint group_counts[2];
  uint work_dim;

  template <class T>
  static CL_INLINE T along(uint axis, T x, T y, T z, T beyond) {
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
  }
  CL_INLINE ulong offset(uint axis) const { return along(axis, offsets[0], offsets[1], offsets[2], 0ULL); }
  CL_INLINE uint local_id(uint axis) const { return along(axis, threadIdx.x, threadIdx.y, threadIdx.z, 0U); }
  CL_INLINE uint local_size(uint axis) const { return along(axis, blockDim.x, blockDim.y, blockDim.z, 1U); }
  CL_INLINE uint group_id(uint axis) const {
    return along(axis, blockIdx.x, first_groups[0] + blockIdx.y, first_groups[1] + blockIdx.z, 0U);
  }
  CL_INLINE uint group_count(uint axis) const {
    return along(axis, gridDim.x, group_counts[0], group_counts[1], 1U);
  }
  CL_INLINE ulong global_id(uint axis) const {
    return ulong(group_id(axis)) * local_size(axis) + local_id(axis) + offset(axis);
  }
  CL_INLINE void barrier() const { __syncthreads(); }

  // A sub-group is a warp. `members` has a bit for each lane that takes part.
  CL_INLINE uint active_lanes() const { return __activemask(); }
  CL_INLINE void sync_lanes(uint members) const { __syncwarp(members); }
  CL_INLINE uint ballot(uint members, bool vote) const { return __ballot_sync(members, vote); }
  CL_INLINE uint word_of_lane(uint members, uint word, uint lane) const {
    return __shfl_sync(members, word, lane);
  }
};

namespace target {

// Address spaces.
extern __shared__ __align__(128) uchar local_arguments[];
CL_INLINE bool is_local(const volatile void* p) { return __isShared(const_cast<const void*>(p)); }
CL_INLINE bool is_global(const volatile void* p) { return __isGlobal(const_cast<const void*>(p)); }

/// A load of up to 16 bytes that nothing writes during the launch.
template <class T>
CL_INLINE T load_read_only(const T* p) {
  using Word = If<sizeof(T) == 16, ::uint4, If<sizeof(T) == 8, ::uint2, Unsigned<T>>>;
  const Word word = __ldg(reinterpret_cast<const Word*>(p));
  T value;
  memcpy(&value, &word, sizeof value);
  return value;
}

CL_INLINE void expect_in_image(bool) {}

// Fences and atomics, which are relaxed. Only minimum and maximum care about the sign.
CL_INLINE void fence(bool across_groups) { across_groups ? __threadfence() : __threadfence_block(); }
template <class T>
using Atom = If<is_real<T>, T, Unsigned<T>>;
#define CL_TARGET_ATOMIC(name, function, Word)                               \
  template <class T>                                                         \
  CL_INLINE T name(volatile T* p, T x) {                                     \
    return T(function(reinterpret_cast<Word*>(const_cast<T*>(p)), Word(x))); \
  }
CL_TARGET_ATOMIC(fetch_add, atomicAdd, Atom<T>)
CL_TARGET_ATOMIC(fetch_and, atomicAnd, Atom<T>)
CL_TARGET_ATOMIC(fetch_or, atomicOr, Atom<T>)
CL_TARGET_ATOMIC(fetch_xor, atomicXor, Atom<T>)
CL_TARGET_ATOMIC(fetch_min, atomicMin, T)
CL_TARGET_ATOMIC(fetch_max, atomicMax, T)
CL_TARGET_ATOMIC(exchange, atomicExch, Atom<T>)
template <class Word>
CL_INLINE Word compare_exchange(volatile Word* p, Word expected, Word desired) {
  return atomicCAS(const_cast<Word*>(p), expected, desired);
}

constexpr uint kSubGroupSize = 32;
constexpr uint kMostSubGroups = 32;

// Integers.
template <class T>
CL_CONSTEXPR T quotient(T x, T y) {
  return x / y;
}
template <class T>
CL_CONSTEXPR T modulo(T x, T y) {
  return x % y;
}
CL_INLINE int count_ones(uint x) { return __popc(x); }
CL_INLINE int count_ones(ulong x) { return __popcll(x); }
CL_INLINE int leading_zeros(uint x) { return __clz(x); }
CL_INLINE int leading_zeros(ulong x) { return __clzll(x); }
CL_INLINE slong high_product(slong x, slong y) { return __mul64hi(x, y); }
CL_INLINE ulong high_product(ulong x, ulong y) { return __umul64hi(x, y); }

// Rounding.
template <class To, class From>
CL_CONSTEXPR To truncated(From x) {
  return To(x);
}
CL_INLINE int floor_saturated(float x) { return __float2int_rd(x); }

/// One of a word's bytes over 255, correctly rounded, in two instructions. Twice over, the byte is the end of
/// 2^23's digits; times 2^-16 + 2^-32 it repeats four times; and the quotient's next digit is always a one.
CL_INLINE float byte_as_fraction(uint word, int index) {
  return __fmaf_ru(__uint_as_float(__byte_perm(word, 0x4b000000, 0x7600 + 0x11 * index)), 0x1.0001p-16f,
                   -0x1.0001p7f);
}

#define CL_TARGET_ROUNDED(intrinsic) \
  (kMode == rtz ? intrinsic##_rz(x) : kMode == rtp ? intrinsic##_ru(x) : intrinsic##_rd(x))
/// To a float or a double that may not hold it, in a mode other than to nearest.
template <class To, Rounding kMode, class From>
CL_INLINE To rounded(From x) {
  if constexpr (is_real<From>)
    return CL_TARGET_ROUNDED(__double2float);
  else if constexpr (sizeof(To) == 4)
    return is_signed<From> ? CL_TARGET_ROUNDED(__ll2float) : CL_TARGET_ROUNDED(__ull2float);
  else
    return is_signed<From> ? CL_TARGET_ROUNDED(__ll2double) : CL_TARGET_ROUNDED(__ull2double);
}

// Halves, as their bits.
CL_INLINE float from_half(ushort bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

#define CL_TARGET_TO_HALF(mode)                                \
  if constexpr (sizeof(T) == 8)                                \
    asm("cvt." mode ".f16.f64 %0, %1;" : "=h"(bits) : "d"(x)); \
  else                                                         \
    asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
template <Rounding kMode, class T>
CL_INLINE ushort to_half(T x) {
  ushort bits;
  // clang-format off
  if constexpr (kMode == rtz) { CL_TARGET_TO_HALF("rz") }
  else if constexpr (kMode == rtp) { CL_TARGET_TO_HALF("rp") }
  else if constexpr (kMode == rtn) { CL_TARGET_TO_HALF("rm") }
  else { CL_TARGET_TO_HALF("rn") }
  // clang-format on
  return bits;
}

#if __CUDA_ARCH__ >= 530
CL_INLINE ushort half_fma(ushort a, ushort b, ushort c) {
  asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(c) : "h"(a), "h"(b));
  return c;
}
CL_INLINE uint two_half_fmas(uint a, uint b, uint c) {
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}
#else
CL_INLINE ushort half_fma(ushort a, ushort b, ushort c) {
  return to_half<rte>(double(from_half(a)) * from_half(b) + from_half(c));
}
CL_INLINE uint two_half_fmas(uint a, uint b, uint c) {
  return half_fma(a, b, c) | uint(half_fma(a >> 16, b >> 16, c >> 16)) << 16;
}
#endif

template <class T>
CL_INLINE T pow(T x, T y) {
#if __USE_FAST_MATH__  // which takes no negative base, while OpenCL's relaxed math does
  const T size = ::pow(::fabs(x), y);
  return y == 0 ? 1 : ::floor(y / 2) * 2 == y ? size : ::copysign(size, x);
#else
  return ::pow(x, y);
#endif
}

// Fast math, for the native_ functions.
CL_INLINE float sin(float x) { return __sinf(x); }
CL_INLINE float cos(float x) { return __cosf(x); }
CL_INLINE float tan(float x) { return __tanf(x); }
CL_INLINE float exp(float x) { return __expf(x); }
CL_INLINE float exp10(float x) { return __exp10f(x); }
CL_INLINE float log(float x) { return __logf(x); }
CL_INLINE float log2(float x) { return __log2f(x); }
CL_INLINE float log10(float x) { return __log10f(x); }
CL_INLINE float rsqrt(float x) { return rsqrtf(x); }
CL_INLINE float recip(float x) { return __fdividef(1, x); }
CL_INLINE float divide(float x, float y) { return __fdividef(x, y); }
CL_INLINE float powr(float x, float y) { return __powf(x, y); }
CL_INLINE float exp2(float x) {
  asm("ex2.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
CL_INLINE float sqrt(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace target
}  // namespace cl
