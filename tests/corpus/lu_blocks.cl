// polykern run: --global 64 --local 8 --arg random:f64:8x8x8:0..1 --arg out:factors.npy:f64:8x8x8
// LU factors of small dominant matrices, in whatever precision the device has.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double real;
enum { kSide = 1 << 3 };

__kernel void factor(__global const real (*matrices)[kSide], __global real* factors) {
  __local real block[kSide][kSide], *row;
  const int r = get_local_id(0);
  row = block[r];
  for (int c = 0; c < kSide; c++) row[c] = matrices[get_global_id(0)][c] + (r == c) * kSide;
  for (int pivot = 0; pivot < kSide - 1; pivot++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (r > pivot) {
      row[pivot] /= block[pivot][pivot];
      for (int c = pivot + 1; c < kSide; c++) row[c] -= row[pivot] * block[pivot][c];
    }
  }
  vstore8(vload8(0, row), get_global_id(0), factors);
}
