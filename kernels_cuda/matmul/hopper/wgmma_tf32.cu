// The OpenCL kernel uses the macros of common/dialect.h, so NVRTC compiles it as CUDA, untranslated.
#include "matmul/hopper/wgmma_tf32.cl"
