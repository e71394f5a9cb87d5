#include "claims.h"

#ifdef __opencl_c_program_scope_global_variables
global atomic_int tickets = ATOMIC_VAR_INIT(5);
int table[] = {1, 2, 3};
#endif

#ifdef __opencl_c_generic_address_space
int through(const int* anywhere) { return *anywhere; }
#endif

CLAIMS {
  IS(get_local_linear_id() == ITEM && get_global_linear_id() == get_global_id(1) * 80 + get_global_id(0));
  HIDDEN int twelve = 12;
  IS(ctz(twelve) == 2 && ctz((char)(twelve - 12)) == 8);

  local atomic_uint count;
  if (ITEM == 0) atomic_init(&count, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&count, 2, memory_order_relaxed, memory_scope_work_group);
  uint seen = atomic_load_explicit(&count, memory_order_relaxed, memory_scope_work_group);
  while (!atomic_compare_exchange_weak_explicit(&count, &seen, seen + 1, memory_order_relaxed,
                                                memory_order_relaxed, memory_scope_work_group))
    continue;
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  IS(atomic_load_explicit(&count, memory_order_relaxed, memory_scope_work_group) == 3 * ITEMS);

#if defined(__opencl_c_atomic_order_seq_cst) && defined(__opencl_c_atomic_scope_device)
  global atomic_int* const highest = (global atomic_int*)memory;
  atomic_fetch_max(highest, ITEM);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  IS(atomic_load(highest) == ITEMS - 1);
#endif

#ifdef __opencl_c_program_scope_global_variables
  static global int once = 9;
  const int ticket = atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed, memory_scope_device);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  IS(ticket >= 5 && atomic_load(&tickets) >= 5 + ITEMS && table[ITEM % 3] == ITEM % 3 + 1 && once == 9);
#endif

#ifdef __opencl_c_generic_address_space
  int own = 3;
  const int* const places[] = {&own, memory + 1, (local int*)&count};
  const int* const place = places[ITEM % 3];
  IS(through(place) == (ITEM % 3 == 0 ? 3 : ITEM % 3 == 1 ? 0 : 3 * ITEMS));
#endif
#ifdef TRANSLATED  // a CPU's driver cannot tell its address spaces apart
  IS((to_private(place) != NULL) == (ITEM % 3 == 0) && (to_global(place) != NULL) == (ITEM % 3 == 1));
  IS((to_local(place) != NULL) == (ITEM % 3 == 2));
#endif

#ifdef __opencl_c_work_group_collective_functions
  IS(work_group_reduce_add(ITEM) == ITEMS * (ITEMS - 1) / 2);
  IS(work_group_reduce_max(ITEM * 0.5f) == 39.5f);
  IS(work_group_scan_inclusive_add(1L) == ITEM + 1);
  IS(work_group_scan_exclusive_max(ITEM) == (ITEM == 0 ? INT_MIN : ITEM - 1));
  IS(work_group_broadcast(ITEM, 5, 1) == 45);
  IS(work_group_any(ITEM == ITEMS - 1));
  IS(!work_group_all(ITEM < ITEMS - 1));
#endif
}
