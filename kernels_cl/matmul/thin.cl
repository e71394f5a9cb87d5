// A matrix times a vector, on a GPU: bound by reading the matrix once. The host puts the matrix in A, and n
// is 1. Alignment is found at run time, so one program serves every shape of a layout.
//
// `layout.k_items` work-items share the k of a row, and reduce their sums in local memory. Neighbouring
// work-items read neighbouring runs, of 16 bytes where the rows are aligned.
#include "common/registers.h"
#include "matmul/product.h"

#define ITEMS 256
#define WIDEST_RUN (16 / INPUT_BYTES)
// Runs that a work-item has in flight.
#define BATCH(run) ((run) == 1 ? 16 : 4)

INLINE void read_run(T* values, GLOBAL const Input* from, const uint run) {
  if (run == 1) {
    values[0] = read_input(from);
    return;
  }
#if HALF_INPUTS
  const uint4 bits = *(GLOBAL const uint4*)from;
  FOR_EACH (i, WIDEST_RUN) values[i] = half_in(bits, i);
#else
  unpack(values, *(GLOBAL const pack*)from);
#endif
}

// A run lies along k and adds to sums[0], or across the rows and adds to a sum for each.
INLINE void add_runs(T sums[WIDEST_RUN], GLOBAL const Input* a, GLOBAL const Input* x,
                     const struct Layout layout, uint first_k, uint k_end, const uint run,
                     const bool along_k) {
  const uint k_step = along_k ? layout.k_items * run : layout.k_items;
  for (uint k = first_k; k < k_end; k += BATCH(run) * k_step) {
    T left[BATCH(1)][WIDEST_RUN];
    T right[BATCH(1)][WIDEST_RUN];
    // Reading the first run again in place of one past the end keeps the loads free of branches.
    FOR_EACH (i, BATCH(run)) {
      const uint at = k + i * k_step < k_end ? k + i * k_step : k;
      read_run(left[i], a + index_of(0, at, layout.a_pitch, along_k), run);
      read_run(right[i], x + at, along_k ? run : 1);
    }
    FOR_EACH (i, BATCH(run))
      FOR_EACH (j, run) {
        T* sum = &sums[along_k ? 0 : j];
        *sum = k + i * k_step < k_end ? fma(left[i][j], right[i][along_k ? j : 0], *sum) : *sum;
      }
  }
}

INLINE void multiply_rows(PRODUCT_PARAMETERS, LOCAL T* shared, const uint run, const bool along_k) {
  const uint row_items = ITEMS / layout.k_items;
  const uint own_rows = along_k ? 1 : run;
  const uint k_item = along_k ? item_index() & (layout.k_items - 1) : item_index() / row_items;
  const uint row_item = along_k ? item_index() / layout.k_items : item_index() & (row_items - 1);
  const struct Part part = part_of(layout, group_index(), row_items * own_rows, 1);
  const uint row = part.row + row_item * own_rows;
  T sums[WIDEST_RUN] = {0};
  if (row < layout.m) {
    add_runs(sums, a + part.a_offset + index_of(row, 0, layout.a_pitch, along_k), b + part.b_offset, layout,
             part.k_begin + k_item * (along_k ? run : 1), part.k_end, run, along_k);
  }
  LOCAL T* own = shared + item_index();
  for (uint left = layout.k_items / 2; left > 0; left /= 2) {
    if (k_item >= left && k_item < 2 * left)
      FOR_EACH (j, own_rows) own[j * ITEMS] = sums[j];
    group_barrier();
    if (k_item < left)
      FOR_EACH (j, own_rows) sums[j] += own[j * ITEMS + (along_k ? left : left * row_items)];
  }
  if (k_item == 0 && row < layout.m)
    FOR_EACH (j, own_rows) update(c + part.c_offset + row + j, sums[j], alpha, beta);
}

WITH_MOST_REGISTERS KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  GROUP_SHARED T shared[ITEMS * WIDEST_RUN];
  if (layout.a_pitch % WIDEST_RUN == 0) {
    multiply_rows(c, a, b, layout, alpha, beta, shared, WIDEST_RUN, A_ALONG_K);
  } else {
    multiply_rows(c, a, b, layout, alpha, beta, shared, 1, A_ALONG_K);
  }
}
