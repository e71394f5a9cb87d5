// Keys move as bits, and are compared as unsigned integers, so that no device's handling of denormals or NaNs
// matters. The includer provides INLINE, Bits (unsigned, as wide as a key), Word (the same, but at least 32
// bits), IS_FLOAT, IS_SIGNED and DESCENDING.

#define DIGITS 256

INLINE Bits sign_bit() { return (Bits)1 << (8 * sizeof(Bits) - 1); }

// The bits to flip in an integer key, to make it an unsigned one that ascends.
INLINE Bits flipped_bits() { return (IS_SIGNED ? sign_bit() : 0) ^ (DESCENDING ? ~(Bits)0 : 0); }

// A float is worked on at the top of a word, since GPUs have no narrower arithmetic.
INLINE uint bits_below_key() { return IS_FLOAT ? 8 * (sizeof(Word) - sizeof(Bits)) : 0; }

// An unsigned key that ascends in the order wanted. -0 equals +0, and NaNs come last in either direction.
INLINE Word ordered(Bits key) {
  if (!IS_FLOAT) return key ^ flipped_bits();
  const uint top = 8 * sizeof(Word) - 1;
  const Word sign = (Word)1 << top;
  const Word infinity = sign - (sign >> (sizeof(Bits) == 8 ? 11 : sizeof(Bits) == 4 ? 8 : 5));
  const Word bits = (Word)key << bits_below_key() ^ (DESCENDING ? sign : 0);
  const Word negate = 0 - (bits >> top);
  return (bits & ~sign) > infinity ? ~(Word)0 : (bits ^ (negate | sign)) - negate;
}

// A key whose ordered bits are all set, for padding.
INLINE Bits last_key() { return IS_FLOAT ? ~(Bits)0 : ~flipped_bits(); }

INLINE uint digit_of(Bits key, uint shift) {
  return (uint)(ordered(key) >> (bits_below_key() + shift)) % DIGITS;
}
