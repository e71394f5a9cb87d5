#include "runtime/os/windows/math/system_math.h"
