// Every elementwise operation. A name's rows are adjacent, and each covers some kinds of type. The first
// that fits is used.
//
//   OPERATION(name, operands, kinds, result, body)
//     The body is compiled as both C++ and OpenCL C. `a` and `b` have the type T, which is at least 32 bits
//     wide; U is T unsigned, and BITS its width. Z(f) is a function of complex.hpp and complex.h.
//   BUILT_IN(name, operands, function)
//     A function of reals that both languages have. OpenCL on a CPU calls it on vectors.
//   VECTORIZED(name, function, least, greatest)
//     A BUILT_IN of one operand, and Highway's function for it, which is used within that range.
//
// Integers become f64 for a name with no row of theirs. Narrower types are rounded or wrapped afterwards.
// clang-format off

// Signed overflow is undefined in both languages, so integers compute unsigned.
OPERATION(add, 2, kIntegers, same, return (U)a + (U)b;)
OPERATION(add, 2, kReal | kComplex, same, return a + b;)
OPERATION(subtract, 2, kIntegers, same, return (U)a - (U)b;)
OPERATION(subtract, 2, kReal | kComplex, same, return a - b;)
OPERATION(multiply, 2, kIntegers, same, return (U)a * (U)b;)
OPERATION(multiply, 2, kReal, same, return a * b;)
OPERATION(multiply, 2, kComplex, same, return Z(multiply)(a, b);)
OPERATION(divide, 2, kReal, same, return a / b;)
OPERATION(divide, 2, kComplex, same, return Z(divide)(a, b);)
OPERATION(negative, 1, kIntegers, same, return 0 - (U)a;)
OPERATION(negative, 1, kReal | kComplex, same, return -a;)
OPERATION(positive, 1, kNumbers, same, return a;)
OPERATION(square, 1, kIntegers, same, return (U)a * (U)a;)
OPERATION(square, 1, kReal, same, return a * a;)
OPERATION(square, 1, kComplex, same, return Z(multiply)(a, a);)
OPERATION(reciprocal, 1, kReal, same, return 1 / a;)
OPERATION(reciprocal, 1, kComplex, same, return Z(divide)(COMPLEX_OF(1, 0), a);)

OPERATION(equal, 2, kOrdered, boolean, return a == b;)
OPERATION(equal, 2, kComplex, boolean, return RE(a) == RE(b) && IM(a) == IM(b);)
OPERATION(not_equal, 2, kOrdered, boolean, return a != b;)
OPERATION(not_equal, 2, kComplex, boolean, return RE(a) != RE(b) || IM(a) != IM(b);)
OPERATION(less, 2, kOrdered, boolean, return a < b;)
OPERATION(less_equal, 2, kOrdered, boolean, return a <= b;)
OPERATION(greater, 2, kOrdered, boolean, return a > b;)
OPERATION(greater_equal, 2, kOrdered, boolean, return a >= b;)
// Ordering the zeros makes these commute, so that a reduction's order cannot show.
OPERATION(minimum, 2, kBoolean | kIntegers, same, return a < b ? a : b;)
OPERATION(minimum, 2, kReal, same, return (a < b) | (a != a) | ((a == b) & (copysign((T)1, a) < 0)) ? a : b;)
OPERATION(maximum, 2, kBoolean | kIntegers, same, return a > b ? a : b;)
OPERATION(maximum, 2, kReal, same, return (a > b) | (a != a) | ((a == b) & (copysign((T)1, a) > 0)) ? a : b;)

// A name with only a row for booleans takes any type, as true where it is not zero.
OPERATION(logical_and, 2, kBoolean, same, return a & b;)
OPERATION(logical_or, 2, kBoolean, same, return a | b;)
OPERATION(logical_xor, 2, kBoolean, same, return a ^ b;)
OPERATION(logical_not, 1, kBoolean, same, return a ^ 1;)
OPERATION(bitwise_and, 2, kBoolean | kIntegers, same, return a & b;)
OPERATION(bitwise_or, 2, kBoolean | kIntegers, same, return a | b;)
OPERATION(bitwise_xor, 2, kBoolean | kIntegers, same, return a ^ b;)
OPERATION(bitwise_invert, 1, kBoolean, same, return a ^ 1;)
OPERATION(bitwise_invert, 1, kIntegers, same, return ~a;)
OPERATION(bitwise_left_shift, 2, kIntegers, same, return (U)b < BITS ? (U)a << b : 0;)
OPERATION(bitwise_right_shift, 2, kSigned, same, return a >> ((U)b < BITS ? b : BITS - 1);)
OPERATION(bitwise_right_shift, 2, kUnsigned, same, return b < BITS ? a >> b : 0;)

