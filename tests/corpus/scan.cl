// polykern run: --global 256 --local 64 --arg random:u32:1024:0..1000 --arg out:prefix.npy:u32:1024 --arg local:512
// An inclusive scan of each group's values, four to an item.
static uint scan_group(uint value, __local uint* space) {
  int at = get_local_id(0);
  space[at] = 0;
  at += get_local_size(0);
  space[at] = value;
  for (int step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint before = space[at - step];
    barrier(CLK_LOCAL_MEM_FENCE);
    space[at] += before;
  }
  return space[at] - value;
}

__kernel void scan(__global const uint4* values, __global uint4* prefix, __local uint* space) {
  uint4 v = values[get_global_id(0)];
  v.odd += v.even;
  v.zw += v.y;
  prefix[get_global_id(0)] = v + scan_group(v.w, space);
}
