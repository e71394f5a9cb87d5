// A work-item follows one point. It needs no barrier, but neighbours soon run different transforms.
#include "device.h"
#include "game.h"

__kernel void play(uint first_flock, GAME_PARAMETERS) {
  walk_alone(first_flock + get_global_id(0) / kFlock, get_global_id(0) % kFlock, bins, carries, shades, game,
             choices, transforms, terms);
}
