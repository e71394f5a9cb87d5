// One pass of a radix sort on CPU cores, for OpenCL C and C++. Each thread counts and then moves one block of
// keys.
//
// Keys are write-combined: each digit has a short queue, which is flushed when full. Writing them one by one
// would be several times slower whenever the buckets are a power of two apart, as they are for sorted keys.
// The includer provides keys.h, GLOBAL and copy_queue.

// Keys in a queue: one or two cache lines of them.
#define QUEUE (sizeof(Bits) == 1 ? 64 : sizeof(Bits) == 8 ? 16 : 32)

INLINE ulong block_begin(ulong block, ulong blocks, ulong count) {
  const ulong begin = block * ((count + blocks - 1) / blocks);
  return begin < count ? begin : count;
}

// counts[block][digit].
INLINE void count_block(GLOBAL ulong* counts, GLOBAL const Bits* keys, ulong block, ulong blocks, ulong count,
                        uint shift) {
  ulong tallies[4][DIGITS] = {{0}};  // several, so that equal keys form no dependency chain
  ulong i = block_begin(block, blocks, count);
  const ulong end = block_begin(block + 1, blocks, count);
  for (; i + 4 <= end; i += 4) {
#pragma GCC unroll 4
    for (uint j = 0; j < 4; ++j) ++tallies[j][digit_of(keys[i + j], shift)];
  }
  for (; i < end; ++i) ++tallies[0][digit_of(keys[i], shift)];
  for (uint digit = 0; digit < DIGITS; ++digit)
    counts[block * DIGITS + digit] =
        tallies[0][digit] + tallies[1][digit] + tallies[2][digit] + tallies[3][digit];
}

INLINE void find_first_places(ulong* firsts, GLOBAL const ulong* counts, ulong block, ulong blocks) {
  ulong place = 0;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    for (ulong other = 0; other < blocks; ++other) {
      if (other == block) firsts[digit] = place;
      place += counts[other * DIGITS + digit];
    }
  }
}

// The first pass makes the indices, and does not read any.
INLINE void scatter_block(GLOBAL Bits* sorted, GLOBAL const Bits* keys, GLOBAL longlong* sorted_indices,
                          GLOBAL const longlong* indices, bool indexed, GLOBAL const ulong* counts,
                          ulong block, ulong blocks, ulong count, uint shift) {
  Bits queues[DIGITS][QUEUE] __attribute__((aligned(64)));
  longlong index_queues[DIGITS][QUEUE] __attribute__((aligned(64)));
  ulong firsts[DIGITS];
  ulong places[DIGITS];
  find_first_places(firsts, counts, block, blocks);
  for (uint digit = 0; digit < DIGITS; ++digit) places[digit] = firsts[digit];

  const ulong end = block_begin(block + 1, blocks, count);
  for (ulong i = block_begin(block, blocks, count); i < end; ++i) {
    const Bits key = keys[i];
    const uint digit = digit_of(key, shift);
    const ulong place = places[digit]++;
    queues[digit][place % QUEUE] = key;
    if (indexed) index_queues[digit][place % QUEUE] = shift == 0 ? (longlong)i : indices[i];
    if (place % QUEUE != QUEUE - 1) continue;
    const ulong head = place + 1 - QUEUE;
    if (head >= firsts[digit]) {
      copy_queue(sorted + head, queues[digit]);
      if (indexed) copy_queue(sorted_indices + head, index_queues[digit]);
      continue;
    }
    // Earlier slots belong to another block. With <=, Intel's CPU runtime may overrun the end.
    for (ulong at = firsts[digit]; at < place + 1; ++at) {
      sorted[at] = queues[digit][at % QUEUE];
      if (indexed) sorted_indices[at] = index_queues[digit][at % QUEUE];
    }
  }

  for (uint digit = 0; digit < DIGITS; ++digit) {
    const ulong head = places[digit] / QUEUE * QUEUE;
    for (ulong at = head > firsts[digit] ? head : firsts[digit]; at < places[digit]; ++at) {
      sorted[at] = queues[digit][at % QUEUE];
      if (indexed) sorted_indices[at] = index_queues[digit][at % QUEUE];
    }
  }
}
