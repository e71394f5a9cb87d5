// Its OpenCL twin is written in the words of common/dialect.h, so NVRTC compiles it as CUDA, with no mapping.
#include "sht/rings.cl"
