// Loads by the tensor memory accelerator, for operands whose rows are 16-byte aligned.
//
// OpenCL has no call that makes a tensor map, so each work-group writes its own.
#pragma once

#include "matmul/hopper/ring.h"

#if NATIVE_CUDA && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206
#error "writing a tensor map needs NVRTC 12.6"
#endif

// PTX's numbers for f16, f32 and f64, and for f32 that is rounded to tf32 on its way.
#define PLAIN_ELEMENTS (INPUT_BYTES == 2 ? 6 : INPUT_BYTES == 4 ? 7 : 9)
#define TF32_ELEMENTS 11

#define set_field(draft, field, operand) \
  asm volatile(SPECIFIC("tensormap.replace.tile." field ", %1;")::"r"(draft), operand : "memory")
#define WORD(name) name ".shared::cta.b1024.b32 [%0]"
#define LONG(name) name ".shared::cta.b1024.b64 [%0]"

// A whole warp calls this. It drafts the map in local memory and publishes it at `map`.
INLINE void write_map(ulong map, uint draft, GLOBAL const Input* matrix, const struct Schedule schedule,
                      const struct Factor factor, const bool rounds) {
  if (lane_index() == 0) {
    const uint zeros[4] = {0, 0, 0, 0};
    FOR_EACH (i, MAP_BYTES / 16) store_words(draft + 16 * i, zeros);
    set_field(draft, LONG("global_address"), "l"(matrix));
    set_field(draft, WORD("rank"), "n"(3 - 1));
    set_field(draft, WORD("global_dim") ", 0", "r"(factor.along_k ? schedule.k : factor.size));
    set_field(draft, WORD("global_dim") ", 1", "r"(factor.along_k ? factor.size : schedule.k));
    set_field(draft, WORD("global_dim") ", 2", "r"(factor.batch_stride == 0 ? 1 : schedule.batch));
    set_field(draft, LONG("global_stride") ", 0", "l"((ulong)factor.pitch * INPUT_BYTES));
    set_field(draft, LONG("global_stride") ", 1", "l"(factor.batch_stride * INPUT_BYTES));
    set_field(draft, WORD("box_dim") ", 0", "n"(LINE));
    set_field(draft, WORD("box_dim") ", 1", "r"(factor.box_lines));
    set_field(draft, WORD("box_dim") ", 2", "n"(1));
    set_field(draft, WORD("element_stride") ", 0", "n"(1));
    set_field(draft, WORD("element_stride") ", 1", "n"(1));
    set_field(draft, WORD("element_stride") ", 2", "n"(1));
    set_field(draft, WORD("swizzle_mode"), "n"(3));  // 128 bytes
    if (rounds) {
      set_field(draft, WORD("elemtype"), "n"(TF32_ELEMENTS));
    } else {
      set_field(draft, WORD("elemtype"), "n"(PLAIN_ELEMENTS));
    }
  }
  warp_barrier();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], "
      "128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(map),
      "r"(draft)
      : "memory");
}

// One work-item calls this. What lies outside the matrix arrives as zeros, but slowly, so boxes that are
// wholly outside are left out. They reach only sums that are never stored.
INLINE void load_by_engine(uint slice, uint barrier, ulong map, const struct Factor factor, uint matrix,
                           uint first, uint k) {
  const uint outers = min(factor.extent, factor.size - first);
  uint line = 0;
  if (factor.batch_stride == 0) matrix = 0;
#pragma unroll 1
  for (; line < outers; line += factor.box_lines) {
    const uint x = factor.along_k ? k : first + line;
    const uint y = factor.along_k ? first + line : k;
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(slice + line * LINE_BYTES),
        "l"(map), "r"(x), "r"(y), "r"(matrix), "r"(barrier)
        : "memory");
  }
  arrive_expecting(barrier, line * LINE_BYTES);
}
