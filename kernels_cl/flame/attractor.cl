// A work-item draws some points of the system SYSTEM.
#include "device.h"

#include "attractors.h"

__kernel void play(uint first_flock, ORBIT_PARAMETERS, __global const State* knots) {
  draw_orbit(SYSTEM, first_flock + get_global_id(0) / kFlock, get_global_id(0) % kFlock, knots, bins, carries,
             shades, orbits);
}
