// Writes an expression to a view, or scatters it. Memory-bound, so what matters is that each access of a warp
// is coalesced, and that every load of a work-item is in flight before its first store.
#include "arrays/packs.h"

INLINE void store_lane(GLOBAL Output* target, const Results* results, uint lane, const Operands* operands,
                       Point point) {
#if RESULTS == 2
  if (results->second[lane] >= 0) target[results->second[lane]] = as_output(results->first[lane]);
#else
  target[offset_at(operands, TARGET, TARGET_STRIDE, point)] = as_output(results->first[lane]);
#endif
}

// A work-item takes one pack. If it cannot, its lanes are a work-group apart.
KERNEL(GROUP, 1) map(GLOBAL Output* target, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong corner = (ulong)group_index() * (GROUP * LANES);
  const uint left = min(operands->numbers.count - corner, (ulong)(GROUP * LANES));
  const bool is_pack = operands->numbers.is_aligned && left == GROUP * LANES;
  if (item_index() >= left) return;
  Point points[LANES];
  Inputs inputs;
  if (is_pack) {
    points[0] = point_at(operands, corner + item_index() * LANES);
    load_pack(&inputs, operands, points[0]);
  } else {
    // A spare lane repeats the first, since another work-item may be writing any other element.
    FOR_EACH (lane, LANES) {
      const uint own = item_index() + lane * GROUP;
      points[lane] = point_at(operands, corner + (own < left ? own : item_index()));
      load_lane(&inputs, lane, operands, points[lane]);
    }
  }
  Results results;
  compute(&results, LANES, &inputs, operands);
  if (!is_pack) {
    FOR_EACH (lane, LANES)
      if (item_index() + lane * GROUP < left) store_lane(target, &results, lane, operands, points[lane]);
  } else if (TARGET_STRIDE == CONTIGUOUS) {
    OutputPack pack;
    FOR_EACH (lane, LANES) pack.lanes[lane] = as_output(results.first[lane]);
    *(GLOBAL OUTPUT_PACK*)(target + offset_at(operands, TARGET, CONTIGUOUS, points[0])) = pack.whole;
  } else {
    FOR_EACH (lane, LANES) {
      store_lane(target, &results, lane, operands, points[0]);
      ++points[0].along[0];
    }
  }
}

#if RANK > 1 && RESULTS == 1

#define TILE_HEIGHT (GROUP / TILE_COLUMNS * ITEM_ROWS)

// A transposed input is read along axis 1, into local memory that is padded against bank conflicts.
#define DECLARE_TILE(walk, array, t, stride, Pack) \
  LOCAL_ARRAY(stored_##t, tile##walk, stride == TRANSPOSED ? TILE_COLUMNS * (TILE_HEIGHT + 1) : 1);
#define LOAD_TILE(walk, array, t, stride, Pack)                                       \
  if (stride == TRANSPOSED) {                                                         \
    stored_##t loaded[ITEM_ROWS];                                                     \
    FOR_EACH (turn, ITEM_ROWS) {                                                      \
      Point point = corner;                                                           \
      point.along[0] += min((item_index() + turn * GROUP) / TILE_HEIGHT, width - 1);  \
      point.along[1] += min((item_index() + turn * GROUP) % TILE_HEIGHT, height - 1); \
      loaded[turn] = READ(array, t, offset_at(operands, walk, stride, point));        \
    }                                                                                 \
    FOR_EACH (turn, ITEM_ROWS) {                                                      \
      const uint place = item_index() + turn * GROUP;                                 \
      tile##walk[place + place / TILE_HEIGHT] = loaded[turn];                         \
    }                                                                                 \
  }
#define FIND_COLUMN(walk, array, t, stride, Pack) \
  const long top##walk = offset_at(operands, walk, stride, top);
#define LOAD_FROM_COLUMN(walk, array, t, stride, Pack)                      \
  inputs.input##walk[0] = stride == TRANSPOSED                              \
                              ? tile##walk[x * (TILE_HEIGHT + 1) + y + row] \
                              : READ(array, t, top##walk + row * operands->numbers.walks[walk].strides[1]);
#define EVALUATE_ROW(output)                 \
  {                                          \
    Inputs inputs;                           \
    Results results;                         \
    FOR_WALKS(LOAD_FROM_COLUMN)              \
    compute(&results, 1, &inputs, operands); \
    output = as_output(results.first[0]);    \
  }

// A work-group takes a tile of the first two axes, and a work-item a few rows of one column. That needs no
// alignment, and a stencil finds the rows above and below in the first-level cache.
KERNEL(GROUP, 1) map_tiles(GLOBAL Output* target, uint across, uint down, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  FOR_WALKS(DECLARE_TILE)
  const Axis columns = operands->numbers.axes[0];
  const Axis rows = operands->numbers.axes[1];
  const uint band = group_index() / across;
  Point corner = point_at(operands, RANK == 2 ? 0 : band / down * rows.extent * columns.extent);
  corner.along[0] = (ulong)(group_index() % across) * TILE_COLUMNS;
  corner.along[1] = (ulong)(RANK == 2 ? band : band % down) * TILE_HEIGHT;
  const uint width = min(columns.extent - corner.along[0], (ulong)TILE_COLUMNS);
  const uint height = min(rows.extent - corner.along[1], (ulong)TILE_HEIGHT);
  FOR_WALKS(LOAD_TILE)
  if (STAGES_TILES) group_barrier();

  const uint x = item_index() % TILE_COLUMNS;
  const uint y = item_index() / TILE_COLUMNS * ITEM_ROWS;
  if (x >= width) return;
  Point top = corner;
  top.along[0] += x;
  top.along[1] += y;
  FOR_WALKS(FIND_COLUMN)
  GLOBAL Output* const column = target + offset_at(operands, TARGET, TARGET_STRIDE, top);
  const long pitch = operands->numbers.walks[TARGET].strides[1];
  if (y + ITEM_ROWS <= height) {
    Output outputs[ITEM_ROWS];
    FOR_EACH (row, ITEM_ROWS) EVALUATE_ROW(outputs[row])
    FOR_EACH (row, ITEM_ROWS) column[row * pitch] = outputs[row];
  } else {
#pragma unroll 1
    for (uint row = 0; y + row < height; ++row) EVALUATE_ROW(column[row * pitch])
  }
}

#endif
