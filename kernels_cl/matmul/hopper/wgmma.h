// Hopper's warpgroup instructions: four warps multiply 64 x WARP_COLUMNS at once, with B in local memory.
#pragma once

#define CAN_REFINE 1
#define ROWS_TOGETHER 64
// A warp with two rows of fragments has one in each half of a tile of 256 rows.
#define WARP_STRIDE 16
#define FRAGMENT_STRIDE 128
typedef float Sum;

#include "matmul/hopper/load.h"
#include "matmul/hopper/store.h"

// An instruction takes 32 bytes of k.
#define STEPS (LINE_BYTES / 32)

// The sums are an instruction's first asm operands, and INSTRUCTION(f) gives f its shape, their names and the
// names of the next six.
// clang-format off
#define NAMES_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_64 NAMES_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_96 NAMES_64 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define NAMES_128 NAMES_96 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_8(s, i) \
  "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3]), "+f"(s[i + 4]), "+f"(s[i + 5]), "+f"(s[i + 6]), "+f"(s[i + 7])
#define SUMS_32(s, i) SUMS_8(s, i), SUMS_8(s, i + 8), SUMS_8(s, i + 16), SUMS_8(s, i + 24)
#if WARP_COLUMNS == 64
#define INSTRUCTION(f) f("m64n64", NAMES_32, "%32", "%33", "%34", "%35", "%36", "%37")
#define ALL_SUMS(s) SUMS_32(s, 0)
#elif WARP_COLUMNS == 128
#define INSTRUCTION(f) f("m64n128", NAMES_64, "%64", "%65", "%66", "%67", "%68", "%69")
#define ALL_SUMS(s) SUMS_32(s, 0), SUMS_32(s, 32)
#elif WARP_COLUMNS == 192
#define INSTRUCTION(f) f("m64n192", NAMES_96, "%96", "%97", "%98", "%99", "%100", "%101")
#define ALL_SUMS(s) SUMS_32(s, 0), SUMS_32(s, 32), SUMS_32(s, 64)
#else
#define INSTRUCTION(f) f("m64n256", NAMES_128, "%128", "%129", "%130", "%131", "%132", "%133")
#define ALL_SUMS(s) SUMS_32(s, 0), SUMS_32(s, 32), SUMS_32(s, 64), SUMS_32(s, 96)
#endif
// clang-format on

// The matrix descriptor of one step of a slice, in the layout of place_of.
INLINE ulong descriptor_of(uint slice, const uint step, const bool along_k) {
  const uint start = ((slice & 0x3ffffU) >> 4) + (place_of(0, step * LINE / STEPS, along_k) >> 4);
  const uint block_stride = along_k ? 1 : BLOCK_BYTES >> 4;
  return (start + (block_stride << 16)) | (ulong)(SWIZZLE_PERIOD >> 4) << 32 | (ulong)1 << 62;
}

INLINE void begin_products() { asm volatile(SPECIFIC("wgmma.fence.sync.aligned;")::: "memory"); }
INLINE void commit_products() { asm volatile(SPECIFIC("wgmma.commit_group.sync.aligned;")::: "memory"); }
INLINE void wait_for_all_but_last_commit() {
  asm volatile(SPECIFIC("wgmma.wait_group.sync.aligned 1;")::: "memory");
}

// Listing the sums as asm operands keeps the compiler from reading them early.
INLINE void wait_for_products(Sum* sums) {
  FOR_EACH (down, FRAGMENTS_DOWN)
    asm volatile(SPECIFIC("wgmma.wait_group.sync.aligned 0;") : ALL_SUMS((sums + down * ROW_SUMS))::"memory");
}
