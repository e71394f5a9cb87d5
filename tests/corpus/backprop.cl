// polykern run: --global 16,64 --local 16,16 --arg random:f32:64:-1..1 --arg random:f32:64x16:-1..1 --arg out:hidden.npy:f32:4x16 --arg local:64 --arg local:1024
// A layer's forward pass: products, a tree of sums down each column, and a sigmoid.
typedef __local float* Scratch;

inline static float squash(float x) { return 1.0f / (1.0f + exp(-x)); }

__kernel void forward(__global float* inputs, __global float* weights, __global float* hidden, Scratch nodes,
                      Scratch products) {
  int tx = get_local_id(0), ty = get_local_id(1), row = get_global_id(1);
  if (tx == 0) nodes[ty] = inputs[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  products[ty * 16 + tx] = weights[row * 16 + tx] * nodes[ty];
  for (int level = 1; level <= 4; level++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ty % (1 << level) == 0) products[ty * 16 + tx] += products[(ty + (1 << level - 1)) * 16 + tx];
  }
  if (ty == 0) hidden[get_group_id(1) * 16 + tx] = squash(products[tx]);
}
