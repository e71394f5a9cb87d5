// Discrete Fourier transforms of 2, 3, 4, 5, 7 and 8 points, in registers, with the exponent's sign positive.
// The includer provides Lanes, which is T or a vector of T, with splat and fused.

typedef struct {
  Lanes re;
  Lanes im;
} Value;

INLINE Value value_of(Lanes re, Lanes im) {
  Value value;
  value.re = re;
  value.im = im;
  return value;
}

INLINE Value plus(Value a, Value b) { return value_of(a.re + b.re, a.im + b.im); }
INLINE Value minus(Value a, Value b) { return value_of(a.re - b.re, a.im - b.im); }
INLINE Value plus_i_times(Value a, Value b) { return value_of(a.re - b.im, a.im + b.re); }
INLINE Value minus_i_times(Value a, Value b) { return value_of(a.re + b.im, a.im - b.re); }

INLINE Value plus_scaled(Value a, Value b, T scale) {
  return value_of(fused(b.re, splat(scale), a.re), fused(b.im, splat(scale), a.im));
}

INLINE Value turned(Value a, Pair by) {
  return value_of(fused(a.re, splat(by.re), a.im * splat(-by.im)),
                  fused(a.re, splat(by.im), a.im * splat(by.re)));
}

// The root of unity exp(2 pi i k / radix), for an odd radix and k from 1 to radix / 2.
INLINE Pair odd_root(const uint radix, const uint k) {
  if (radix == 3) return pair_of((T)-0.5, (T)0.86602540378443864676);
  if (radix == 5 && k == 1) return pair_of((T)0.30901699437494742410, (T)0.95105651629515357212);
  if (radix == 5) return pair_of((T)-0.80901699437494742410, (T)0.58778525229247312917);
  if (k == 1) return pair_of((T)0.62348980185873353053, (T)0.78183148246802980871);
  if (k == 2) return pair_of((T)-0.22252093395631440429, (T)0.97492791218182360702);
  return pair_of((T)-0.90096886790241912624, (T)0.43388373911755812048);
}

// Points k and radix - k share their cosines, and have opposite sines.
INLINE void odd_butterfly(Value* v, const uint radix) {
  const Value first = v[0];
  Value sums[3];
  Value differences[3];
  FOR_EACH (k, radix / 2) {
    sums[k] = plus(v[k + 1], v[radix - 1 - k]);
    differences[k] = minus(v[k + 1], v[radix - 1 - k]);
    v[0] = plus(v[0], sums[k]);
  }
  FOR_EACH (j, radix / 2) {
    Value cosines = first;
    Value sines = value_of(splat(0), splat(0));
    FOR_EACH (k, radix / 2) {
      const uint turn = (j + 1) * (k + 1) % radix;
      const Pair root = odd_root(radix, 2 * turn < radix ? turn : radix - turn);
      cosines = plus_scaled(cosines, sums[k], root.re);
      sines = plus_scaled(sines, differences[k], 2 * turn < radix ? root.im : -root.im);
    }
    v[j + 1] = plus_i_times(cosines, sines);
    v[radix - 1 - j] = minus_i_times(cosines, sines);
  }
}

INLINE void four_points(Value* to, Value a, Value b, Value c, Value d) {
  to[0] = plus(plus(a, c), plus(b, d));
  to[1] = plus_i_times(minus(a, c), minus(b, d));
  to[2] = minus(plus(a, c), plus(b, d));
  to[3] = minus_i_times(minus(a, c), minus(b, d));
}

INLINE void eight_points(Value* v) {
  const T root_half = (T)0.70710678118654752440;
  Value even[4];
  Value odd[4];
  four_points(even, v[0], v[2], v[4], v[6]);
  four_points(odd, v[1], v[3], v[5], v[7]);
  v[0] = plus(even[0], odd[0]);
  v[4] = minus(even[0], odd[0]);
  v[1] = plus_scaled(even[1], plus_i_times(odd[1], odd[1]), root_half);
  v[5] = plus_scaled(even[1], plus_i_times(odd[1], odd[1]), -root_half);
  v[2] = plus_i_times(even[2], odd[2]);
  v[6] = minus_i_times(even[2], odd[2]);
  v[3] = plus_scaled(even[3], minus_i_times(odd[3], odd[3]), -root_half);
  v[7] = plus_scaled(even[3], minus_i_times(odd[3], odd[3]), root_half);
}

INLINE void butterfly(Value* v, const uint radix) {
  if (radix == 8) {
    eight_points(v);
  } else if (radix == 4) {
    four_points(v, v[0], v[1], v[2], v[3]);
  } else if (radix == 2) {
    const Value first = v[0];
    v[0] = plus(first, v[1]);
    v[1] = minus(first, v[1]);
  } else {
    odd_butterfly(v, radix);
  }
}
