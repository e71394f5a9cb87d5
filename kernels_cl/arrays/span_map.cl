// Writes an expression to a view, or scatters it. A task is a span of elements, or for transposed inputs a tile
// whose cache lines are all used before they are evicted.
#include "arrays/spans.h"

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

INLINE void map_span(GLOBAL Output* target, const Operands* operands, ulong start, ulong count, bool streams) {
  Point point = point_at(operands, start);
  for (uint size; count != 0; count -= size) {
    Point place = point;
    size = min(count, (ulong)LANES);
    GLOBAL Output* const to = target + (TARGET_STRIDE == CONTIGUOUS ? offset_at(operands, TARGET, CONTIGUOUS, place) : 0);
    const bool is_run = TARGET_STRIDE == CONTIGUOUS && starts_pack(place, operands, size);
    // Non-temporal stores take whole cache lines, so a run first goes as far as the next.
    const uint to_line = STREAMS && streams && is_run ? -(size_t)to % LINE / sizeof(Output) : 0;
    if (to_line != 0) size = to_line;
    Results results;
    evaluate_next(&results, operands, &point, size);
    if (is_run && to_line == 0) {
      union {
        Output lanes[LANES];
        uint16 lines[STREAMS ? LANES * sizeof(Output) / LINE : 1];
      } pack;
      FOR_EACH (lane, LANES) pack.lanes[lane] = as_output(results.first[lane]);
      if (STREAMS && streams) {
        FOR_EACH (line, sizeof pack / LINE) stream_line(pack.lines[line], (GLOBAL uint16*)to + line);
      } else {
        FOR_EACH (lane, LANES) to[lane] = pack.lanes[lane];
      }
      continue;
    }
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

__kernel void map(GLOBAL Output* target, Tiling tiling, ulong tasks, ulong batch, int streams, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong across = (tiling.width + tiling.tile_width - 1) / tiling.tile_width;
  const ulong down = (tiling.height + tiling.tile_height - 1) / tiling.tile_height;
  FOR_TASKS (tasks, batch) {
    const ulong left = task % across * tiling.tile_width;
    const ulong top = task / across % down * tiling.tile_height;
    const ulong plane = task / across / down * tiling.height;
    for (ulong row = top; row < min(top + tiling.tile_height, tiling.height); ++row)
      map_span(target, operands, (plane + row) * tiling.width + left, min(tiling.tile_width, tiling.width - left), streams);
  }
}
