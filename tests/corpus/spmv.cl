// polykern run: --global 256 --local 64 --arg random:f32:12x256:-1..1 --arg random:i32:12x256:0..255 --arg random:i32:256:0..11 --arg random:f32:256:-1..1 --arg out:y.npy:f32:256
// A sparse product in the ELLPACK layout, with an unroll pragma that comes from a macro.
#define UNROLL _Pragma("unroll 4")

__kernel void spmv(__global const float* restrict values, __global const int* restrict columns,
                   __global const int* restrict lengths, __global const float* restrict x,
                   __global float* restrict y) {
  const int row = get_global_id(0), rows = get_global_size(0);
  float sum = 0.f;
  UNROLL
  for (int k = 0; k < lengths[row]; k++) sum = mad(values[k * rows + row], x[columns[k * rows + row]], sum);
  y[row] = sum;
}
