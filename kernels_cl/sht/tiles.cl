// The Legendre stage on a GPU: every order's matrix product in one launch, the longest first.
//
// A work-group takes one order, ROWS rows and LEVELS levels, and sums the even and the odd part side by side.
// In synthesis a row is a northern ring and the sums run over degrees; in analysis a row is an even and an
// odd degree and the sums run over rings. Slices of DEPTH terms go through local memory, each fetched into
// registers while the one before is multiplied.
//
// A band of 32 work-items has 16 rows. A work-item holds two of them, for every fourth level: the layout of
// NVIDIA's f64 mma.sync, which does the multiplying if TENSOR_CORES is set. Only then must a band be a warp.
#include "common/registers.h"
#include "sht/prelude.h"

#define ITEMS (32 * BANDS)
#define ROWS (16 * BANDS)
#define LEVELS (4 * HELD)
#define DEPTH (FEW_REGISTERS ? 4 : 8)
// Padded to avoid bank conflicts.
#define VALUE_PITCH (ROWS + 4)
#define VALUE_PART (DEPTH * VALUE_PITCH + 2)
#define FIELD_PITCH (LEVELS + 2)
#define FIELD_PART (DEPTH * FIELD_PITCH)
#define VALUES_PER_ITEM (2 * DEPTH * ROWS / ITEMS)
#define FIELDS_PER_ITEM ((DEPTH * LEVELS + ITEMS - 1) / ITEMS)

struct Tile {
  uint m;
  uint degrees;
  uint row;
  uint level;
};

// A work-item's share of a slice, on its way from global to local memory.
struct Slice {
  T values[VALUES_PER_ITEM];
  Pair fields[FIELDS_PER_ITEM][2];
  T weight;
};

// Adjacent work-items take adjacent rings of a slice, so that reads of the table coalesce. A work-item's
// values are of one ring, and an even number of degrees apart.
INLINE uint rings_in_slice(const bool synthesis) { return synthesis ? ROWS : DEPTH; }
INLINE uint degree_step(const bool synthesis) { return ITEMS / rings_in_slice(synthesis); }

// Indices are clamped to the edge, since branches would serialize the loads. Such rows and levels are never
// stored, and `stage` makes such terms zero.
INLINE void fetch(struct Slice* slice, GLOBAL const Pair* from, GLOBAL const T* table,
                  GLOBAL const T* weights, const struct Sphere sphere, const struct Tile tile,
                  uint first_term, const bool synthesis) {
  const uint degree = 2 * (synthesis ? first_term : tile.row) + item_index() / rings_in_slice(synthesis);
  table += min((synthesis ? tile.row : first_term) + item_index() % rings_in_slice(synthesis),
               sphere.northern - 1);
  FOR_EACH (i, VALUES_PER_ITEM)
    slice->values[i] = table[min(degree + i * degree_step(synthesis), tile.degrees - 1) * sphere.pitch];
  const uint term = first_term + item_index() % DEPTH;
  const uint ring = min(term, sphere.northern - 1);
  slice->weight = synthesis ? 1 : weights[ring];
  FOR_EACH (i, FIELDS_PER_ITEM) {
    const uint level =
        min(tile.level + min((item_index() + i * ITEMS) / DEPTH, LEVELS - 1U), sphere.levels - 1);
    GLOBAL const Pair* line =
        from + (synthesis ? coefficients_at(sphere, level, tile.m) : waves_at(sphere, level, tile.m));
    FOR_EACH (second, 2) {
      const uint index = synthesis ? min(2 * term + second, tile.degrees - 1)
                         : second  ? sphere.nlat - 1 - ring
                                   : ring;
      slice->fields[i][second] = line[index];
    }
  }
}

INLINE void stage(LOCAL T* values, LOCAL Pair* fields, const struct Slice* slice, const struct Sphere sphere,
                  const struct Tile tile, uint first_term, const bool synthesis) {
  // Outside the loop, or NVIDIA's OpenCL does not unroll it, and puts the slice on the stack.
  const uint degree = item_index() / rings_in_slice(synthesis);
  const uint ring = item_index() % rings_in_slice(synthesis);
  const uint degree_pitch = synthesis ? VALUE_PITCH : 1;
  values += degree % 2 * VALUE_PART + degree / 2 * degree_pitch + ring * (synthesis ? 1 : VALUE_PITCH);
  FOR_EACH (i, VALUES_PER_ITEM) values[i * degree_step(synthesis) / 2 * degree_pitch] = slice->values[i];
  const uint term = first_term + item_index() % DEPTH;
  FOR_EACH (i, FIELDS_PER_ITEM) {
    const uint level = (item_index() + i * ITEMS) / DEPTH;
    FOR_EACH (odd, 2) {
      const Pair part = synthesis ? slice->fields[i][odd]
                                  : mirrored(slice->fields[i][0], slice->fields[i][1], odd, slice->weight);
      const bool exists = synthesis ? 2 * term + odd < tile.degrees : term < sphere.northern;
      if (level < LEVELS)
        fields[odd * FIELD_PART + item_index() % DEPTH * FIELD_PITCH + level] =
            pair_of(exists ? part.re : 0, exists ? part.im : 0);
    }
  }
}

// The work-item's first row in the tile; its second is 8 further.
INLINE uint own_row() { return item_index() / 32 * 16 + item_index() % 32 / 4; }

