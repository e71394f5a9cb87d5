// polykern run: --global 128 --arg random:i32:128:-100000..100000 --arg out:result.npy:i64:128x12
// Shift counts wrap at the width of the left side, where CUDA's would clamp.
__kernel void shifts(__global const int* in, __global long* result) {
  const int n = get_global_id(0), x = in[n];
  const uint u = x;
  uchar narrow = x;
  ulong wide = x;
  result += 12 * n;
  result[0] = u << n;
  result[1] = x >> n - 3;
  result[2] = wide << n >> n / 2;
  result[3] = narrow << n;
  result[4] = u << 33 | u >> 32;
  narrow >>= n + 1;
  wide <<= n & 1 ? n : -n;
  result[5] = narrow;
  result[6] = wide;
  result[7] = as_int(as_uchar4(x) << (uchar4)(n, n + 1, 9, 8));
  result[8] = as_int(as_short2(x) >> (short)n);
  result[9] = as_long((uint2)(u, ~u) << n);
  result[10] = rotate(u, (uint)n);
  result[11] = as_int(rotate(as_uchar4(x), (uchar4)(n)));
}
