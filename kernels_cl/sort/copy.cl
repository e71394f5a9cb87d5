// Sets the keys aside, for a sort in place whose first pass would overwrite them.
__kernel void copy_keys(__global T* to, __global const T* from, ulong count) {
  const ulong i = get_global_id(0);
  if (i < count) to[i] = from[i];
}
