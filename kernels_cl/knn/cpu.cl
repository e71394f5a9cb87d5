// Each work-item is a CPU thread that searches one block of queries; see blocks.h.
#include "common/dialect.h"
#include "common/prefetch.h"
#include "knn/metric.h"

// Included after the metric, which it uses.
#include "knn/heap.h"

#define VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define load_lanes(from) load_vector(0, from)
#define store_lanes(value, to) store_vector(value, 0, to)
#define splat(value) ((vector)(value))
#define fused fma
#define lowest_bit(bits) popcount(~(bits) & ((bits) - 1))

INLINE vector least(vector a, vector b) { return a < b ? a : b; }

// A tree reduction, because OpenCL has no movemask.
INLINE uint lanes_within(vector values, vector bounds) {
  const int weights[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const JOIN(int, LANES) JOIN(bits, LANES) =
      JOIN(convert_int, LANES)(values <= bounds) & load_vector(0, weights);
#if LANES > 8
  const int8 bits8 = bits16.lo | bits16.hi;
#endif
#if LANES > 4
  const int4 bits4 = bits8.lo | bits8.hi;
#endif
#if LANES > 2
  const int2 bits2 = bits4.lo | bits4.hi;
#endif
  return bits2.x | bits2.y;
}

#define prefetch_line(address) prefetch_to(3, address)

#include "knn/blocks.h"

KERNEL(1, 1)
search(GLOBAL long* indices, GLOBAL T* distances, GLOBAL const T* references, GLOBAL const T* queries,
       GLOBAL T* packed, ulong count, ulong dimensions, ulong k, int finished, ulong first_query,
       ulong end_query, ulong stride, ulong parts) {
  const struct Extent whole = {count, dimensions, k, end_query, stride, parts};
  const ulong task = get_group_id(0);
  search_block(indices, distances, references, queries, packed + task * WIDTH * dimensions, whole,
               first_query + task / parts * WIDTH, task % parts, finished != 0);
}

KERNEL(1, 1)
merge(GLOBAL long* indices, GLOBAL T* distances, GLOBAL const long* part_indices, GLOBAL const T* part_keys,
      ulong k, int finished, ulong parts) {
  const struct Extent whole = {0, 0, k, get_num_groups(0), 0, parts};
  merge_parts(indices, distances, part_indices, part_keys, whole, get_group_id(0), finished != 0);
}
