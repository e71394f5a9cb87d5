// Sub-group and work-group functions. The last sub-group of a work-group may be short.

namespace cl {

using target::kSubGroupSize;

CL_INLINE uint get_sub_group_id(const Item& item) { return uint(get_local_linear_id(item)) / kSubGroupSize; }
CL_INLINE uint get_sub_group_local_id(const Item& item) {
  return uint(get_local_linear_id(item)) % kSubGroupSize;
}
CL_INLINE uint get_num_sub_groups(const Item& item) {
  return (items_in_group(item) + kSubGroupSize - 1) / kSubGroupSize;
}
CL_INLINE uint get_enqueued_num_sub_groups(const Item& item) { return get_num_sub_groups(item); }
CL_INLINE uint get_max_sub_group_size(const Item&) { return kSubGroupSize; }
CL_INLINE uint get_sub_group_size(const Item& item) {
  if (items_in_group(item) % kSubGroupSize == 0)
    return kSubGroupSize;  // folds if the group's size is required
  return cl::min(items_in_group(item) - get_sub_group_id(item) * kSubGroupSize, kSubGroupSize);
}

CL_INLINE uint lanes_below(uint lane) { return uint((1ULL << lane) - 1); }
CL_INLINE uint all_lanes(const Item& item) { return lanes_below(get_sub_group_size(item)); }

template <class V>
CL_INLINE V value_of_lane(const Item& item, uint members, V value, uint from) {
  constexpr int kWords = (sizeof(V) + 3) / 4;
  uint words[kWords] = {};
  memcpy(words, &value, sizeof value);
  CL_FOR(i, kWords) words[i] = item.word_of_lane(members, words[i], from);
  memcpy(&value, words, sizeof value);
  return value;
}

#define CL_OPERATION(name, first, ...) \
  struct op_##name {                   \
    template <class T>                 \
    static CL_INLINE T identity() {    \
      return T(first);                 \
    }                                  \
    template <class T>                 \
    static CL_INLINE T of(T x, T y) {  \
      return T(__VA_ARGS__);           \
    }                                  \
  };

template <class T>
CL_INLINE T extreme(bool is_highest) {
  if constexpr (is_real<T>)
    return T(is_highest ? infinity<float> : -infinity<float>);
  else
    return is_highest ? highest<T> : lowest<T>;
}

// clang-format off
CL_OPERATION(add, 0, x + y)
CL_OPERATION(mul, 1, x * y)
CL_OPERATION(min, extreme<T>(true), cl::min(x, y))
CL_OPERATION(max, extreme<T>(false), cl::max(x, y))
CL_OPERATION(and, -1, x & y)
CL_OPERATION(or, 0, x | y)
CL_OPERATION(xor, 0, x ^ y)
CL_OPERATION(logical_and, 1, x && y)
CL_OPERATION(logical_or, 0, x || y)
CL_OPERATION(logical_xor, 0, !x != !y)
// clang-format on

// Functions that every work-item of a sub-group must reach.

CL_INLINE void sub_group_barrier(const Item& item, uint flags, int scope = 0) {
  if (scope == device_scope || scope == all_devices_scope) mem_fence(flags);
  item.sync_lanes(all_lanes(item));
}
CL_INLINE int sub_group_any(const Item& item, int vote) {
  return item.ballot(all_lanes(item), vote != 0) != 0;
}
CL_INLINE int sub_group_all(const Item& item, int vote) { return !sub_group_any(item, !vote); }
CL_SCALAR(T, sub_group_broadcast, (const Item& item, T x, uint from),
          value_of_lane(item, all_lanes(item), x, from))

template <class T, class Op>
CL_INLINE T sub_group_scan_inclusive(const Item& item, T x) {
  const uint own = get_sub_group_local_id(item);
  CL_UNROLL
  for (uint step = 1; step < kSubGroupSize; step *= 2) {
    const T earlier = value_of_lane(item, all_lanes(item), x, own - step);
    if (own >= step) x = Op::of(earlier, x);
  }
  return x;
}

template <class T, class Op>
CL_INLINE T sub_group_scan_exclusive(const Item& item, T x) {
  const uint own = get_sub_group_local_id(item);
  const T earlier = value_of_lane(item, all_lanes(item), sub_group_scan_inclusive<T, Op>(item, x), own - 1);
  return own == 0 ? Op::template identity<T>() : earlier;
}