// Dividing by 0, or the least integer by -1, would trap on a CPU.
OPERATION(floor_divide, 2, kUnsigned, same, return b == 0 ? 0 : a / b;)
OPERATION(floor_divide, 2, kSigned, same,
          if (b == 0 || b == -1) return (U)a * (U)b;
          return a / b - (a % b != 0 && (a < 0) != (b < 0));)
OPERATION(floor_divide, 2, kReal, same,
          if (!isfinite(a) || !isfinite(b) || b == 0) return a / b;
          const T rest = fmod(a, b);
          const T whole = rint((a - rest) / b) - (T)(rest != 0 && (rest < 0) != (b < 0));
          return whole == 0 ? copysign((T)0, a / b) : whole;)
OPERATION(remainder, 2, kUnsigned, same, return b == 0 ? 0 : a % b;)
OPERATION(remainder, 2, kSigned, same,
          const T rest = b == 0 || b == -1 ? 0 : a % b;
          return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;)
OPERATION(remainder, 2, kReal, same,
          const T rest = fmod(a, b);
          return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;)
// A negative power of an integer is truncated.
OPERATION(pow, 2, kIntegers, same,
          if (b != 0 && b < 1 && (U)a + 1 > 2) return 0;
          U power = 1;
          for (U base = a, bits = b; bits != 0; bits >>= 1, base *= base) power *= bits & 1 ? base : 1;
          return power;)
OPERATION(pow, 2, kReal, same, return b == 2 ? a * a : pow(a, b);)
OPERATION(pow, 2, kComplex, same, return Z(pow)(a, b);)

OPERATION(abs, 1, kBoolean | kUnsigned, same, return a;)
OPERATION(abs, 1, kSigned, same, return a < 0 ? 0 - (U)a : (U)a;)
OPERATION(abs, 1, kReal, same, return fabs(a);)
OPERATION(abs, 1, kComplex, part, return hypot(RE(a), IM(a));)
OPERATION(sign, 1, kUnsigned, same, return a != 0;)
OPERATION(sign, 1, kSigned, same, return (a > 0) - (a < 0);)
OPERATION(sign, 1, kReal, same, return a > 0 ? (T)1 : a < 0 ? (T)-1 : fabs(a);)
OPERATION(sign, 1, kComplex, same, return Z(sign)(a);)
OPERATION(signbit, 1, kReal, boolean, return copysign((T)1, a) < 0;)
OPERATION(copysign, 2, kReal, same, return copysign(a, b);)
OPERATION(ceil, 1, kBoolean | kIntegers, same, return a;)
BUILT_IN(ceil, 1, ceil)
OPERATION(floor, 1, kBoolean | kIntegers, same, return a;)
BUILT_IN(floor, 1, floor)
OPERATION(trunc, 1, kBoolean | kIntegers, same, return a;)
BUILT_IN(trunc, 1, trunc)
OPERATION(round, 1, kBoolean | kIntegers, same, return a;)
BUILT_IN(round, 1, rint)
OPERATION(round, 1, kComplex, same, return COMPLEX_OF(rint(RE(a)), rint(IM(a)));)
OPERATION(isnan, 1, kBoolean | kIntegers, boolean, return 0;)
OPERATION(isnan, 1, kReal, boolean, return a != a;)
OPERATION(isnan, 1, kComplex, boolean, return isnan(RE(a)) || isnan(IM(a));)
OPERATION(isinf, 1, kBoolean | kIntegers, boolean, return 0;)
OPERATION(isinf, 1, kReal, boolean, return fabs(a) == INFINITY;)
OPERATION(isinf, 1, kComplex, boolean, return isinf(RE(a)) || isinf(IM(a));)
OPERATION(isfinite, 1, kBoolean | kIntegers, boolean, return 1;)
OPERATION(isfinite, 1, kReal, boolean, return fabs(a) < INFINITY;)
OPERATION(isfinite, 1, kComplex, boolean, return isfinite(RE(a)) && isfinite(IM(a));)
// The next f16. The next f32 lies in the binade of the step, and has the sign that a zero should get.
OPERATION(nextafter, 2, kHalf, same,
          if (!(a < b || a > b)) return a == b ? b : a + b;
          if (isinf(a)) return copysign((T)65504, a);
          const T next = nextafter(a, b);
          const T step = fmax(ldexp((T)1, ilogb(fabs(next) + (T)0x1p-60F) - 10), (T)0x1p-24F);
          return copysign(b > a ? a + step : a - step, a == 0 ? b : a);)
