// The histogram that flames and attractors are drawn into. It holds whole numbers, so the order in which
// points arrive changes nothing.
//
// A bin is one 64-bit word of four 16-bit fields: the sums of red, green and blue, each from 0 to 255, and
// the hits. So a point costs one atomic addition, and a 1920x1080 picture fits a large GPU's cache. Whoever
// sees a field overflow counts that in `carries`, which has four words for each bin and is seldom touched.
#include "dice.h"

enum {
  kFlock = 256,    // points that move together: the unit of work
  kShades = 1024,  // in the palette, each as what it adds to a bin
};

#define NO_BIN 0xffffffffu

// Where points land: column = to_column . (x, y, 1), and the row likewise.
typedef struct {
  float to_column[3];
  float to_row[3];
  uint columns;
  uint rows;
} Film;

typedef struct {
  bits bin;
  bits shade;
} Hit;

// Of a number from 0 to 2^22.
INLINE bits whole_part(real x) { return to_bits(floor(x) + rounder()) - to_bits(rounder()); }

INLINE Hit hit_at(Film film, Complex point, real colour) {
  const real column = fused(point.re, (real)film.to_column[0],
                            fused(point.im, (real)film.to_column[1], (real)film.to_column[2]));
  const real row =
      fused(point.re, (real)film.to_row[0], fused(point.im, (real)film.to_row[1], (real)film.to_row[2]));
  const mask is_inside =
      column >= 0.0f && column < (float)film.columns && row >= 0.0f && row < (float)film.rows;
  const Hit hit = {is_inside ? whole_part(row) * film.columns + whole_part(column) : (bits)NO_BIN,
                   whole_part(clamped(colour * (float)kShades, CONSTANT(0.0), (real)(float)(kShades - 1))) &
                       (uint)(kShades - 1)};
  return hit;
}

// The includer provides `add_to_word`, an atomic addition that returns the old value, and `count_one`.
INLINE void add_hit(GLOBAL ulong* bins, GLOBAL uint* carries, uint bin, ulong added) {
  const ulong before = add_to_word(bins + bin, added);
  const ulong after = before + added;
  // The top bit of each field that overflowed.
  const ulong overflows = ((before & added) | ((before | added) & ~after)) & 0x8000800080008000UL;
  if (overflows == 0) return;
  for (uint field = 0; field < 4; ++field) {
    if (overflows >> (16 * field + 15) & 1) count_one(carries + 4 * (ulong)bin + field);
  }
}

// A field's whole sum. Each of its overflows also added 1 to the field above.
INLINE ulong total_of(GLOBAL const ulong* bins, GLOBAL const uint* carries, ulong bin, uint field) {
  const ulong from_below = field == 0 ? 0 : carries[4 * bin + field - 1];
  return ((ulong)carries[4 * bin + field] << 16) + (bins[bin] >> 16 * field & 0xffff) - from_below;
}
