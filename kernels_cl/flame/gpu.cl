// A work-group is a flock, and a work-item a seat, so a warp runs one transform at a time. Points change
// seats through two buffers of local memory, which takes one barrier a step.
#include "device.h"
#include "game.h"

__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void play(uint first_flock, GAME_PARAMETERS) {
  __local float passing[2][3][kFlock];
  const uint seat = get_local_id(0);
  const Stream stream = stream_of(game.seed_low, game.seed_high, first_flock + get_group_id(0));
  Walker walker = first_walker(stream, seat);
  for (uint step = 0; step < game.steps; ++step) {
    const uint key = drawn(stream, step);
    const uint chosen = choices[choice_for(key, seat / kSeatsInRow)];
    const Hit hit = step_walker(&walker, chosen, dice_for(key, seat), game, transforms, terms);

    const uint next = next_seat(key, seat);
    passing[step % 2][0][next] = walker.point.re;
    passing[step % 2][1][next] = walker.point.im;
    passing[step % 2][2][next] = walker.colour;
    barrier(CLK_LOCAL_MEM_FENCE);
    walker.point = complex_of(passing[step % 2][0][seat], passing[step % 2][1][seat]);
    walker.colour = passing[step % 2][2][seat];

    if (step >= kSettlingSteps && hit.bin != NO_BIN) add_hit(bins, carries, hit.bin, shades[hit.shade]);
  }
}
