#pragma once

// NVRTC has the device's side built in. Like the real header, this one brings in some of the C library.
#include <limits.h>
#include <math.h>
#include <stdlib.h>