template <class T, class Op>
CL_INLINE T sub_group_reduce(const Item& item, T x) {
  const uint size = get_sub_group_size(item);
  if (size < kSubGroupSize)
    return sub_group_broadcast(item, sub_group_scan_inclusive<T, Op>(item, x), size - 1);
  CL_UNROLL
  for (uint step = kSubGroupSize / 2; step > 0; step /= 2)
    x = Op::of(x, value_of_lane(item, lanes_below(kSubGroupSize), x, get_sub_group_local_id(item) ^ step));
  return x;
}

// Functions of whichever work-items of a sub-group reach them.

CL_INLINE uint4 sub_group_ballot(const Item& item, int vote) {
  return {item.ballot(item.active_lanes(), vote != 0)};
}
CL_INLINE int sub_group_elect(const Item& item) {
  return ctz(item.active_lanes()) == get_sub_group_local_id(item);
}
CL_INLINE int sub_group_non_uniform_any(const Item& item, int vote) {
  return sub_group_ballot(item, vote).s0 != 0;
}
CL_INLINE int sub_group_non_uniform_all(const Item& item, int vote) {
  return !sub_group_non_uniform_any(item, !vote);
}

CL_SCALAR(T, sub_group_shuffle, (const Item& item, T x, uint from),
          value_of_lane(item, item.active_lanes(), x, from))
CL_SCALAR(T, sub_group_non_uniform_broadcast, (const Item& item, T x, uint from),
          sub_group_shuffle(item, x, from))
CL_SCALAR(T, sub_group_broadcast_first, (const Item& item, T x),
          sub_group_shuffle(item, x, ctz(item.active_lanes())))
CL_SCALAR(int, sub_group_non_uniform_all_equal, (const Item& item, T x),
          sub_group_non_uniform_all(item, x == sub_group_broadcast_first(item, x)))
CL_SCALAR(T, sub_group_shuffle_xor, (const Item& item, T x, uint mask),
          sub_group_shuffle(item, x, get_sub_group_local_id(item) ^ mask))
CL_SCALAR(T, sub_group_shuffle_up, (const Item& item, T x, uint step),
          sub_group_shuffle(item, x, get_sub_group_local_id(item) - step))
CL_SCALAR(T, sub_group_shuffle_down, (const Item& item, T x, uint step),
          sub_group_shuffle(item, x, get_sub_group_local_id(item) + step))

template <class T>
CL_INLINE T sub_group_clustered_rotate(const Item& item, T x, uint step, uint cluster) {
  const uint own = get_sub_group_local_id(item);
  return sub_group_shuffle(item, x, (own & -cluster) | ((own + step) & (cluster - 1)));
}
CL_SCALAR(T, sub_group_rotate, (const Item& item, T x, uint step),
          sub_group_clustered_rotate(item, x, step, kSubGroupSize))

CL_INLINE uint4 get_sub_group_lt_mask(const Item& item) {
  return {lanes_below(get_sub_group_local_id(item))};
}
CL_INLINE uint4 get_sub_group_le_mask(const Item& item) {
  return {lanes_below(get_sub_group_local_id(item) + 1)};
}
CL_INLINE uint4 get_sub_group_eq_mask(const Item& item) { return {1U << get_sub_group_local_id(item)}; }
CL_INLINE uint4 get_sub_group_ge_mask(const Item& item) {
  return {all_lanes(item) & ~get_sub_group_lt_mask(item).s0};
}
CL_INLINE uint4 get_sub_group_gt_mask(const Item& item) {
  return {all_lanes(item) & ~get_sub_group_le_mask(item).s0};
}

