// The chaos game: a point moves by one of a flame's transforms after another, chosen at random.
//
// Points that each chose for themselves would make a warp or a vector run every transform. So a flock's
// points sit in seats, and a row of kSeatsInRow seats makes one choice. After each step the points change
// seats, or those of a row would be drawn together. All of this depends only on the flock's number, so every
// variant makes the same histogram. It follows histogram.h.
#include "variations.h"

enum {
  kSeatsInRow = 32,
  kChoices = 16384,     // entries in a table of choices, in proportion to the transforms' weights
  kSettlingSteps = 64,  // before a point is on the attractor, and is drawn
};

typedef struct {
  float before[6];  // a to f, as in Input
  float after[6];
  float colour_kept;
  float colour_added;
  float visibility;  // the chance that a point is drawn; for the final transform, that it is applied
  uint first_term;
  uint end_term;
} Transform;

typedef struct {
  Film film;
  uint seed_low;
  uint seed_high;
  uint steps;       // with the settling ones
  uint transforms;  // not counting a final one, which follows them
  uint has_final;
  uint has_xaos;  // a choice depends on the last one: see `walk_alone`
} Game;

typedef struct {
  Complex point;
  real colour;
} Walker;

INLINE Complex mapped(GLOBAL const float* map, Complex z) {
  return complex_of(fused((real)map[0], z.re, fused((real)map[1], z.im, (real)map[2])),
                    fused((real)map[3], z.re, fused((real)map[4], z.im, (real)map[5])));
}

INLINE Walker transformed(Walker walker, GLOBAL const Transform* transform, GLOBAL const Term* terms,
                          bits* dice) {
  const Complex start = mapped(transform->before, walker.point);
  Complex sum = complex_of(CONSTANT(0.0), CONSTANT(0.0));
  for (uint index = transform->first_term; index < transform->end_term; ++index) {
    GLOBAL const Term* term = terms + index;
    const Input in = {start.re,
                      start.im,
                      squared_norm(start),
                      (real)term->weight,
                      {(real)term->parameters[0], (real)term->parameters[1], (real)term->parameters[2],
                       (real)term->parameters[3]},
                      (real)transform->before[1],
                      (real)transform->before[2],
                      (real)transform->before[4],
                      (real)transform->before[5]};
    const Complex part = varied(term->variation, in, dice);
    sum = complex_of(fused(in.weight, part.re, sum.re), fused(in.weight, part.im, sum.im));
  }
  const Walker moved = {mapped(transform->after, sum),
                        fused(walker.colour, (real)transform->colour_kept, (real)transform->colour_added)};
  return moved;
}

INLINE Walker random_walker(bits* dice) {
  Walker walker;
  walker.point.re = roll_signed(dice);
  walker.point.im = roll_signed(dice);
  walker.colour = roll(dice);
  return walker;
}

INLINE Walker either_walker(mask first, Walker a, Walker b) {
  const Walker walker = {{first ? a.point.re : b.point.re, first ? a.point.im : b.point.im},
                         first ? a.colour : b.colour};
  return walker;
}

// `key` is the step's random number.
INLINE bits dice_for(uint key, bits seat) { return seat * 0x632be5abu + key; }
INLINE uint choice_for(uint key, uint chooser) { return scrambled(key + chooser) % kChoices; }
// An odd multiple, so that it is a permutation, and one without bank conflicts.
INLINE uint next_seat(uint key, uint seat) { return (seat * (key >> 8 | 1) + (key >> 24)) % kFlock; }

INLINE Walker first_walker(Stream stream, bits seat) {
  bits dice = dice_for(drawn(stream, ~0u), seat);
  return random_walker(&dice);
}

// Moves a walker by one transform, and returns where it is seen. One that flies off starts again.
INLINE Hit step_walker(Walker* walker, uint chosen, bits dice, Game game, GLOBAL const Transform* transforms,
                       GLOBAL const Term* terms) {
  Walker seen = *walker;
  mask is_shown = (mask)0;
  // A loop, so that the variations are compiled once.
  for (uint is_final = 0; is_final <= game.has_final; ++is_final) {
    GLOBAL const Transform* transform = transforms + (is_final ? game.transforms : chosen);
    const Walker moved = transformed(seen, transform, terms, &dice);
    mask is_visible = CONSTANT(0.0) < (real)transform->visibility;
    if (transform->visibility < 1) is_visible = roll(&dice) < (real)transform->visibility;
    if (is_final) {
      seen = either_walker(is_visible, moved, seen);
      continue;
    }
    const mask is_near = squared_norm(moved.point) < CONSTANT(1e20);
    *walker = seen = moved;
    if (any_of(!is_near)) {
      bits spare = ~dice;  // so that one lane's restart changes no other's rolls
      walker->point = either_walker(is_near, moved, random_walker(&spare)).point;
    }
    is_shown = is_near && is_visible;
  }
  Hit hit = hit_at(game.film, seen.point, seen.colour);
  hit.bin = is_shown ? hit.bin : (bits)NO_BIN;
  return hit;
}

#define GAME_PARAMETERS                                                            \
  GLOBAL ulong *bins, GLOBAL uint *carries, GLOBAL const ulong *shades, Game game, \
      GLOBAL const uchar *choices, GLOBAL const Transform *transforms, GLOBAL const Term *terms

#ifndef ON_VECTORS

// One point's whole walk, following it from seat to seat. With xaos it chooses for itself, from a table for
// each transform that may have come before.
INLINE void walk_alone(uint flock, uint seat, GAME_PARAMETERS) {
  const Stream stream = stream_of(game.seed_low, game.seed_high, flock);
  Walker walker = first_walker(stream, seat);
  uint table = 0;
  for (uint step = 0; step < game.steps; ++step) {
    const uint key = drawn(stream, step);
    const uint chosen =
        choices[table * kChoices + choice_for(key, game.has_xaos ? seat : seat / kSeatsInRow)];
    const Hit hit = step_walker(&walker, chosen, dice_for(key, seat), game, transforms, terms);
    if (step >= kSettlingSteps && hit.bin != NO_BIN) add_hit(bins, carries, hit.bin, shades[hit.shade]);
    seat = next_seat(key, seat);
    if (game.has_xaos) table = chosen + 1;
  }
}

#endif
