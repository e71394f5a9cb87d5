// polykern run: --global 256 --local 64 --arg random:i32:1024:-9999..9999 --arg out:sorted.npy:i32:1024
// A sorting network inside a vector, by shuffles and comparison masks.
int4 exchange(int4 v, uint4 partner, int4 wants_larger) {
  const int4 other = shuffle(v, partner);
  return select(v, other, (other < v) ^ wants_larger);
}

__kernel void sort4(__global const int* keys, __global int* sorted) {
  int4 v = vload4(get_global_id(0), keys);
  v = exchange(v, (uint4)(1, 0, 3, 2), (int4)(0, -1, -1, 0));
  v = exchange(v, (uint4)(2, 3, 0, 1), (int4)(0, 0, -1, -1));
  v = exchange(v, (uint4)(1, 0, 3, 2), (int4)(0, -1, 0, -1));
  vstore4(shuffle2(v, -v, as_uint4(v) >> 3), get_global_id(0), sorted);
}
