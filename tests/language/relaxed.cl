// Built with -cl-fast-relaxed-math.
#include "claims.h"

CLAIMS {
  HIDDEN float base = -3;
  HIDDEN float three = 3;
  IS(fabs(pow(base, 2) - 9) < 0.01f);
  IS(fabs(pow(base, three) + 27) < 0.01f);
  IS(fabs(pow(-base, three / 2) - 5.196f) < 0.01f);
  IS(fabs(pown(base, 9) + 19683) < 10);
}
