// polykern run: --global 512 --local 128 --arg random:f32:4096:0..1 --arg out:sums.npy:f32:4 --arg local:512 --arg 4096
// A grid-stride sum, finished in local memory. The kernel shares its name with a parameter.
#define FPTYPE float

void fold(volatile __local FPTYPE* partial, const uint item) {
  for (uint half_size = get_local_size(0) >> 1; half_size > 0; half_size >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_size) partial[item] += partial[item + half_size];
  }
}

__kernel void sums(__global const FPTYPE* restrict values, __global FPTYPE* sums, __local FPTYPE* partial,
                   const unsigned int n) {
  FPTYPE total = 0;
  for (size_t i = get_global_id(0); i < n; i += get_num_groups(0) * get_local_size(0)) total += values[i];
  partial[get_local_id(0)] = total;
  fold(partial, get_local_id(0));
  if (get_local_id(0) == 0) sums[get_group_id(0)] = partial[0];
}
