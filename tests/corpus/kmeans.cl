// polykern run: --global 512 --local 64 --arg random:i32:6x512:0..99 --arg random:i32:5x6:0..99 --arg out:membership.npy:i32:512 --arg out:sizes.npy:u32:5 --arg 5 --arg 6
// Assigns each point to the nearest centre, and counts the members.
#ifndef FLT_MAX
#define FLT_MAX 3.40282347e+38
#endif

__kernel void assign(__global const int* features, __constant int* centres, __global int* membership,
                     volatile __global uint* sizes, int clusters, int dimensions) {
  const unsigned int point = get_global_id(0);
  float best = FLT_MAX;
  int index = 0;
  for (int c = 0; c < clusters; c++) {
    float distance = 0;
    for (int d = 0; d < dimensions; d++) {
      const float gap = features[d * get_global_size(0) + point] - centres[c * dimensions + d];
      distance += gap * gap;
    }
    if (distance < best) best = distance, index = c;
  }
  membership[point] = index;
  atomic_inc(&sizes[index]);
}
