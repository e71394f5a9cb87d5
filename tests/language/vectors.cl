#include "claims.h"

typedef float4 Four;
typedef Four Quad;
typedef int Pair __attribute__((ext_vector_type(2)));
typedef struct {
  int2 lo;
  int x;
} Mixed;

#ifdef __POLYKERN_CUDA__  // NVIDIA's OpenCL does no arithmetic in a constant
constant float4 kBase = (float4)(1, 2, (float2)(3, 4)) * 2;
constant int2 kShifted = (int2)(-1, 1) << 2;
#else
constant int2 kShifted = (int2)(-4, 4);
constant float4 kBase = (float4)(2, 4, 6, 8);
#endif

int next(int* counter) { return ++*counter; }

typedef struct {
  int id;
  float8 lanes;
} Wide;
float8 wide_if(bool given) {
  Wide zeros = {1};
  if (given) return zeros.lanes + 1;
}

CLAIMS {
  SAME(wide_if(true), (float8)(1));
  {  // Literals are not comma expressions.
    HIDDEN float4 v = (float4)(1, 2, 3, 4);
    IS(v.x == 1 && v.y == 2 && v.z == 3 && v.w == 4);
    Quad q = (const Quad)((float2)(5), v.lo);
    IS(q.s0 == 5 && q.s1 == 5 && q.s2 == 1 && q.s3 == 2);
    IS((__typeof__(q))(4, 3, 2, 1).x == 4);
    IS((int2)(7, 8).x == 7 && (int)(7.5f + 1) == 8);
    SAME(v, (float4){1, 2, 3, 4});
    SAME((float2)2, 2.0f);
    SAME(kBase, v + v);
    bool yes = true;
    SAME((int2)yes, -1);
    SAME((int2)(yes), 1);
    SAME((float2)(2) * yes, 2.0f);
    SAME((int2)(1) == yes, -1);
    SAME(fmax((float2)(0), yes), 1.0f);
    SAME(yes ? yes : (int2)(7), 1);
    SAME(kShifted, (int2)(-4, 4));
#ifndef OCLGRIND  // which gets these wrong
    SAME((int2)(v.x < v.y), 1);
    int2 widened = v.x < v.y;
    SAME(widened, (Pair)(1, 1));
#endif
    int count = 0;
    SAME((int3)(next(&count), (int2)(next(&count), next(&count))), (int3)(1, 2, 3));
    float2 each_widened[] = {1, 2, 3};
    SAME(each_widened[2], (float2)(3, 3));
  }
  {  // Swizzles read and write.
    int4 v = (int4)(1, 2, 3, 4);
    SAME(v.wzyx, (int4)(4, 3, 2, 1));
    SAME(v.odd, (int2)(2, 4));
    SAME(v.xyz.even, (int2)(1, 3));
    v.xy = v.yx;
    (v.hi) += 10;
    v.s30.x++;
    --v.zx;
    SAME(v, (int4)(1, 1, 12, 15));
    int16 w = 0;
    w.hi.odd.lo = (int2)(5, 6);
    IS(w.s9 == 5 && w.sB == 6 && w.sb == 6 && w.s8 == 0);
    int4* p = &v;
    p->zw = p[0].xy;
    if (v.x) (v).y = 3;
    SAME(v, (int4)(1, 3, 1, 1));
    SAME((p++)->yx++, (int2)(3, 1));
    IS(p == &v + 1 && v.y == 4 && v[0] == 2);
    Mixed s = {(int2)(1, 2), 3};
    s.lo.hi = s.x;
    s.x = s.lo.x;
    s.lo.lo += 4;
    IS(s.x == 1 && s.lo.x == 5 && s.lo.y == 3);
  }
  {  // True is -1 in a vector, and masks count by their top bit.
    HIDDEN int2 v = (int2)(1, -1);
    HIDDEN float2 f = (float2)(0, 2);
    IS((v < 0).y == -1 && (v < 0).x == 0 && (v.y < 0) == 1 && (!f).x == -1 && (v && v).x == -1);
    IS(isless(f, 1.0f).x == -1 && isless(f.x, 1.0f) == 1 && sizeof((long2)(0) < 1) == 16);
    IS(any(v) == 1 && all(v) == 0 && any((int2)(1)) == 0 && any(v.x > 0) == 0);
    SAME(select((int2)(5), (int2)(6), v), (int2)(5, 6));
    IS(select(5, 6, v.x) == 6);
    SAME(v ? f : 7.0f, (float2)(7, 2));
    SAME(v > 0 ? v : v < -5 ? v * 2 : v * 3, (int2)(1, -3));
    int calls = 0;
    IS((f.y > 1 || f.x ? ++calls : --calls) == 1);
    SAME(shuffle(v, (uint4)(1, 0, 3, 2)), (int4)(-1, 1, -1, 1));
    SAME(shuffle2(v, v * 2, (uint4)(7, 2, 1, 4)), (int4)(-2, 2, -1, 1));
  }
  {  // Shift counts wrap.
    HIDDEN int n = 33;
    uchar c = 1;
    long l = 1;
    IS(1 << n == 2 && 8u >> (n + 1) == 2 && 1 << 32 == 1 && 1u << -1 == 0x80000000u && -8 >> n == -4);
    IS(l << n == 0x200000000L && l << (n + 32) == 2 && c << 9 == 512 && c << n == 2);
    c <<= n;
    l <<= n > 0 ? 66 : 0;
    IS(c == 2 && l == 4);
    SAME((uchar2)(1) << 9, (uchar2)(2));
    SAME((short2)(1) << (short2)(17, 2), (short2)(2, 4));
    int2 v = 1;
    v <<= n;
    v.yx <<= n;
    v.x <<= n;
    SAME(v, (int2)(8, 4));
  }
}
