// Keys move as bits, and are compared as unsigned integers, so that no device's handling of denormals or NaNs
// matters. The includer provides INLINE, Bits (unsigned, as wide as a key), IS_FLOAT, IS_SIGNED and
// DESCENDING.

#define DIGITS 256

INLINE Bits sign_bit() { return (Bits)1 << (8 * sizeof(Bits) - 1); }

// The bits to flip in an integer key, to make it an unsigned one that ascends.
INLINE Bits flipped_bits() { return (IS_SIGNED ? sign_bit() : 0) ^ (DESCENDING ? ~(Bits)0 : 0); }

// An unsigned key that ascends in the order wanted. -0 equals +0, and NaNs come last in either direction.
INLINE Bits ordered(Bits key) {
  if (!IS_FLOAT) return key ^ flipped_bits();
  const Bits infinity = sign_bit() - ((Bits)1 << (sizeof(Bits) == 8 ? 52 : sizeof(Bits) == 4 ? 23 : 10));
  const Bits magnitude = key & ~sign_bit();
  const Bits negate = (Bits)0 - ((key >> (8 * sizeof(Bits) - 1)) ^ (DESCENDING ? 1 : 0));
  return magnitude > infinity ? ~(Bits)0 : sign_bit() + ((magnitude ^ negate) - negate);
}

// A key whose ordered bits are all set, for padding.
INLINE Bits last_key() { return IS_FLOAT ? ~(Bits)0 : ~flipped_bits(); }

INLINE uint digit_of(Bits key, uint shift) { return (uint)(ordered(key) >> shift) % DIGITS; }