OPERATION(nextafter, 2, kReal, same, return a == b ? b : nextafter(a, b);)

OPERATION(real, 1, kOrdered, same, return a;)
OPERATION(real, 1, kComplex, part, return RE(a);)
OPERATION(imag, 1, kOrdered, same, return 0;)
OPERATION(imag, 1, kComplex, part, return IM(a);)
OPERATION(conj, 1, kOrdered, same, return a;)
OPERATION(conj, 1, kComplex, same, return COMPLEX_OF(RE(a), -IM(a));)
OPERATION(make_complex, 2, kReal, complex, return COMPLEX_OF(a, b);)

BUILT_IN(hypot, 2, hypot)
BUILT_IN(atan2, 2, atan2)
OPERATION(logaddexp, 2, kReal, same,
          if (a == b) return a + log((T)2);
          return (a > b ? a : b) + log1p(exp(-fabs(a - b)));)
BUILT_IN(sqrt, 1, sqrt)
OPERATION(sqrt, 1, kComplex, same, return Z(sqrt)(a);)
VECTORIZED(exp, Exp, -kGreatest<T>, 88)
OPERATION(exp, 1, kComplex, same, return Z(exp)(a);)
VECTORIZED(expm1, Expm1, -kGreatest<T>, 88)
OPERATION(expm1, 1, kComplex, same, return Z(expm1)(a);)
VECTORIZED(log, Log, kLeastNormal<T>, kGreatest<T>)
OPERATION(log, 1, kComplex, same, return Z(log)(a);)
VECTORIZED(log1p, Log1p, kLeastNormal<T>, kGreatest<T> / 1024)
OPERATION(log1p, 1, kComplex, same, return Z(log1p)(a);)
VECTORIZED(log2, Log2, kLeastNormal<T>, kGreatest<T>)
OPERATION(log2, 1, kComplex, same, return Z(log2)(a);)
VECTORIZED(log10, Log10, kLeastNormal<T>, kGreatest<T>)
OPERATION(log10, 1, kComplex, same, return Z(log10)(a);)
VECTORIZED(sin, Sin, -39000, 39000)
OPERATION(sin, 1, kComplex, same, return Z(sin)(a);)
VECTORIZED(cos, Cos, -39000, 39000)
OPERATION(cos, 1, kComplex, same, return Z(cos)(a);)
// PoCL's tan of a vector is wrong for a small lane beside a huge one.
OPERATION(tan, 1, kReal, same, return tan(a);)
OPERATION(tan, 1, kComplex, same, return Z(tan)(a);)
VECTORIZED(asin, Asin, -1, 1)
OPERATION(asin, 1, kComplex, same, return Z(asin)(a);)
VECTORIZED(acos, Acos, -1, 1)
OPERATION(acos, 1, kComplex, same, return Z(acos)(a);)
VECTORIZED(atan, Atan, -kGreatest<T>, kGreatest<T>)
OPERATION(atan, 1, kComplex, same, return Z(atan)(a);)
VECTORIZED(sinh, Sinh, -88, 88)
OPERATION(sinh, 1, kComplex, same, return Z(sinh)(a);)
BUILT_IN(cosh, 1, cosh)
OPERATION(cosh, 1, kComplex, same, return Z(cosh)(a);)
VECTORIZED(tanh, Tanh, -40, 40)
OPERATION(tanh, 1, kComplex, same, return Z(tanh)(a);)
BUILT_IN(asinh, 1, asinh)
OPERATION(asinh, 1, kComplex, same, return Z(asinh)(a);)
BUILT_IN(acosh, 1, acosh)
OPERATION(acosh, 1, kComplex, same, return Z(acosh)(a);)
BUILT_IN(atanh, 1, atanh)
OPERATION(atanh, 1, kComplex, same, return Z(atanh)(a);)

// clang-format on
