// Finishes the tiles whose k is shared among work-groups, within the same launch.
//
// Each sharer writes its partial sums to a slot and arrives at the tile's counter. Once all have, each owner
// adds up a part of the tile, in the order of k, so the result does not depend on timing.
//
// Nothing promises that the sharers run at the same time. An owner that has waited long abandons the meeting,
// and then the last sharer to leave adds up the whole tile, in the same order.
#pragma once

#include "matmul/hopper/store.h"

#define CONSUMERS (32 * CONSUMER_WARPS)

// The fields of a counter. It is zero between launches.
#define ARRIVAL 1U
#define DEPARTURE (1U << 10)
#define ABANDONED (1U << 20)
#define MOST_POLLS (1U << 14)

// In elements.
INLINE uint slot_of(const struct Schedule schedule, uint tile, uint sharer) {
  const uint segment = (tile - schedule.first_shared_tile) * sharers_of(schedule) + sharer;
  return segment * schedule.a.extent * schedule.b.extent;
}

INLINE ulong counter_of(const struct Schedule schedule, uint tile, ulong counters) {
  return counters + 4 * (tile - schedule.first_shared_tile);
}

// A barrier for the consumers.
INLINE bool any_consumer(bool says) {
  uint any;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.or.pred p, 1, %2, p; selp.u32 %0, 1, 0, p; }"
               : "=r"(any)
               : "r"((uint)says), "n"(CONSUMERS)
               : "memory");
  return any;
}

INLINE uint fetch_and_add(ulong counter, uint amount) {
  uint before;
  asm volatile("atom.relaxed.gpu.global.add.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(amount)
               : "memory");
  return before;
}

INLINE void device_fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

// False if the meeting is abandoned. That happens only while a sharer is missing, so all agree on it.
INLINE bool await_sharers(ulong counter, uint sharers) {
  for (uint polls = 0;; ++polls) {
    uint seen;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    if (seen & ABANDONED) return false;
    if (seen % DEPARTURE == sharers) return true;
    if (polls >= MOST_POLLS) {
      asm volatile("atom.relaxed.gpu.global.cas.b32 %0, [%1], %0, %2;"
                   : "+r"(seen)
                   : "l"(counter), "r"(seen | ABANDONED)
                   : "memory");
    }
  }
}

INLINE bool is_last_to_leave(uint before, uint sharers) {
  return before % ABANDONED / DEPARTURE == sharers - 1;
}

INLINE void update_pack(const struct Result result, const struct Area area, uint line, uint start,
                        T sums[PACK]) {
  GLOBAL Output* to = result.c + area.offset + (ulong)line * area.pitch + start;
  if (area.pitch % PACK == 0 && result.beta == 0) {
    FOR_EACH (i, PACK) sums[i] *= result.alpha;
    write_run(to, sums, PACK);
  } else {
    FOR_EACH (i, PACK)
      if ((int)(start + i) < area.length) update(to + i, sums[i], result.alpha, result.beta);
  }
}

// Adds up the parts of `parts` owners, from `first_part` on. Where there are many sharers and so few packs in
// a part, several lanes take one pack, each with its own sharers.
INLINE void add_partials(const struct Schedule schedule, GLOBAL const T* partials, const struct Result result,
                         const struct Area area, uint consumer, uint first_part, uint parts) {
  const uint sharers = sharers_of(schedule);
  const uint slot_stride = schedule.a.extent * schedule.b.extent;
  const uint line_packs = (max(area.length, 0) + PACK - 1) / PACK;
  const uint packs = max(area.lines, 0) * line_packs;
  const uint part_packs = quotient(packs + schedule.splits.value - 1, schedule.splits);
  const uint end = min((first_part + parts) * part_packs, packs);
  uint ways = 1;
  uint warp_packs = 32;
  for (; warp_packs > 1 && 4 * ways < sharers && 2 * ways * part_packs <= 4 * CONSUMERS; ways *= 2)
    warp_packs /= 2;
  const uint way = lane_index() / warp_packs;
  const uint at_once = CONSUMER_WARPS * warp_packs;

#pragma unroll 1
  for (uint first = first_part * part_packs + consumer / 32 * warp_packs; first < end; first += 4 * at_once) {
    bool wanted[4];
    uint line[4];
    uint start[4];
    T sums[4][PACK] = {{0}};
    FOR_EACH (p, 4) {
      const uint index = first + p * at_once + (lane_index() & (warp_packs - 1));
      wanted[p] = index < end;
      line[p] = index / line_packs;
      start[p] = index % line_packs * PACK;
    }
#pragma unroll 1
    for (uint sharer = way; sharer < sharers; sharer += 4 * ways) {
      T terms[4][4][PACK] = {{{0}}};
      FOR_EACH (s, 4)
        FOR_EACH (p, 4) {
          const uint slot = (sharer + s * ways) * slot_stride;
          if (wanted[p] && sharer + s * ways < sharers)
            read_pack(terms[s][p], partials + (slot + line[p] * tile_length(schedule) + start[p]));
        }
      FOR_EACH (s, 4)
        FOR_EACH (p, 4)
          FOR_EACH (i, PACK) sums[p][i] += terms[s][p][i];
    }
#pragma unroll 1
    for (uint mask = warp_packs; mask < 32; mask *= 2) {
      FOR_EACH (p, 4)
        FOR_EACH (i, PACK) sums[p][i] += exchanged(sums[p][i], mask);
    }
    FOR_EACH (p, 4)
      if (wanted[p] && way == 0) update_pack(result, area, line[p], start[p], sums[p]);
  }
}

// An owner has nothing else left to do, and waits. A helper arrives and leaves at once.
INLINE void finish_shared_tile(const struct Schedule schedule, const struct Segment segment, ulong counters,
                               GLOBAL const T* partials, const struct Result result, const struct Area area,
                               uint consumer) {
  const ulong counter = counter_of(schedule, segment.tile, counters);
  const uint sharers = sharers_of(schedule);
  const bool is_owner = segment.sharer < schedule.splits.value;
  bool all_came = false;
  uint before = 0;  // the counter as this work-group leaves
  any_consumer(false);
  if (consumer == 0) {
    device_fence();
    if (is_owner) {
      fetch_and_add(counter, ARRIVAL);
      all_came = await_sharers(counter, sharers);
    }
    before = fetch_and_add(counter, is_owner ? DEPARTURE : ARRIVAL + DEPARTURE);
  }
  all_came = any_consumer(all_came);
  uint parts = 1;
  if (!all_came) {
    if (!any_consumer(is_last_to_leave(before, sharers))) return;
    device_fence();
    any_consumer(false);
    parts = schedule.splits.value;
  }
  add_partials(schedule, partials + slot_of(schedule, segment.tile, 0), result, area, consumer,
               all_came ? segment.sharer : 0, parts);
  if (is_last_to_leave(before, sharers))
    asm volatile("st.relaxed.gpu.global.u32 [%0], 0;" ::"l"(counter) : "memory");
}
