// Keys move as bits, and are compared as unsigned integers, so that no device's handling of denormals or NaNs
// matters. The includer provides INLINE, Bits (unsigned, as wide as a key), IS_FLOAT and IS_SIGNED.

#define DIGITS 256

// An unsigned key that sorts in numpy's order: -0 equals +0, and every NaN comes last.
INLINE Bits ordered(Bits key) {
  const Bits sign = (Bits)1 << (8 * sizeof(Bits) - 1);
  if (!IS_FLOAT) return IS_SIGNED ? key ^ sign : key;
  const Bits infinity = sign - ((Bits)1 << (sizeof(Bits) == 4 ? 23 : 52));
  const Bits magnitude = key & ~sign;
  const Bits negative = (Bits)0 - (key >> (8 * sizeof(Bits) - 1));
  return magnitude > infinity ? ~(Bits)0 : sign + ((magnitude ^ negative) - negative);
}

INLINE uint digit_of(Bits key, uint shift) { return (uint)(ordered(key) >> shift) % DIGITS; }
