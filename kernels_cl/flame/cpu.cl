// A work-item is a flock, and moves it a vector at a time.
#define ON_VECTORS
#include "device.h"
#include "game.h"

typedef struct {
  float x[kFlock];
  float y[kFlock];
  float colour[kFlock];
} Flock;

INLINE bits seats_from(uint first) { return whole_part(load_vector(0, kLaneNumbers)) + first; }

INLINE Walker walkers_in(const Flock* flock, uint first) {
  const Walker walkers = {{load_vector(0, flock->x + first), load_vector(0, flock->y + first)},
                          load_vector(0, flock->colour + first)};
  return walkers;
}

INLINE void seat_walkers(Flock* flock, uint first, Walker walkers) {
  store_vector(walkers.point.re, 0, flock->x + first);
  store_vector(walkers.point.im, 0, flock->y + first);
  store_vector(walkers.colour, 0, flock->colour + first);
}

__kernel void play(uint first_flock, GAME_PARAMETERS) {
  const Stream stream = stream_of(game.seed_low, game.seed_high, first_flock + get_global_id(0));
  Flock flock, moved;
  uint hit_bins[kFlock], hit_shades[kFlock];
  for (uint seat = 0; seat < kFlock; seat += LANES)
    seat_walkers(&flock, seat, first_walker(stream, seats_from(seat)));

  for (uint step = 0; step < game.steps; ++step) {
    const uint key = drawn(stream, step);
    for (uint seat = 0; seat < kFlock; seat += LANES) {
      Walker walkers = walkers_in(&flock, seat);
      const uint chosen = choices[choice_for(key, seat / kSeatsInRow)];
      const Hit hits =
          step_walker(&walkers, chosen, dice_for(key, seats_from(seat)), game, transforms, terms);
      seat_walkers(&moved, seat, walkers);
      store_vector(hits.bin, 0, hit_bins + seat);
      store_vector(hits.shade, 0, hit_shades + seat);
    }

    uint hits = 0;
    for (uint seat = 0; seat < kFlock; ++seat) {
      const uint next = next_seat(key, seat);
      flock.x[next] = moved.x[seat];
      flock.y[next] = moved.y[seat];
      flock.colour[next] = moved.colour[seat];
      // Packed without a branch, which nothing could predict.
      const uint bin = hit_bins[seat];
      hit_bins[hits] = bin;
      hit_shades[hits] = hit_shades[seat];
      hits += bin != NO_BIN;
    }
    if (step < kSettlingSteps) continue;

    // Atomic additions wait for their cache misses one at a time, and loads overlap theirs.
    for (uint hit = 0; hit < hits; ++hit) (void)*(volatile __global ulong*)(bins + hit_bins[hit]);
    for (uint hit = 0; hit < hits; ++hit) add_hit(bins, carries, hit_bins[hit], shades[hit_shades[hit]]);
  }
}
