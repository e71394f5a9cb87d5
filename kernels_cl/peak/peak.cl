// The kernels that `polykern peak` times. The host defines V, a scalar or vector type; CHAINS; and RUN, the
// vectors that a work-item moves, which are contiguous on a CPU and strided by the work-group size on a GPU.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef CHAINS

// Independent chains of multiply-adds hide the latency of each. An integer chain multiplies by itself, since
// a compiler may fold a linear one.
__kernel void multiply_add(__global V* result, T factor, T term, int rounds) {
  V chains[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) chains[chain] = (V)((T)(chain + (int)get_global_id(0)));
  for (int round = 0; round < rounds; round += UNROLL) {
#pragma unroll
    for (int step = 0; step < UNROLL * CHAINS; ++step) {
      const int chain = step % CHAINS;
      chains[chain] = chains[chain] * (IS_FLOAT ? (V)(factor) : chains[chain]) + (V)(term);
    }
  }
#pragma unroll
  for (int chain = 1; chain < CHAINS; ++chain) chains[0] += chains[chain];
  result[get_global_id(0)] = chains[0];
}

#else

size_t place(int step) { return (get_group_id(0) * RUN + step) * get_local_size(0) + get_local_id(0); }

__kernel void copy(__global V* to, __global const V* from) {
  for (int step = 0; step < RUN; ++step) {
#ifdef __x86_64__
    __builtin_nontemporal_store(from[place(step)], to + place(step));
#else
    to[place(step)] = from[place(step)];
#endif
  }
}

// It stores only a sum that the host's data never gives, so that nothing but reading is timed.
__kernel void read_all(__global V* to, __global const V* from, uint unlikely) {
  V sum = (V)(0);
  const int streams = RUN < 8 ? 1 : 8;  // a CPU's core reads memory faster in several than in one
  for (int step = 0; step < RUN / streams; ++step) {
    for (int stream = 0; stream < streams; ++stream) sum += from[place(stream * (RUN / streams) + step)];
  }
  if (any(sum == (V)(unlikely))) to[get_global_id(0)] = sum;
}

__kernel void nothing(__global V* unused) {}

#endif
