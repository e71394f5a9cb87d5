// What C leaves open, but kernels rely on: operands go from left to right, and a division never traps.
#include "claims.h"

int next(int* counter) { return ++*counter; }
int2 pair(int* counter) { return (int2)(next(counter), next(counter)); }
int digits(int a, int b, int c) { return 100 * a + 10 * b + c; }

CLAIMS {
  int n = 0;
  IS(digits(next(&n), next(&n), next(&n)) == 123);
  n = 0;
  SAME((int4)(next(&n), pair(&n), next(&n)), (int4)(1, 2, 3, 4));
  n = 0;
  SAME((int8)(next(&n), next(&n), next(&n), 0, 0, 0, 0, next(&n)), (int8)(1, 2, 3, 0, 0, 0, 0, 4));
  n = 0;
  SAME(pair(&n) - pair(&n), (int2)(-2));
  n = 0;
  IS((float)next(&n) * (float)next(&n) + (float)next(&n) == 5 && mad24(next(&n), next(&n), next(&n)) == 26);
  n = 0;
  IS(-next(&n) + next(&n) == 1 && next(&n) - (next(&n) - next(&n)) == 4);

  HIDDEN int minus_one = -1, seven = 7;
  IS(-7 / (seven - 5) == -3 && -7 % (seven - 5) == -1 && 0xffffffffu / (uint)seven == 0x24924924);
  HIDDEN float small = -0.5f;
  IS(as_int((float)(int)small) == 0 && as_int((float)(minus_one / seven)) == 0);
  const int8 lanes = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  IS((lanes + 1).s5063.x == 6 && lanes.hi.lo.y == 5 && (lanes * 2)[seven] == 14);
#ifdef TRANSLATED  // a CPU's driver survives these by a signal's handler, which a test may not have
  HIDDEN int zero = 0, lowest = INT_MIN;
  HIDDEN long wide_zero = 0, wide_lowest = LONG_MIN;
  HIDDEN long unspecified = seven / zero + seven % zero + lowest / minus_one + ((int2)(1) / zero).x;
  unspecified = seven / wide_zero ^ wide_lowest / minus_one ^ wide_lowest % minus_one;
#endif
}
