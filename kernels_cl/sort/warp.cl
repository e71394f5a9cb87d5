// The pass of tiles.h for NVIDIA's GPUs.
#define CREW_IS_WARP 1
#include "sort/tiles.h"
