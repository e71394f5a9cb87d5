// Hopper's instructions for keeping warps of different roles in step, as inline PTX.
#pragma once

#include "matmul/ptx.h"

// Some need sm_90a. Through OpenCL each of those is emitted as a PTX comment, which the host uncomments, and
// so is a directive for the kernel's header.
#define NEEDS_SPECIFIC_ARCHITECTURE
#if NATIVE_CUDA
#define SPECIFIC(instruction) instruction
#define KERNEL_DIRECTIVE(directive)
#else
#define SPECIFIC(instruction) "//polykern:specific " instruction "\n"
#define KERNEL_DIRECTIVE(directive) asm volatile("//polykern:directive " directive "\n")
#endif

#define WARPGROUP 128

INLINE uint lane_index() { return item_index() % 32; }

// Broadcast from one lane, so that the compiler knows it to be uniform.
INLINE uint warp_index() {
  uint warp;
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(warp) : "r"(item_index() / 32));
  return warp;
}

// True in one lane, in a way that lets the compiler use the warp's uniform registers.
INLINE bool is_elected() {
  uint elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  return elected;
}

INLINE void warp_barrier() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

#define give_up_registers(left) asm volatile(SPECIFIC("setmaxnreg.dec.sync.aligned.u32 %0;")::"n"(left))
#define take_registers(count) asm volatile(SPECIFIC("setmaxnreg.inc.sync.aligned.u32 %0;")::"n"(count))

// Lets the tensor cores and the copy engine see what work-items have written to local memory.
INLINE void publish_writes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

INLINE void init_barrier(uint barrier, uint arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void arrive(uint barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// The phase then also waits for the copy engine to deliver this many bytes.
INLINE void arrive_expecting(uint barrier, uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

// Arrives once the work-item's copy_async calls have landed.
INLINE void arrive_after_copies(uint barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void await_phase(uint barrier, uint parity) {
  asm volatile(
      "{ .reg .pred done;"
      "  again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "  @!done bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// The same answer for the whole warp.
INLINE bool has_phase_ended(uint barrier, uint parity) {
  uint ended;
  asm volatile(
      "{ .reg .pred done; mbarrier.test_wait.parity.shared::cta.b64 done, [%1], %2;"
      "  vote.sync.all.pred done, done, -1; selp.u32 %0, 1, 0, done; }"
      : "=r"(ended)
      : "r"(barrier), "r"(parity)
      : "memory");
  return ended;
}

INLINE uint load_word(uint address) {
  uint word;
  asm volatile("ld.shared.b32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
  return word;
}

INLINE void load_words(uint words[4], uint address) {
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address)
               : "memory");
}

INLINE void store_words(uint address, const uint words[4]) {
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(words[0]), "r"(words[1]),
               "r"(words[2]), "r"(words[3])
               : "memory");
}

// PTX's name for T, and the asm constraint of its registers.
#if T_BYTES == 8
#define T_NAME "f64"
#define T_REGISTER "d"
#else
#define T_NAME "f32"
#define T_REGISTER "f"
#endif

INLINE T load_value(uint address) {
  T value;
  asm volatile("ld.shared." T_NAME " %0, [%1];" : "=" T_REGISTER(value) : "r"(address) : "memory");
  return value;
}

INLINE void load_pack(T values[PACK], uint address) {
#if PACK == 2
  asm volatile("ld.shared.v2.f64 {%0, %1}, [%2];"
               : "=d"(values[0]), "=d"(values[1])
               : "r"(address)
               : "memory");
#else
  uint words[4];
  load_words(words, address);
  FOR_EACH (i, 4) values[i] = as_float(words[i]);
#endif
}

INLINE void store_value(uint address, T value) {
  asm volatile("st.shared." T_NAME " [%0], %1;" ::"r"(address), T_REGISTER(value) : "memory");
}

INLINE void store_pair(uint address, T first, T second) {
  asm volatile("st.shared.v2." T_NAME " [%0], {%1, %2};" ::"r"(address), T_REGISTER(first), T_REGISTER(second)
               : "memory");
}

// Global memory, 16 bytes at a time. NVVM splits some plain vector stores into scalar ones, which halves the
// bandwidth.
INLINE void write_words(GLOBAL void* to, const uint* words) {
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(words[0]), "r"(words[1]),
               "r"(words[2]), "r"(words[3])
               : "memory");
}

INLINE void write_pack(GLOBAL T* to, const T* values) {
#if PACK == 2
  asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(values[0]), "d"(values[1]) : "memory");
#else
  uint words[4];
  FOR_EACH (i, 4) words[i] = as_uint(values[i]);
  write_words(to, words);
#endif
}

INLINE void read_pack(T* values, GLOBAL const T* from) {
#if PACK == 2
  asm volatile("ld.global.v2.f64 {%0, %1}, [%2];" : "=d"(values[0]), "=d"(values[1]) : "l"(from) : "memory");
#else
  asm volatile("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(values[0]), "=f"(values[1]), "=f"(values[2]), "=f"(values[3])
               : "l"(from)
               : "memory");
#endif
}

// The value that lane (this one ^ mask) holds.
INLINE T exchanged(T value, uint mask) {
#if T_BYTES == 8
  asm volatile(
      "{ .reg .b32 low, high; mov.b64 {low, high}, %0; shfl.sync.bfly.b32 low, low, %1, 31, -1;"
      "  shfl.sync.bfly.b32 high, high, %1, 31, -1; mov.b64 %0, {low, high}; }"
      : "+d"(value)
      : "r"(mask));
#else
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(mask));
#endif
  return value;
}
