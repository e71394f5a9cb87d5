// Random numbers that depend only on where in the game they are drawn, so that any device, and any way of
// dividing the work, draws the same. It follows fractal/elementary.h, in f32.

// MurmurHash3's finaliser.
#define SCRAMBLE(x) x = (x ^ x >> 16) * 0x85ebca6bu, x = (x ^ x >> 13) * 0xc2b2ae35u, x ^= x >> 16

INLINE uint scrambled(uint x) {
  SCRAMBLE(x);
  return x;
}

// 64 bits, so that no two of a picture's million flocks share a run of numbers.
typedef struct {
  uint inner;
  uint outer;
} Stream;

INLINE Stream stream_of(uint seed_low, uint seed_high, uint index) {
  const Stream stream = {scrambled(scrambled(seed_low) + index),
                         scrambled(scrambled(seed_high ^ ~index) + seed_low)};
  return stream;
}

INLINE uint drawn(Stream stream, uint turn) {
  return scrambled(scrambled(stream.inner + turn) ^ stream.outer);
}

// From 0 up to 1.
INLINE real roll(bits* dice) {
  bits x = *dice += 0x9e3779b9u;
  SCRAMBLE(x);
  return from_bits(x >> 9 | to_bits(CONSTANT(1.0))) - CONSTANT(1.0);
}

// From -1 up to 1.
INLINE real roll_signed(bits* dice) { return fused(roll(dice), CONSTANT(2.0), CONSTANT(-1.0)); }

#undef SCRAMBLE
