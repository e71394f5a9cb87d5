// The product on any GPU; see tiles.h.
#include "matmul/tiles.h"

KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(T, buffers, 2 * BUFFER);
  multiply_tile(c, a, b, layout, alpha, beta, buffers);
}
