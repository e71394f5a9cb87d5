// The product on any GPU; see tiles.h.
#include "common/registers.h"
#include "matmul/tiles.h"

WITH_MOST_REGISTERS KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(T, buffers, 2 * BUFFER);
  multiply_tile(c, a, b, layout, alpha, beta, buffers);
}
