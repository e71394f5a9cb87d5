// Folds and scans among a crew: a power of two of a work-group's work-items. The includer defines Total,
// `no_terms` and `joined`. Every work-item of the group must call these, and `room` holds GROUP totals.
#pragma once

#define WARP 32

#if USES_WARPS

#define DEFINE_SHUFFLE(name, instruction)                                                     \
  INLINE Total name(Total total, uint lanes) {                                                \
    union {                                                                                   \
      Total total;                                                                            \
      uint words[sizeof(Total) / 4];                                                          \
    } bits;                                                                                   \
    bits.total = total;                                                                       \
    FOR_EACH (word, sizeof(Total) / 4)                                                        \
      asm volatile(instruction : "=r"(bits.words[word]) : "r"(bits.words[word]), "r"(lanes)); \
    return bits.total;                                                                        \
  }
DEFINE_SHUFFLE(from_above, "shfl.sync.down.b32 %0, %1, %2, 31, -1;")
DEFINE_SHUFFLE(from_below, "shfl.sync.up.b32 %0, %1, %2, 0, -1;")
DEFINE_SHUFFLE(from_lane, "shfl.sync.idx.b32 %0, %1, %2, 31, -1;")

// Inclusive, within each `width` lanes.
INLINE Total scan_warp(Total mine, uint width) {
  FOR_EACH (step, 5) {
    const Total below = from_below(mine, 1 << step);
    if ((item_index() % WARP & (width - 1)) >= 1 << step) mine = joined(below, mine);
  }
  return mine;
}

// As `scan_crew`, of the totals in each warp's last lane. It does not wait for `room` to be free.
INLINE Total scan_warps(Total of_warp, uint size, Total* whole, LOCAL Total* room) {
  const uint own = item_index() / WARP;
  if (item_index() % WARP == WARP - 1) room[own] = of_warp;
  group_barrier();
  Total before = *whole = no_terms();
  for (uint turn = 0, warp = own & -(size / WARP); turn < size / WARP; ++turn, ++warp) {
    if (warp == own) before = *whole;
    *whole = joined(*whole, room[warp]);
  }
  return before;
}

#endif

// The total of `size` work-items that are `spacing` apart, for the first of them.
INLINE Total fold_crew(Total mine, uint size, uint spacing, LOCAL Total* room) {
  const uint item = item_index();
  uint distance = size * spacing / 2;
  for (; distance >= max(spacing, USES_WARPS ? WARP : 1U); distance /= 2) {
    group_barrier();
    room[item] = mine;
    group_barrier();
    mine = joined(mine, room[item ^ distance]);
  }
#if USES_WARPS
  for (; distance >= spacing; distance /= 2) mine = joined(mine, from_above(mine, distance));
#endif
  return mine;
}

// The total of the crew's members before this one. `whole` gets that of all `size` neighbours.
INLINE Total scan_crew(Total mine, uint size, Total* whole, LOCAL Total* room) {
  const uint item = item_index();
  const uint member = item & (size - 1);
#if USES_WARPS
  const Total inclusive = scan_warp(mine, size);
  Total before = from_below(inclusive, 1);
  if (member % WARP == 0) before = no_terms();
  if (size <= WARP) {
    *whole = from_lane(inclusive, (item | (size - 1)) % WARP);
    return before;
  }
  group_barrier();
  return joined(scan_warps(inclusive, size, whole, room), before);
#else
  group_barrier();
  room[item] = mine;
  for (uint distance = 1; distance < size; distance *= 2) {
    group_barrier();
    if (member >= distance) mine = joined(room[item - distance], mine);
    group_barrier();
    room[item] = mine;
  }
  group_barrier();
  *whole = room[item | (size - 1)];
  return member == 0 ? no_terms() : room[item - 1];
#endif
}
