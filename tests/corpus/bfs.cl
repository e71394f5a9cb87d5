// polykern run: --global 256 --local 32 --arg random:i32:256x4:0..255 --arg random:i8:256:-3..1 --arg out:reached.npy:i32:256 --arg out:parent.npy:i32:256
// One level of a breadth-first search, with a goto past a declaration.
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable

__kernel void expand(const __global int* edges, const __global char* frontier, __global int* reached,
                     __global int* parent) {
  const int node = get_global_id(0);
  if (frontier[node] < 0) goto done;
  int first = node * 4;
  for (int e = first; e < first + 4; ++e) {
    atom_or(reached + edges[e], 1 << (e - first));
    atom_max(parent + edges[e], node);
  }
done:
  return;
}