#if TENSOR_CORES

// `sums` is HELD x 2 rows.
INLINE void multiply(Pair* sums, LOCAL const T* values, LOCAL const Pair* fields) {
  T a[4];
  FOR_EACH (i, 4) a[i] = values[(item_index() % 4 + i / 2 * 4) * VALUE_PITCH + own_row() + i % 2 * 8];
  LOCAL const T* b = (LOCAL const T*)(fields + item_index() % 4 * FIELD_PITCH) + item_index() % 32 / 4;
  FOR_EACH (i, HELD) {
#if NVIDIA_SM >= 90
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(sums[2 * i].re), "+d"(sums[2 * i].im), "+d"(sums[2 * i + 1].re), "+d"(sums[2 * i + 1].im)
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[8 * i]), "d"(b[8 * i + 8 * FIELD_PITCH]));
#else
    FOR_EACH (quarter, 4) {
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                   : "+d"(sums[2 * i + quarter % 2].re), "+d"(sums[2 * i + quarter % 2].im)
                   : "d"(a[quarter]), "d"(b[8 * i + quarter / 2 * 8 * FIELD_PITCH]));
    }
#endif
  }
}

#else

// `sums` is HELD x 2 rows.
INLINE void multiply(Pair* sums, LOCAL const T* values, LOCAL const Pair* fields) {
  _Pragma("unroll 2") for (uint term = 0; term < DEPTH; ++term) {
    FOR_EACH (i, 2 * HELD) {
      const T value = values[term * VALUE_PITCH + own_row() + i % 2 * 8];
      const Pair field = fields[term * FIELD_PITCH + item_index() % 4 + i / 2 * 4];
      sums[i] = pair_of(fma(value, field.re, sums[i].re), fma(value, field.im, sums[i].im));
    }
  }
}

#endif

INLINE void store_results(GLOBAL Pair* to, Pair even, Pair odd, const struct Sphere sphere,
                          const struct Tile tile, uint level, uint row, const bool synthesis) {
  if (level >= sphere.levels) return;
  if (synthesis && row < sphere.northern) {
    to += waves_at(sphere, level, tile.m);
    to[row] = mirrored(even, odd, 0, 1);
    to[sphere.nlat - 1 - row] = mirrored(even, odd, 1, 1);
  } else if (!synthesis) {
    to += coefficients_at(sphere, level, tile.m);
    if (2 * row < tile.degrees) to[2 * row] = even;
    if (2 * row + 1 < tile.degrees) to[2 * row + 1] = odd;
  }
}

INLINE void run_tile(LOCAL T* values, LOCAL Pair* fields, GLOBAL Pair* to, GLOBAL const Pair* from,
                     GLOBAL const T* table, GLOBAL const T* weights, const struct Sphere sphere,
                     uint first_order, const bool synthesis) {
  const uint down = ((synthesis ? sphere.northern : sphere.truncation / 2 + 1) + ROWS - 1) / ROWS;
  const uint across = (sphere.levels + LEVELS - 1) / LEVELS;
  struct Tile tile;
  tile.m = first_order + group_index() / (down * across);
  tile.degrees = degrees_of_order(sphere, tile.m);
  tile.row = group_index() / across % down * ROWS;
  tile.level = group_index() % across * LEVELS;
  const uint rows = synthesis ? sphere.northern : (tile.degrees + 1) / 2;
  const uint terms = tile.row >= rows ? 0 : synthesis ? (tile.degrees + 1) / 2 : sphere.northern;
  table += table_at(sphere, tile.m);

  Pair sums[2][2 * HELD];
  FOR_EACH (i, 2 * HELD) sums[0][i] = sums[1][i] = pair_of(0, 0);
  struct Slice slice;
  if (terms != 0) fetch(&slice, from, table, weights, sphere, tile, 0, synthesis);
  for (uint term = 0; term < terms; term += DEPTH) {
    stage(values, fields, &slice, sphere, tile, term, synthesis);
    group_barrier();
    fetch(&slice, from, table, weights, sphere, tile, term + DEPTH, synthesis);
    if (tile.row + item_index() / 32 * 16 < rows) {
      FOR_EACH (odd, 2) multiply(sums[odd], values + odd * VALUE_PART, fields + odd * FIELD_PART);
    }
    group_barrier();
  }
  FOR_EACH (i, 2 * HELD) {
    store_results(to, sums[0][i], sums[1][i], sphere, tile, tile.level + item_index() % 4 + i / 2 * 4,
                  tile.row + own_row() + i % 2 * 8, synthesis);
  }
}

WITH_MOST_REGISTERS KERNEL(ITEMS, GROUPS_PER_UNIT) legendre_synthesis(LEGENDRE_PARAMETERS) {
  GROUP_SHARED T values[2 * VALUE_PART];
  GROUP_SHARED Pair fields[2 * FIELD_PART];
  run_tile(values, fields, to, from, table, weights, sphere, first_order, true);
}

WITH_MOST_REGISTERS KERNEL(ITEMS, GROUPS_PER_UNIT) legendre_analysis(LEGENDRE_PARAMETERS) {
  GROUP_SHARED T values[2 * VALUE_PART];
  GROUP_SHARED Pair fields[2 * FIELD_PART];
  run_tile(values, fields, to, from, table, weights, sphere, first_order, false);
}
