// polykern run: --global 256 --arg random:u32:256x4:0..4294967295 --arg out:result.npy:u64:256x48
// Every integer function, at each width and sign.
// NVIDIA's OpenCL wraps in mad_sat of long when only the addition overflows, so that case is left out.
#define SAFE(T, v) (T)(sizeof(T) == 8 && (T)(-1) < 0 ? v >> 1 : v)
#define FOLD(T, x, y, z)                                                                 \
  *result++ = abs(x) ^ (ulong)abs_diff(x, y) << 1;                                       \
  *result++ = (ulong)add_sat(x, y) * 3 + sub_sat(x, y);                                  \
  *result++ = (ulong)hadd(x, y) * 3 + rhadd(x, y);                                       \
  *result++ = (ulong)mul_hi(x, y) * 3 + mad_hi(x, y, z);                                 \
  *result++ = (ulong)mad_sat(x, y, z) * 3 + mad_sat(SAFE(T, x), (T)(y & 1), SAFE(T, z)); \
  *result++ = clz((T)(x >> (z & 7))) + 100 * popcount(x) + (ulong)min(x, y) * 7 + max(y, z) + rotate(x, y);
#define TEST(T) FOLD(T, (T)a, (T)b, (T)c)

__kernel void integers(__global const uint4* in, __global ulong* result) {
  const uint4 words = in[get_global_id(0)];
  const ulong a = upsample(words.x, words.y), b = as_ulong(words.zw);
  const ulong c = upsample(as_int(words.z), words.x) + mul24(words.x & 0xFFFF, words.y & 0xFFF);
  result += 48 * get_global_id(0);
  TEST(char) TEST(uchar) TEST(short) TEST(ushort) TEST(int) TEST(uint) TEST(long) TEST(ulong)
}
