// polykern run: --global 64 --arg random:i32:64x4:-2..2 --arg out:result.npy:i32:64x32
// True is -1 in a vector and 1 in a scalar; vectors select by the top bit.
__kernel void comparisons(__global const int4* in, __global int4* result) {
  const int4 v = in[get_global_id(0)];
  const float4 f = convert_float4(v);
  result += 8 * get_global_id(0);
  result[0] = (v > 0) + 2 * (f == f.yzwx) + 4 * !v;
  result[1] = (v && v.wzyx) + 2 * (v.x > 0 || v);
  result[2] = v ? (int4)(10) : (int4)(20);
  result[3] = v < 0 ? -v : v == 0 ? (int4)(99) : v.x > 0 ? v.yyyy : v;
  result[4] = select((int4)(1), (int4)(2), v) + 10 * select(1, 2, v.x);
  result[5] = (int4)(any(v), all(v), isless(f.x, f.y), sizeof(v.x < v.y));
  result[6] = isgreater(f, (float4)(0)) + 2 * signbit(f) + 4 * isnan(f.x > 0 ? (float4)(NAN) : f) +
              8 * isinf(f + INFINITY);
  result[7] = convert_int4(convert_char4(v) < (char4)(1)) + convert_int4(convert_long4(v) >= 1L);
}
