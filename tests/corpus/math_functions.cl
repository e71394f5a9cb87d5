// polykern run: --global 128 --arg random:f32:128x2:0.1..0.9 --arg out:result.npy:f32:128x128
// The math and common functions, on vectors, at arguments where all results are of similar size.
#define ONE(f) *result++ = f(x)
#define TWO(f) *result++ = f(x, y)

__kernel void functions(__global const float2* in, __global float2* result) {
  const float2 x = in[get_global_id(0)], y = x.yx + 1.0f;
  float2 second;
  int2 exponent;
  result += 64 * get_global_id(0);
  // clang-format off
  ONE(acos); ONE(acospi); ONE(asin); ONE(asinh); ONE(asinpi); ONE(atan); ONE(atanh); ONE(atanpi); ONE(cbrt); ONE(ceil);
  ONE(cos); ONE(cosh); ONE(cospi); ONE(erf); ONE(erfc); ONE(exp); ONE(exp2); ONE(exp10); ONE(expm1); ONE(lgamma);
  ONE(log); ONE(log2); ONE(log10); ONE(log1p); ONE(logb); ONE(rint); ONE(round); ONE(rsqrt); ONE(sin); ONE(sinh);
  ONE(sinpi); ONE(tan); ONE(tanh); ONE(tgamma); ONE(radians); ONE(sign); TWO(atan2); TWO(atan2pi); TWO(fdim); TWO(fmod);
  TWO(hypot); TWO(maxmag); TWO(minmag); TWO(nextafter); TWO(pow); TWO(powr); TWO(remainder); TWO(step);
  // clang-format on
  *result++ = acosh(y) + tanpi(x * 0.25f) + degrees(x) / 64;
  *result++ = copysign(x, 1.5f - y) + trunc(-3 * y);
  *result++ = rootn(-x, (int2)(3, -5)) + pown(-y, (int2)(3, -2));
  *result++ = ldexp(x, 2) + convert_float2(ilogb(x));
  *result++ = fract(-3 * y, &second);
  *result++ = second;
  *result++ = modf(-3 * y, &second);
  *result++ = second;
  *result++ = frexp(x, &exponent);
  *result++ = convert_float2(exponent);
  *result++ = sincos(x, &second);
  *result++ = second;
  *result++ = remquo(4 * x, y, &exponent);
  *result++ = convert_float2(exponent);
  *result++ = lgamma_r(-x, &exponent);
  *result++ = convert_float2(exponent);
}
