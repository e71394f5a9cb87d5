// Writes an expression to a view, or scatters it. A task is a span of elements, or for transposed inputs a
// tile whose cache lines are all used before they are evicted.
#include "arrays/spans.h"
#include "common/registers.h"

// As in host/arrays/engine.hpp.
typedef struct {
  ulong width;
  ulong height;
  ulong tile_width;
  ulong tile_height;
} Tiling;

#define LINE 64
#if defined(__x86_64__) && LANES > 1
#define STREAMS (LANES * sizeof(Output) % LINE == 0)
#define stream_line(line, to) __builtin_nontemporal_store(line, to)
#else
#define STREAMS 0
#define stream_line(line, to)
#endif

// At least a pack of one row. Returns how many it wrote.
INLINE ulong map_row(GLOBAL Output* to, const Operands* operands, Point point, ulong count, bool streams) {
  ulong done = 0;
  while (done + LANES <= count) {
    Results results;
    evaluate_pack(&results, operands, point);
    union {
      Output lanes[LANES];
      uint16 lines[STREAMS ? LANES * sizeof(Output) / LINE : 1];
    } pack;
    FOR_EACH (lane, LANES) pack.lanes[lane] = as_output(results.first[lane]);
    // Non-temporal stores take whole cache lines, so the second pack overlaps the first to start on one.
    const uint to_line = STREAMS && streams ? -(size_t)(to + done) % LINE / sizeof(Output) : 0;
    if (STREAMS && streams && to_line == 0) {
      FOR_EACH (line, sizeof pack / LINE) stream_line(pack.lines[line], (GLOBAL uint16*)(to + done) + line);
    } else {
      FOR_EACH (lane, LANES) to[done + lane] = pack.lanes[lane];
    }
    done += to_line == 0 ? LANES : to_line;
    point.along[0] += to_line == 0 ? LANES : to_line;
  }
  return done;
}

INLINE void map_span(GLOBAL Output* target, const Operands* operands, ulong start, ulong count,
                     bool streams) {
  Point point = point_at(operands, start);
  for (ulong size; count != 0; count -= size) {
    const ulong packs = TARGET_STRIDE == CONTIGUOUS ? packs_ahead(point, operands, count) : 0;
    if (packs != 0) {
      size = map_row(target + offset_at(operands, TARGET, CONTIGUOUS, point), operands, point, packs * LANES,
                     streams);
      advance(&point, operands, size);
      continue;
    }
    size = min(count, (ulong)LANES);
    Point place = point;
    Results results;
    evaluate_ragged(&results, operands, &point, size);
    for (uint lane = 0; lane < size; ++lane) {
#if RESULTS == 2
      if (results.second[lane] >= 0) target[results.second[lane]] = as_output(results.first[lane]);
#else
      target[offset_at(operands, TARGET, TARGET_STRIDE, place)] = as_output(results.first[lane]);
      advance(&place, operands, 1);
#endif
    }
  }
}

WITH_MOST_REGISTERS __kernel void map(GLOBAL Output* target, Tiling tiling, ulong tasks, ulong batch,
                                      int streams, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong across = (tiling.width + tiling.tile_width - 1) / tiling.tile_width;
  const ulong down = (tiling.height + tiling.tile_height - 1) / tiling.tile_height;
  FOR_TASKS (tasks, batch) {
    const ulong left = task % across * tiling.tile_width;
    const ulong top = task / across % down * tiling.tile_height;
    const ulong plane = task / across / down * tiling.height;
    for (ulong row = top; row < min(top + tiling.tile_height, tiling.height); ++row)
      map_span(target, operands, (plane + row) * tiling.width + left,
               min(tiling.tile_width, tiling.width - left), streams);
  }
}
