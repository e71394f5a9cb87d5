// How a CPU computes each block of C. The host includes this too, having defined uint.
#pragma once

#define BY_TILES 0    // outer products in registers, for any layout: cpu_tiles.h
#define BY_DOTS 1     // dot products, for k-major operands of which one is narrow: cpu_thin.h
#define BY_COLUMNS 2  // a sum of A's columns, for a transposed matrix times a vector: cpu_thin.h

// The rows of a tile, of one that is a single vector wide, and of the band of A that is copied at a time.
#define TILE_ROWS 6
#define NARROW_TILE_ROWS 8
#define BAND_ROWS (8 * TILE_ROWS)

// The dot products that are computed at a time: for a matrix, and for a vector.
#define DOT_ROWS 4
#define DOT_COLUMNS 3
#define THIN_DOT_ROWS 8

// An f16 C cannot keep sums between passes, so a block keeps them in an array of this many.
#define MOST_SUMS (128 * 1024)

struct CpuBlocking {
  uint method;
  uint rows;  // of a block
  uint columns;
  uint depth;  // the most k in one pass over a block
  uint a_along_k;
  uint b_along_k;
  uint copies_a;  // else it is read in place
  uint packs_b;
};
