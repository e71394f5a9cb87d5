// polykern run: --global 64 --local 16 --arg random:i8:64:-128..127 --arg out:result.npy:i32:64x4 --arg 3
// Names that C++ or CUDA reserve, the sign of char, and narrowing in braces.
struct class {
  int public, this;
};
typedef unsigned int uint32_t;
constant int warpSize = 5;
constant char kDigits[] = "0123456789abcdef";

int norm(int template) { return template * template; }
int atomicAdd(int and, int not) { return and - not; }
uint32_t make_int2(uint32_t y0) { return y0 + 1; }

kernel void new(global const char* operator, global int * delete, int gridDim) {
 private
  const int threadIdx = get_global_id(0), blockDim = 4;
  const char try = operator[threadIdx];
  struct class virtual = {try, try >> 1};
  const uchar bytes[] = {threadIdx * 9, try};
  const float scaled[] = {threadIdx, gridDim};
  global int* using = delete +threadIdx * blockDim;
  using[0] = virtual.public + virtual.this* gridDim;
  using[1] = atomicAdd(norm(try), warpSize) + (try < 0) + (char)200 + '\xF0';
  using[2] = make_int2(bytes[0] + bytes[1]) + kDigits[try & 15];
  using[3] = scaled[0] * scaled[1] + sizeof('a') + sizeof(long);
}
