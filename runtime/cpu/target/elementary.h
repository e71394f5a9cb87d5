// Elementary functions of any float, with no tables and no calls, so that loops over them vectorize.
//
// The polynomials are minimax fits of the relative error. Every product that is added to is exact or goes
// through `mad`, which leaves contraction nothing to change between vector and scalar code.

namespace cl::elementary {

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
CL_INLINE float mad(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
CL_INLINE double mad(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
CL_INLINE float mad(float a, float b, float c) { return a * b + c; }
CL_INLINE double mad(double a, double b, double c) { return a * b + c; }
#endif

/// Coefficients start at the constant. Taking them in pairs halves the chain of dependent operations.
template <class T, class... Higher>
CL_INLINE T polynomial(T x, double constant, double linear, Higher... higher) {
  const T pair = mad(x, T(linear), T(constant));
  if constexpr (sizeof...(higher) == 0)
    return pair;
  else if constexpr (sizeof...(higher) == 1)
    return mad(x * x, T(higher)..., pair);
  else
    return mad(x * x, polynomial(x, higher...), pair);
}

CL_INLINE uint bits_of(float x) { return __builtin_bit_cast(uint, x); }
CL_INLINE ulong bits_of(double x) { return __builtin_bit_cast(ulong, x); }
CL_INLINE float from_bits(uint bits) { return __builtin_bit_cast(float, bits); }
CL_INLINE double from_bits(ulong bits) { return __builtin_bit_cast(double, bits); }

/// `x`, negated if the last bit of `count` is set.
template <class T>
CL_INLINE T negated_if_odd(T x, Unsigned<T> count) {
  return from_bits(bits_of(x) ^ count << (bits_in<T> - 1));
}

/// NaN stays.
template <class T>
CL_INLINE T limited(T x, T least, T most) {
  x = least > x ? least : x;
  return most < x ? most : x;
}

/// Adding this rounds to a whole number, and leaves that number in the sum's last bits.
template <class T>
constexpr T kRounder = T(sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52);

constexpr double kPi = 3.14159265358979323846;
constexpr double kLn2 = 0.69314718055994530942;
constexpr double kLn10 = 2.30258509299404568402;

/// A constant whose `high` part is so short that its product with an exponent is exact.
struct Split {
  float high, low;
};
constexpr Split kSplitLn2 = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
constexpr Split kSplitLog10Of2 = {0x1.344p-2f, 0x1.3509f8p-18f};

// Exponentials.

/// octaves * log(2) + rest, in some base.
struct Exponent {
  int octaves;
  float rest;
};

CL_INLINE Exponent in_octaves(float x, Split log_of_2) {
  const float sum = mad(x, 1 / (log_of_2.high + log_of_2.low), kRounder<float>);
  const float octaves = sum - kRounder<float>;
  return {int(bits_of(sum) - bits_of(kRounder<float>)),
          mad(octaves, -log_of_2.low, mad(octaves, -log_of_2.high, x))};
}

/// For |x| <= ln(2) / 2.
CL_INLINE float expm1_near_zero(float x) {
  return mad(x * x, polynomial(x, 0.49999997f, 0.16666546f, 0.041667435f, 0.008366259f, 0.0013870648f), x);
}

CL_INLINE float power_of_two(int n) { return from_bits((uint(n) + 127) << 23); }

/// 2^octaves * e^rest. It takes two factors to reach the subnormals and infinity.
CL_INLINE float scaled_exp(int octaves, float rest) {
  const float first = power_of_two(octaves >> 1);
  return mad(expm1_near_zero(rest), first, first) * power_of_two(octaves - (octaves >> 1));
}

CL_INLINE float exp(float x) {
  const auto [octaves, rest] = in_octaves(limited(x, -128.0f, 128.0f), kSplitLn2);
  return scaled_exp(octaves, rest);
}

CL_INLINE float exp10(float x) {
  const auto [octaves, rest] = in_octaves(limited(x, -56.0f, 56.0f), kSplitLog10Of2);
  return scaled_exp(octaves, rest * float(kLn10));
}

CL_INLINE float exp2(float x) {
  x = limited(x, -192.0f, 192.0f);
  const float sum = x + kRounder<float>;
  return scaled_exp(int(bits_of(sum) - bits_of(kRounder<float>)),
                    (x - (sum - kRounder<float>)) * float(kLn2));
}

CL_INLINE float tanh(float x) {
  const float size = __builtin_fabsf(x);
  const auto [octaves, rest] = in_octaves(2 * (10 < size ? 10 : size), kSplitLn2);
  const float scale = power_of_two(octaves);
  const float expm1 = mad(expm1_near_zero(rest), scale, scale - 1);
  return __builtin_copysignf(expm1 / (expm1 + 2), x);
}

// Logarithms.

/// 2^octaves * (1 + excess), where the second factor is within a factor of sqrt(2) of 1.
struct Factors {
  float octaves, excess;
};

/// Of a positive number. For any other, `octaves` is the logarithm and `excess` is finite.
CL_INLINE Factors factored(float x) {
  constexpr uint kRootOfHalf = 0x3f3504f3;
  const bool subnormal = x < 0x1p-126f;
  const uint offset = bits_of(subnormal ? x * 0x1p23f : x) - kRootOfHalf;
  const float octaves = float(int(offset) >> 23) - (subnormal ? 23.0f : 0.0f);
  const float special = x == 0 ? -infinity<float> : x < 0 ? not_a_number<float> : x;
  return {bits_of(x) - 1 < bits_of(infinity<float>) - 1 ? octaves : special,
          from_bits((offset & 0x7fffff) + kRootOfHalf) - 1};
}

/// (ln(1 + x) - x) / x^2, of an excess.
CL_INLINE float log_curvature(float x) {
  return polynomial(x, -0.4999999f, 0.33333948f, -0.25001782f, 0.19962133f, -0.16570061f, 0.14917165f,
                    -0.14310102f, 0.087397136f);
}

CL_INLINE float log(float x) {
  const auto [octaves, excess] = factored(x);
  return mad(octaves, float(kLn2), mad(excess * excess, log_curvature(excess), excess));
}

/// The logarithm of 1 + excess, plus something small, in the base that has this logarithm of e.
CL_INLINE float log_near_one(float excess, double log_of_e, float small) {
  const float high = float(log_of_e), low = float(log_of_e - high);
  return mad(excess, high, mad(excess, mad(excess * high, log_curvature(excess), low), small));
}

CL_INLINE float log2(float x) {
  const auto [octaves, excess] = factored(x);
  return octaves + log_near_one(excess, 1 / kLn2, -0.0f);
}

CL_INLINE float log10(float x) {
  const auto [octaves, excess] = factored(x);
  return mad(octaves, kSplitLog10Of2.high, log_near_one(excess, 1 / kLn10, octaves * kSplitLog10Of2.low));
}

// Powers, in doubles: an exponent of 128 magnifies the logarithm's error by seven bits.

CL_INLINE double wide_log2(float x) {
  const auto [octaves, excess] = factored(x);
  const double ratio = excess / (excess + 2.0);
  const double slope = polynomial(ratio * ratio, 2.88539008179, 0.961796673381, 0.577083580142,
                                  0.411672939047, 0.340726758715);
  return mad(ratio, slope, double(octaves));
}

/// 2^(x * y)
CL_INLINE float exp2_of_product(double x, double y) {
  const double exponent = limited(x * y, -192.0, 192.0);
  const double sum = exponent + kRounder<double>;
  const double rest = exponent - (sum - kRounder<double>);
  const double power = polynomial(rest, 1, 0.693147202855, 0.240226479138, 0.0555033247114, 0.00961843733122,
                                  0.00133988744306, 0.000153533708381);
  return float(power * from_bits((bits_of(sum) + 1023) << 52));
}

CL_INLINE float pow(float x, float y) {
  const float size = __builtin_fabsf(x);
  // Where the result is one, the exponent might otherwise be zero times infinity or NaN.
  const float power = exp2_of_product(wide_log2(y == 0 ? 1 : size), size == 1 ? 0 : y);
  const bool whole = __builtin_rintf(y) == y;
  const bool even = 2 * __builtin_rintf(y / 2) == y;
  const float of_fraction = x < 0 && x > -infinity<float> ? not_a_number<float> : power;
  return even ? power : whole ? __builtin_copysignf(power, x) : of_fraction;
}

// Trigonometry.

/// For |x| <= pi / 2.
template <class T>
CL_INLINE T sin_near_zero(T x) {
  const T square = x * x;
  return mad(x * square,
             polynomial(square, -0.166666595492, 0.008333066212, -0.000198096002391, 2.6057744202e-6), x);
}

/// An angle as a sum, less some whole turns. Its first two parts are exact, so they may cancel.
struct Turns {
  double high, middle, low;
};

/// Payne and Hanek's reduction of |x|. Two pieces of 1 / (2 pi) have 29 bits, so their products are exact.
/// For a larger x they start further down, past the digits that only make whole turns.
CL_INLINE Turns in_turns(float x) {
  const double size = __builtin_fabsf(x);
  const Turns unit = size < 0x1p60   ? Turns{0x1.45f306dp-3, 0x1.9391054p-32, 0x1.4fe13abe8fa9ap-61}
                     : size < 0x1p94 ? Turns{0x1.c882a53p-39, 0x1.f09d5f4p-68, 0x1.f534ddc0db629p-98}
                                     : Turns{0x1.09d5f47p-72, 0x1.a9a6eep-101, 0x1.b6c52b3278872p-131};
  const double high = size * unit.high;
  return {high - __builtin_rint(high), size * unit.middle, size * unit.low};
}

/// sin(|x| + 2 pi phase)
CL_INLINE float shifted_sin(float x, double phase) {
  constexpr double kHalfRounder = kRounder<double> / 2;
  const auto [high, middle, low] = in_turns(x);
  const double sum = high + (middle + low + phase) + kHalfRounder;
  const double nearest_zero = sum - kHalfRounder - phase;
  return float(negated_if_odd(sin_near_zero((high - nearest_zero + middle + low) * (2 * kPi)), bits_of(sum)));
}

CL_INLINE float sin(float x) { return negated_if_odd(shifted_sin(x, 0), bits_of(x) >> 31); }
CL_INLINE float cos(float x) { return shifted_sin(x, 0.25); }
CL_INLINE float tan(float x) { return sin(x) / cos(x); }

/// sin(x + pi phase) in floats alone, for |x| up to about 10^4.
CL_INLINE float moderate_sin(float x, float phase) {
  const float sum = mad(x, float(1 / kPi), phase) + kRounder<float>;
  const float half_turns = phase - (sum - kRounder<float>);
  x = mad(half_turns, 0x1.4442d2p-23f, mad(half_turns, 0x1.fb4p-11f, mad(half_turns, 0x1.92p1f, x)));
  return negated_if_odd(limited(sin_near_zero(x), -1.0f, 1.0f), bits_of(sum));
}

/// For 0 <= x <= 1.
CL_INLINE float atan_near_zero(float x) {
  const float square = x * x;
  const float curvature = polynomial(square, -0.33333153f, 0.19993769f, -0.14211024f, 0.10665893f,
                                     -0.075519934f, 0.043209426f, -0.01636652f, 0.0029203598f);
  return mad(x * square, curvature, x);
}

CL_INLINE float atan(float x) {
  const float size = __builtin_fabsf(x);
  const float angle = atan_near_zero(size > 1 ? 1 / size : size);
  constexpr float kExcess = float(kPi / 2) - kPi / 2;
  return __builtin_copysignf(size > 1 ? float(kPi / 2) - (angle + kExcess) : angle, x);
}

CL_INLINE float atan2(float y, float x) {
  const float rise = __builtin_fabsf(y), run = __builtin_fabsf(x);
  const bool steep = rise > run;
  const float slope = (steep ? run : rise) / (steep ? rise : run);
  // Two zeros and two infinities have no quotient.
  const float from_axis = atan_near_zero(rise != run ? slope : rise == 0 ? 0 : 1);
  const float acute = steep ? float(kPi / 2) - from_axis : from_axis;
  return __builtin_copysignf(int(bits_of(x)) < 0 ? float(kPi) - acute : acute, y);
}

}  // namespace cl::elementary
