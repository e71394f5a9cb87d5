// polykern run: --global 512 --local 128 --arg random:u8:8192:0..255 --arg out:bins.npy:u32:256 --arg out:extremes.npy:i32:4
// Local and global atomics of every 32-bit kind whose result does not depend on order.
__kernel void histogram(__global const uchar16* pixels, __global uint* bins, __global int* extremes) {
  __local uint counts[256];
  __local int lowest;
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) counts[i] = 0;
  if (get_local_id(0) == 0) lowest = INT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  union {
    uchar16 vector;
    uchar bytes[16];
  } mine;
  mine.vector = pixels[get_global_id(0)];
  for (int i = 0; i < 16; i++) atomic_inc(counts + mine.bytes[i]);
  atomic_min(&lowest, as_int(mine.vector.s0123));
  atomic_xor(extremes + 1, as_int(mine.vector.sCDEF));
  atomic_sub(extremes + 2, mine.vector.sa);
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(extremes + 3, expected, max(expected, (int)mine.vector.s5 * mine.vector.s6));
  } while (seen != expected);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&bins[i], counts[i]);
  if (get_local_id(0) == 0) atomic_min(extremes, lowest);
}
