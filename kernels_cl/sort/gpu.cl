// The pass of tiles.h for any GPU.
#define CREW_IS_WARP 0
#include "sort/tiles.h"
