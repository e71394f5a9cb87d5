#include "claims.h"

CLAIMS {
  const int lane = get_sub_group_local_id();
  const int size = get_sub_group_size();
  IS(lane < size && size <= get_max_sub_group_size() && get_sub_group_id() < get_num_sub_groups());
  IS(sub_group_reduce_add(1) == size && sub_group_reduce_max((ulong)lane << 32) == (ulong)(size - 1) << 32);
  IS(sub_group_reduce_min(1.0f - lane) == 2 - size);
  IS(sub_group_scan_inclusive_add(lane) == lane * (lane + 1) / 2);
  IS(sub_group_scan_exclusive_min(-lane) == (lane == 0 ? INT_MAX : 1 - lane));
  IS(sub_group_broadcast(10 * lane, size - 1) == 10 * (size - 1));
  IS(sub_group_all(lane < size) && sub_group_any(lane == 0) && !sub_group_any(lane == size));
  local int passed[ITEMS];
  const int first = get_sub_group_id() * get_max_sub_group_size();
  passed[first + lane] = lane;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  IS(passed[first + size - 1 - lane] == size - 1 - lane);

#if defined(cl_khr_subgroup_shuffle) && defined(cl_khr_subgroup_shuffle_relative)
  IS(sub_group_shuffle((uchar)lane, size - 1 - lane) == size - 1 - lane &&
     sub_group_shuffle_xor(lane, 1) == (lane ^ 1));
  const int below = sub_group_shuffle_up(lane, 1);
  IS(lane == 0 || below == lane - 1);
#endif
#if defined(cl_khr_subgroup_ballot) && defined(cl_khr_subgroup_non_uniform_arithmetic)
  const uint4 odd = sub_group_ballot(lane % 2);
  IS(sub_group_ballot_bit_count(odd) == size / 2 && sub_group_ballot_exclusive_scan(odd) == lane / 2);
  if (lane % 2 == 1) {
    const int count = sub_group_non_uniform_reduce_add(1);
    const int before = sub_group_non_uniform_scan_exclusive_add(1);
    const int lowest = sub_group_broadcast_first(lane);
    IS(count == size / 2 && before == lane / 2 && lowest == 1);
  }
#endif
#ifdef cl_khr_subgroup_clustered_reduce
  IS(sub_group_clustered_reduce_add(lane, 4) == lane / 4 * 16 + 6);
#endif
}
