// Complex elementary functions, with the special cases of the array API standard (after C99's Annex G).
//
// Included once for each precision, so it has no guard. The includer defines REAL, COMPLEX, REAL_IS_DOUBLE,
// and Z(name), which adds the type's suffix. The inverse functions follow Kahan, "Branch Cuts for Complex
// Elementary Functions".
#if REAL_IS_DOUBLE
#define Z_MIN DBL_MIN
#define Z_MAX DBL_MAX
#define Z_EPSILON DBL_EPSILON
#define Z_EXP_LIMIT 709.0
#define Z_CONSTANT(name) M_##name
#else
#define Z_MIN FLT_MIN
#define Z_MAX FLT_MAX
#define Z_EPSILON FLT_EPSILON
#define Z_EXP_LIMIT 88.0f
#define Z_CONSTANT(name) M_##name##_F
#endif
#define Z_NAN ((REAL)NAN)
#define Z_INFINITY ((REAL)INFINITY)

INLINE COMPLEX Z(from_parts)(REAL x, REAL y) { return (COMPLEX)(x, y); }
INLINE COMPLEX Z(times_i)(COMPLEX z) { return Z(from_parts)(-z.y, z.x); }
INLINE COMPLEX Z(over_i)(COMPLEX z) { return Z(from_parts)(z.y, -z.x); }
INLINE REAL Z(larger_part)(COMPLEX z) { return fmax(fabs(z.x), fabs(z.y)); }

// A power of four that keeps |z| clear of overflow and of the subnormals.
INLINE REAL Z(safe_scale)(COMPLEX z) {
  const REAL larger = Z(larger_part)(z);
  if (larger > Z_MAX / 4) return 0.25f;
  return larger < 4 * Z_MIN ? 4 / (Z_EPSILON * Z_EPSILON) : 1;
}

