// Every function that the runtime looks for, doing nothing, unless cuda.cpp has a better one.
#define POLYKERN_CU(name) \
  extern "C" [[gnu::weak]] int name() { return 0; }
#include "runtime/cuda/functions.inc"
