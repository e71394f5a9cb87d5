// Picks the least (key, index) pairs of each row of a matrix, in order, reading it once.
//
// A work-group gathers in local memory whatever precedes its bound. When that list is full, it cuts it back
// to the least, whose last is the new bound. It visits chunks a large stride apart, so no order of the keys
// keeps the bound loose for long. With few rows, several work-groups share one, and a second launch picks
// from their lists. More pairs than half of ROOM, which the host defines, take several rounds.
#include "common/registers.h"
#include "knn/chosen.h"
#include "knn/selection.h"

#define SORTERS SELECT_GROUP
#define CHUNK (SORTERS * HELD)

#include "knn/bitonic.h"

// A work-item's share of a chunk.
struct Pairs {
  T keys[HELD];
  uint indices[HELD];
};

// Without `indices`, a key's index is its place. `biases`, if given, are added to every row.
INLINE void fetch(struct Pairs* pairs, GLOBAL const T* keys, GLOBAL const uint* indices,
                  GLOBAL const T* biases, uint first, uint length) {
  FOR_EACH (i, HELD) {
    const uint place = first + i * SORTERS;
    pairs->keys[i] = place < length ? keys[place] : INFINITY;
    pairs->indices[i] = place < length ? place : NO_INDEX;
  }
  if (indices)
    FOR_EACH (i, HELD)
      pairs->indices[i] = first + i * SORTERS < length ? indices[first + i * SORTERS] : NO_INDEX;
  if (biases)
    FOR_EACH (i, HELD) pairs->keys[i] += first + i * SORTERS < length ? biases[first + i * SORTERS] : 0;
}

// A bit for each pair that precedes the given one.
INLINE uint those_before(const struct Pairs* pairs, T key, uint index) {
  uint bits = 0;
  FOR_EACH (i, HELD) bits |= precedes(pairs->keys[i], pairs->indices[i], key, index) ? 1U << i : 0;
  return bits;
}

// Returns the bits of those that found no room. `length` counts them too.
INLINE uint append(LOCAL T* keys, LOCAL uint* indices, LOCAL uint* length, uint room,
                   const struct Pairs* pairs, uint wanted) {
  if (wanted == 0) return 0;
  uint slot = atomic_add(length, popcount(wanted));
  FOR_EACH (i, HELD) {
    if ((wanted >> i & 1) == 0 || slot >= room) continue;
    keys[slot] = pairs->keys[i];
    indices[slot++] = pairs->indices[i];
    wanted ^= 1U << i;
  }
  return wanted;
}

// The pairs go to the rows' final lists, `least_`, or with several parts to a list for each, `part_`.
WITH_MOST_REGISTERS KERNEL(SORTERS, 1)
    select_least(GLOBAL T* least_keys, GLOBAL uint* least_indices, GLOBAL T* part_keys,
                 GLOBAL uint* part_indices, GLOBAL const T* keys, GLOBAL const uint* indices,
                 GLOBAL const T* biases, uint rows, GLOBAL const uint* chosen,
                 const struct Selection selection) {
  LOCAL_ARRAY(T, list_keys, ROOM);
  LOCAL_ARRAY(uint, list_indices, ROOM);
  LOCAL_ARRAY(uint, list_length, 1);
  const uint part = group_index() % selection.parts;
  if (group_index() / selection.parts >= count_of(chosen, rows)) return;
  const ulong row = query_at(chosen, group_index() / selection.parts);
  keys += row * selection.pitch;
  if (indices) indices += row * selection.pitch;
  least_keys += row * selection.k + selection.first;
  least_indices += row * selection.k + selection.first;
  if (item_index() == 0) *list_length = 0;
  group_barrier();

  const uint kept = 1U << (32 - clz(selection.count - 1));
  const uint chunks = (selection.length + CHUNK - 1) / CHUNK;
  const uint step = (uint)((ulong)selection.parts * selection.stride % chunks);
  uint chunk = (uint)((ulong)part * selection.stride % chunks);
  T bound = INFINITY;
  uint bound_index = NO_INDEX;
  struct Pairs pairs;
  uint wanted = 0;
  bool is_full = false;
  // One loop takes chunks and cuts the list, so that there is one copy of the sorting network.
  for (uint visit = part;;) {
    if (!is_full) {
      fetch(&pairs, keys, indices, biases, chunk * CHUNK + item_index(), selection.length);
      wanted = selection.first == 0 ? ~0U : ~those_before(&pairs, least_keys[-1], least_indices[-1] + 1);
      chunk += chunk + step < chunks ? step : step - chunks;
      visit += selection.parts;
    }
    wanted &= those_before(&pairs, bound, bound_index);
    wanted = append(list_keys, list_indices, list_length, selection.room, &pairs, wanted);
    group_barrier();
    const uint length = *list_length;
    group_barrier();
    is_full = length > selection.room;
    if (!is_full && visit < chunks) continue;
    select_nearest(list_keys, list_indices, min(length, selection.room), kept);
    if (!is_full) break;
    bound = list_keys[selection.count - 1];
    bound_index = list_indices[selection.count - 1];
    if (item_index() == 0) *list_length = selection.count;
    group_barrier();
  }

  if (selection.parts > 1) {
    least_keys = part_keys + (row * selection.parts + part) * selection.count;
    least_indices = part_indices + (row * selection.parts + part) * selection.count;
  }
  for (uint i = item_index(); i < selection.count; i += SORTERS) {
    least_keys[i] = list_keys[i];
    least_indices[i] = list_indices[i];
  }
}