INLINE COMPLEX Z(multiply)(COMPLEX a, COMPLEX b) {
  return Z(from_parts)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method, rounded as in NumPy.
INLINE COMPLEX Z(divide)(COMPLEX a, COMPLEX b) {
  if (fabs(b.x) >= fabs(b.y)) {
    if (b.x == 0) return Z(from_parts)(a.x / fabs(b.x), a.y / fabs(b.x));
    const REAL ratio = b.y / b.x, scale = 1 / (b.x + b.y * ratio);
    return Z(from_parts)((a.x + a.y * ratio) * scale, (a.y - a.x * ratio) * scale);
  }
  const REAL ratio = b.x / b.y, scale = 1 / (b.y + b.x * ratio);
  return Z(from_parts)((a.x * ratio + a.y) * scale, (a.y * ratio - a.x) * scale);
}

static COMPLEX Z(sign)(COMPLEX z) {
  if (isnan(z.x) || isnan(z.y) || (isinf(z.x) && isinf(z.y))) return Z(from_parts)(Z_NAN, Z_NAN);
  if (z.x == 0 && z.y == 0) return Z(from_parts)(0, 0);
  if (isinf(z.x)) return Z(from_parts)(copysign((REAL)1, z.x), 0 * z.y);
  if (isinf(z.y)) return Z(from_parts)(0 * z.x, copysign((REAL)1, z.y));
  const COMPLEX w = z * Z(safe_scale)(z);
  return w / hypot(w.x, w.y);
}

static COMPLEX Z(sqrt)(COMPLEX z) {
  if (isinf(z.y)) return Z(from_parts)(Z_INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return Z(from_parts)(0, z.y);
  const REAL scale = Z(safe_scale)(z), x = fabs(z.x) * scale;
  const REAL larger = sqrt((x + hypot(x, z.y * scale)) / 2) / sqrt(scale);
  const REAL smaller = fabs(z.y) / (2 * larger);
  if (z.x >= 0) return Z(from_parts)(larger, copysign(smaller, z.y));
  return Z(from_parts)(smaller, copysign(larger, z.y));
}

// factor * e^x * cis(y). A part can be finite where e^x is not, so e^x is applied in up to three steps.
static COMPLEX Z(scaled_exp)(REAL factor, REAL x, REAL y) {
  COMPLEX w = Z(from_parts)(cos(y), sin(y));
  for (int i = 0; i < 2 && x > Z_EXP_LIMIT; ++i) {
    w = w * (factor * exp(Z_EXP_LIMIT));
    x -= Z_EXP_LIMIT;
    factor = 1;
  }
  return w * (factor * exp(x));
}

static COMPLEX Z(exp)(COMPLEX z) {
  if (z.y == 0) return Z(from_parts)(exp(z.x), z.y);
  if (isinf(z.x) && !isfinite(z.y))
    return z.x > 0 ? Z(from_parts)(z.x, Z_NAN) : Z(from_parts)(0, copysign((REAL)0, z.y));
  return Z(scaled_exp)(1, z.x, z.y);
}

static COMPLEX Z(expm1)(COMPLEX z) {
  if (z.y == 0) return Z(from_parts)(z.x == 0 ? 0 : expm1(z.x), z.y);
  const COMPLEX w = Z(exp)(z);
  if (!(fabs(z.x) < 1)) return Z(from_parts)(w.x - 1, w.y);
  const REAL sine = sin(z.y / 2);
  return Z(from_parts)(fma(expm1(z.x), cos(z.y), -2 * sine * sine), w.y);
}

static REAL Z(log_modulus)(COMPLEX z) {
  const COMPLEX w = fabs(z.x) > fabs(z.y) ? z : Z(times_i)(z);
  const REAL xx = w.x * w.x, yy = w.y * w.y;
  // Near the unit circle |z|^2 - 1 cancels. Here xx - 1 is exact, and fma recovers the squares' rounding.
  if (xx >= 0.5f && xx <= 2) return log1p((xx - 1 + yy) + (fma(w.x, w.x, -xx) + fma(w.y, w.y, -yy))) / 2;
  const REAL scale = Z(safe_scale)(z);
  return log(hypot(z.x * scale, z.y * scale)) - log(scale);
}

static COMPLEX Z(log)(COMPLEX z) { return Z(from_parts)(Z(log_modulus)(z), atan2(z.y, z.x)); }
INLINE COMPLEX Z(log2)(COMPLEX z) { return Z(log)(z) * Z_CONSTANT(LOG2E); }
INLINE COMPLEX Z(log10)(COMPLEX z) { return Z(log)(z) * Z_CONSTANT(LOG10E); }

static COMPLEX Z(log1p)(COMPLEX z) {
  if (!(fabs(z.x) < 0.5f && fabs(z.y) < 0.5f)) return Z(log)(Z(from_parts)(1 + z.x, z.y));
  return Z(from_parts)(log1p(fma(z.y, z.y, fma(z.x, z.x, 2 * z.x))) / 2, atan2(z.y, 1 + z.x));
}

// For n > 0. It never multiplies by 1 + 0i, which would turn an infinite part into a NaN.
static COMPLEX Z(whole_power)(COMPLEX z, int n) {
  for (; n % 2 == 0; n /= 2) z = Z(multiply)(z, z);
  COMPLEX product = z;
  for (n /= 2; n != 0; n /= 2) {
    z = Z(multiply)(z, z);
    if (n % 2 != 0) product = Z(multiply)(product, z);
  }
  return product;
}

static COMPLEX Z(pow)(COMPLEX a, COMPLEX b) {
  if (b.x == 0 && b.y == 0) return Z(from_parts)(1, 0);
  if (a.x == 0 && a.y == 0 && b.x > 0) return Z(from_parts)(0, 0);
  if (b.y != 0 || fabs(b.x) > 100 || b.x != trunc(b.x)) return Z(exp)(Z(multiply)(b, Z(log)(a)));
  const int n = (int)fabs(b.x);
  const COMPLEX power = Z(whole_power)(a, n), one = Z(from_parts)(1, 0);
  if (b.x > 0) return power;
  // Inverting last is the more accurate, unless the power is out of range.
  const REAL size = fabs(power.x) + fabs(power.y);
  if (size >= Z_MIN && size <= Z_MAX) return Z(divide)(one, power);
  return Z(whole_power)(Z(divide)(one, a), n);
}

static COMPLEX Z(sinh)(COMPLEX z) {
  if (z.y == 0) return Z(from_parts)(sinh(z.x), z.y);
  if (!isfinite(z.y)) return Z(from_parts)(z.x == 0 || isinf(z.x) ? z.x : Z_NAN, Z_NAN);
  if (fabs(z.x) < Z_EXP_LIMIT) return Z(from_parts)(sinh(z.x) * cos(z.y), cosh(z.x) * sin(z.y));
  const COMPLEX w = Z(scaled_exp)(0.5f, fabs(z.x), z.y);
  return Z(from_parts)(z.x < 0 ? -w.x : w.x, w.y);
}

static COMPLEX Z(cosh)(COMPLEX z) {
  if (z.y == 0) return Z(from_parts)(cosh(z.x), copysign((REAL)1, z.x) * z.y);
  if (!isfinite(z.y)) return Z(from_parts)(isinf(z.x) ? Z_INFINITY : Z_NAN, z.x == 0 ? 0 : Z_NAN);
  if (fabs(z.x) < Z_EXP_LIMIT) return Z(from_parts)(cosh(z.x) * cos(z.y), sinh(z.x) * sin(z.y));
  return Z(scaled_exp)(0.5f, fabs(z.x), z.x < 0 ? -z.y : z.y);
}

static COMPLEX Z(tanh)(COMPLEX z) {
  if (z.y == 0) return Z(from_parts)(tanh(z.x), z.y);
  if (isinf(z.x)) return Z(from_parts)(copysign((REAL)1, z.x), copysign((REAL)0, z.y));
  if (!isfinite(z.y)) return Z(from_parts)(z.x == 0 ? z.x : Z_NAN, Z_NAN);
  const REAL sine = sin(z.y), cosine = cos(z.y);
  // The real part has rounded to 1 long before sinh(x)^2 overflows.
  if (fabs(z.x) > 20) return Z(from_parts)(copysign((REAL)1, z.x), 4 * sine * cosine * exp(-2 * fabs(z.x)));
  const REAL s = sinh(z.x);
  return Z(from_parts)(s * sqrt(fma(s, s, (REAL)1)), sine * cosine) / fma(s, s, cosine * cosine);
}

INLINE COMPLEX Z(sin)(COMPLEX z) { return Z(over_i)(Z(sinh)(Z(times_i)(z))); }
INLINE COMPLEX Z(cos)(COMPLEX z) { return Z(cosh)(Z(times_i)(z)); }
INLINE COMPLEX Z(tan)(COMPLEX z) { return Z(over_i)(Z(tanh)(Z(times_i)(z))); }

// Whether z is infinite, or so large that 1 vanishes beside z^2.
INLINE bool Z(is_far)(COMPLEX z) { return Z(larger_part)(z) > 1 / Z_EPSILON; }

static COMPLEX Z(asin)(COMPLEX z) {
  if (z.x == 0) return Z(from_parts)(z.x, asinh(z.y));
  if (fabs(z.x) < Z_EPSILON && fabs(z.y) < Z_EPSILON) return z;
  if (Z(is_far)(z))
    return Z(from_parts)(atan2(z.x, fabs(z.y)), copysign(Z(log_modulus)(z) + Z_CONSTANT(LN2), z.y));
  const COMPLEX m = Z(sqrt)(Z(from_parts)(1 - z.x, -z.y)), p = Z(sqrt)(Z(from_parts)(1 + z.x, z.y));
  return Z(from_parts)(atan2(z.x, m.x * p.x - m.y * p.y), asinh(m.x * p.y - m.y * p.x));
}

static COMPLEX Z(acos)(COMPLEX z) {
  if (z.x == 0) return Z(from_parts)(Z_CONSTANT(PI_2), -asinh(z.y));
  if (fabs(z.x) < Z_EPSILON && fabs(z.y) < Z_EPSILON) return Z(from_parts)(Z_CONSTANT(PI_2) - z.x, -z.y);
  if (Z(is_far)(z))
    return Z(from_parts)(atan2(fabs(z.y), z.x), -copysign(Z(log_modulus)(z) + Z_CONSTANT(LN2), z.y));
  const COMPLEX m = Z(sqrt)(Z(from_parts)(1 - z.x, -z.y)), p = Z(sqrt)(Z(from_parts)(1 + z.x, z.y));
  return Z(from_parts)(2 * atan2(m.x, p.x), -asinh(m.x * p.y - m.y * p.x));
}

static COMPLEX Z(atanh)(COMPLEX z) {
  const REAL x = fabs(z.x), y = fabs(z.y);
  COMPLEX w;
  if (isinf(x) || isinf(y)) {
    w = Z(from_parts)(0, isnan(y) ? y : Z_CONSTANT(PI_2));
  } else if (isnan(x) || isnan(y)) {
    w = Z(from_parts)(x == 0 ? 0 : Z_NAN, Z_NAN);
  } else if (Z(is_far)(z)) {
    const REAL half_modulus = hypot(x / 2, y / 2);
    w = Z(from_parts)(x / half_modulus / half_modulus / 4, Z_CONSTANT(PI_2));
  } else {
    // Beside the branch point y^2 may underflow.
    w.x = x == 1 && y < Z_EPSILON ? (Z_CONSTANT(LN2) - log(y)) / 2
                                  : log1p(4 * x / fma(1 - x, 1 - x, y * y)) / 4;
    w.y = atan2(2 * y, fma(1 - x, 1 + x, -y * y)) / 2;
  }
  return copysign(w, z);
}

INLINE COMPLEX Z(atan)(COMPLEX z) { return Z(over_i)(Z(atanh)(Z(times_i)(z))); }
INLINE COMPLEX Z(asinh)(COMPLEX z) { return Z(over_i)(Z(asin)(Z(times_i)(z))); }

INLINE COMPLEX Z(acosh)(COMPLEX z) {
  const COMPLEX w = Z(acos)(z);
  return Z(from_parts)(fabs(w.y), copysign(w.x, z.y));
}

#undef Z_MIN
#undef Z_MAX
#undef Z_CONSTANT
#undef Z_EXP_LIMIT
#undef Z_EPSILON
#undef Z_NAN
#undef Z_INFINITY
