#include "claims.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant half kSteps[] = {0.5h, 1, 65504.0f};
constant half2 kPair = (half2)(1.5h, -2);

CLAIMS {
  HIDDEN half one = 1;
  HIDDEN half4 v = (half4)(1, 2, 3, 2048);
  IS(one + 0x1p-11h == 1 && one + 0x1p-11f > 1 && sizeof(one * 2) == 2 && sizeof(one * 2.0f) == 4);
  IS(one / 3 == 0x1.554p-2h && -one < 0 && !(one - one) && (int)(one * 2.5h) == 2 &&
     isinf(kSteps[2] * 2 * one));
  SAME(v + 1, (half4)(2, 3, 4, 2048));
  SAME(v * v.x - v.wzyx, (half4)(-2047, -1, 1, 2047));
  SAME(v.xyz / 2, (half3)(0.5h, 1, 1.5h));
  SAME(kPair * v.xy, (half2)(1.5h, -4));
  SAME(v > 2, (short4)(0, 0, -1, -1));
  SAME(select(v, -v, v > 2), (half4)(1, 2, -3, -2048));
  SAME(convert_float4(v), (float4)(1, 2, 3, 2048));
  SAME(convert_uchar4_sat(v), (uchar4)(1, 2, 3, 255));
  HIDDEN int odd = 2049;
  IS(convert_half(odd) == 2048 && convert_half_rtp(odd) == 2050 && convert_half_rtz(odd * 100) == HALF_MAX);
  IS(as_ushort(one) == 0x3c00 && as_half2(0x40003c00).y == 2 && signbit(0 * -one));
  SAME(sqrt(v * v.x * v.zzzz * v.zzzz).x + (half2)(0), (half2)(3));
  IS(nextafter(one, 2.0h) == 1 + HALF_EPSILON && nextafter(one - one, -one) == -0x1p-24h &&
     !isnormal(one * 0x1p-15h));
  IS(dot(v.xy, v.xy) == 5 && length(v.zz * (half2)(100, 0)) == 300 && clamp(one, 2.0h, 3.0h) == 2);
  half whole;
  IS(fract(one * -0x1p-20h, &whole) == 1 - 0x1p-11h && whole == -1);
  half sum = 0;
  for (half step = 0; step < 3; step++) sum += step * kSteps[0];
  IS(sum == 1.5h);
  half stored[4];
  vstore4(v, 0, stored);
  SAME(vload2(1, stored), v.zw);
}
