// polykern run: --global 64 --arg random:i32:64:-99..99 --arg out:result.npy:i32:64x24
// Vector literals and swizzles, on both sides of an assignment.
#define SWAP_ENDS(v) ((v).xw = (v).wx)
typedef int4 Quad;

__kernel void literals(__global const int* in, __global int8* result) {
  const int a = in[get_global_id(0)];
  int4 v = (Quad)(a, a + 1, (int2)(a * 2, 7));
  int8 wide = (int8)(v.wzyx, (int3)(a), 5);
  const int4 braces = {1, 2, a, 4};
  SWAP_ENDS(v);
  wide.hi.lo = v.even;
  wide.lo.odd.y -= ((int4)(9, 8, 7, 6)).z;
  (wide.s07) *= braces.zw;
  wide.s16 <<= 2;
  result += 3 * get_global_id(0);
  result[0] = wide;
  result[1].even = v;
  result[1].odd = (int4)a + (int4)(a < 0) + (int4)(2.9f);
  result[2] = (int8)(v.xxy, braces.s3, wide.s7531);
}
