// Hopper's warpgroup instructions: four warps multiply 64 x 256 at once, straight from local memory.
#pragma once

#include "matmul/ptx.h"

// They need sm_90a. Through OpenCL each is emitted as a PTX comment, which the host uncomments.
#define NEEDS_SPECIFIC_ARCHITECTURE
#if NATIVE_CUDA
#define SPECIFIC(instruction) instruction
#else
#define SPECIFIC(instruction) "//polykern:specific " instruction "\n"
#endif

// clang-format off
#define FIRST_64_REGISTERS \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define SECOND_64_REGISTERS \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define EIGHT_SUMS(s, i) \
  "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3]), "+f"(s[i + 4]), "+f"(s[i + 5]), "+f"(s[i + 6]), "+f"(s[i + 7])
#define THIRTY_TWO_SUMS(s, i) EIGHT_SUMS(s, i), EIGHT_SUMS(s, i + 8), EIGHT_SUMS(s, i + 16), EIGHT_SUMS(s, i + 24)
#if SPLIT_TF32
#define SUM_REGISTERS "{" FIRST_64_REGISTERS "}"
#define ALL_SUMS(s) THIRTY_TWO_SUMS(s, 0), THIRTY_TWO_SUMS(s, 32)
#else
#define SUM_REGISTERS "{" FIRST_64_REGISTERS "," SECOND_64_REGISTERS "}"
#define ALL_SUMS(s) THIRTY_TWO_SUMS(s, 0), THIRTY_TWO_SUMS(s, 32), THIRTY_TWO_SUMS(s, 64), THIRTY_TWO_SUMS(s, 96)
#endif
// clang-format on

// The matrix descriptor of an operand: lines of 128 bytes in the 128-byte swizzle, eight lines to 1024 bytes.
// An operand that is not k-major comes in blocks of 64 elements across, `block_bytes` apart.
INLINE ulong descriptor(uint address, const uint block_bytes) {
  return (address & 0x3ffffU) >> 4 | (ulong)(block_bytes >> 4) << 16 | (ulong)(1024 >> 4) << 32 |
         (ulong)1 << 62;
}

// Starts sums += A * B over 32 bytes of k.
#if HALF_INPUTS
INLINE void start_product(float* sums, ulong a, ulong b) {
  asm volatile(SPECIFIC("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 " SUM_REGISTERS
                        ", %128, %129, 1, 1, 1, %130, %131;")
               : ALL_SUMS(sums)
               : "l"(a), "l"(b), "n"(!A_ALONG_K), "n"(!B_ALONG_K)
               : "memory");
}
#else
#if SPLIT_TF32
#define PRODUCT(keep)                                                                                     \
  "wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 " SUM_REGISTERS ", {%64,%65,%66,%67}, %68, " keep \
  ", 1, 1;"
#else
#define PRODUCT(keep)                                                   \
  "wgmma.mma_async.sync.aligned.m64n256k8.f32.tf32.tf32 " SUM_REGISTERS \
  ", {%128,%129,%130,%131}, %132, " keep ", 1, 1;"
#endif
INLINE void start_product(float* sums, const uint* a, ulong b, const bool keep_sums) {
  if (keep_sums) {
    asm volatile(SPECIFIC(PRODUCT("1"))
                 : ALL_SUMS(sums)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b)
                 : "memory");
  } else {
    asm volatile(SPECIFIC(PRODUCT("0"))
                 : ALL_SUMS(sums)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b)
                 : "memory");
  }
}
#endif

INLINE void begin_products() { asm volatile(SPECIFIC("wgmma.fence.sync.aligned;")::: "memory"); }
INLINE void commit_products() { asm volatile(SPECIFIC("wgmma.commit_group.sync.aligned;")::: "memory"); }
INLINE void wait_for_all_but_last_product() {
  asm volatile(SPECIFIC("wgmma.wait_group.sync.aligned 1;")::: "memory");
}

// Listing the sums as asm operands keeps the compiler from reading them early.
INLINE void wait_for_products(float* sums) {
  asm volatile(SPECIFIC("wgmma.wait_group.sync.aligned 0;") : ALL_SUMS(sums)::"memory");
}

// Lets the tensor cores see what this work-item has copied into local memory.
INLINE void publish_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
