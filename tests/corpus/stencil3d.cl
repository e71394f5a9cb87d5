// polykern run: --global 16,8,8 --local 4,4,2 --arg random:f32:8x8x16:0..1 --arg out:next.npy:f32:8x8x16 --arg out:shape.npy:u32:8 --arg 0.4,0.1,0.1,0.1
// A periodic 3-D stencil, and what the work-item functions say.
size_t index_of(int4 at) {
  const int4 size = (int4)(get_global_size(0), get_global_size(1), get_global_size(2), 1);
  at = (at + size) % size;
  return (at.z * size.y + at.y) * size.x + at.x;
}

__kernel void stencil(__global const float* field, __global float* next, __global uint* shape,
                      float4 weights) {
  const int4 here = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  float sum = weights.s0 * field[index_of(here)];
  int4 step = (int4)(1, 0, 0, 0);
  for (int d = 0; d < 3; d++, step = step.wxyz) {
    weights = weights.s1230;
    sum += weights.s0 * (field[index_of(here + step)] + field[index_of(here - step)]);
  }
  next[index_of(here)] = sum;
  if (all(here == 0)) {
    for (uint d = 0; d < 3; d++)
      vstore2((uint2)(get_num_groups(d), get_local_size(d) + get_global_offset(d)), d, shape);
    shape[6] = get_work_dim();
  }
}