CL_INLINE int sub_group_ballot_bit_extract(const Item&, uint4 votes, uint index) {
  return index < kSubGroupSize && (votes.s0 >> index & 1) != 0;
}
CL_INLINE int sub_group_inverse_ballot(const Item& item, uint4 votes) {
  return sub_group_ballot_bit_extract(item, votes, get_sub_group_local_id(item));
}
CL_INLINE uint sub_group_ballot_bit_count(const Item& item, uint4 votes) {
  return popcount(votes.s0 & all_lanes(item));
}
CL_INLINE uint sub_group_ballot_inclusive_scan(const Item& item, uint4 votes) {
  return popcount(votes.s0 & get_sub_group_le_mask(item).s0);
}
CL_INLINE uint sub_group_ballot_exclusive_scan(const Item& item, uint4 votes) {
  return popcount(votes.s0 & get_sub_group_lt_mask(item).s0);
}
CL_INLINE uint sub_group_ballot_find_lsb(const Item& item, uint4 votes) {
  return ctz(votes.s0 & all_lanes(item));
}
CL_INLINE uint sub_group_ballot_find_msb(const Item& item, uint4 votes) {
  return 31 - clz(votes.s0 & all_lanes(item));
}

/// Combines the values of those active lanes that `counted` has.
template <class Op, class T>
CL_INLINE T fold_lanes(const Item& item, T x, uint counted) {
  const uint active = item.active_lanes();
  T result = Op::template identity<T>();
  for (uint rest = active; rest != 0; rest &= rest - 1) {
    const T value = value_of_lane(item, active, x, ctz(rest));
    if ((rest & -rest & counted) != 0) result = Op::of(result, value);
  }
  return result;
}

#define CL_FOLD(name, parameters, counted)   \
  template <class T, class Op>               \
  CL_INLINE T name parameters {              \
    return fold_lanes<Op>(item, x, counted); \
  }
CL_FOLD(sub_group_non_uniform_reduce, (const Item& item, T x), ~0U)
CL_FOLD(sub_group_non_uniform_scan_inclusive, (const Item& item, T x), get_sub_group_le_mask(item).s0)
CL_FOLD(sub_group_non_uniform_scan_exclusive, (const Item& item, T x), get_sub_group_lt_mask(item).s0)
CL_FOLD(sub_group_clustered_reduce, (const Item& item, T x, uint cluster),
        lanes_below(cluster) << (get_sub_group_local_id(item) & -cluster))

// Functions that every work-item of a work-group must reach.

/// Gives each work-item the values that the `posts` of its work-group hold, one for each sub-group.
template <class T>
CL_INLINE const T* exchanged(const Item& item, T x, bool posts, uint slot) {
  CL_LOCAL T board[target::kMostSubGroups];
  item.barrier();  // the last call's values have been read
  if (posts) board[slot] = x;
  item.barrier();
  return board;
}

/// Combines the totals of the first `count` sub-groups. `inclusive` is the sub-group's own scan.
template <class Op, class T>
CL_INLINE T total_of_sub_groups(const Item& item, T inclusive, uint count) {
  const T* totals = exchanged(item, inclusive, get_sub_group_local_id(item) + 1 == get_sub_group_size(item),
                              get_sub_group_id(item));
  T total = Op::template identity<T>();
  for (uint index = 0; index < count; ++index) total = Op::of(total, totals[index]);
  return total;
}

template <class T, class Op>
CL_INLINE T work_group_reduce(const Item& item, T x) {
  return total_of_sub_groups<Op>(item, sub_group_reduce<T, Op>(item, x), get_num_sub_groups(item));
}

template <class T, class Op>
CL_INLINE T work_group_scan_inclusive(const Item& item, T x) {
  x = sub_group_scan_inclusive<T, Op>(item, x);
  return Op::of(total_of_sub_groups<Op>(item, x, get_sub_group_id(item)), x);
}

template <class T, class Op>
CL_INLINE T work_group_scan_exclusive(const Item& item, T x) {
  const T earlier = sub_group_scan_exclusive<T, Op>(item, x);
  return Op::of(total_of_sub_groups<Op>(item, Op::of(earlier, x), get_sub_group_id(item)), earlier);
}

CL_INLINE int work_group_any(const Item& item, int vote) {
  return total_of_sub_groups<op_or>(item, sub_group_any(item, vote), get_num_sub_groups(item));
}
CL_INLINE int work_group_all(const Item& item, int vote) { return !work_group_any(item, !vote); }

template <class T>
CL_INLINE T work_group_broadcast(const Item& item, T value, ulong x, ulong y = 0, ulong z = 0) {
  return *exchanged(item, value,
                    get_local_linear_id(item) == (z * item.local_size(1) + y) * item.local_size(0) + x, 0);
}

}  // namespace cl
