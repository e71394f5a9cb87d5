// The OpenCL kernel uses the macros of common/dialect.h, so NVRTC compiles it as CUDA, with no mapping.
#include "matmul/hopper/dmma.cl"
