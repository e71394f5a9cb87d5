#include "claims.h"
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

typedef struct {
  int id;
  float2 where;
  char name[3];
} Record;
typedef struct __attribute__((packed)) {
  char c;
  float4 v;
  int counts[2];
} Unaligned;
typedef float4 LooseFloat4 __attribute__((aligned(4)));
typedef local int SharedInt;

constant Record kFirst = {7, (float2)(1, 2), "ab"};
#ifdef TRANSLATED
#define LAST 19999  // past the end of constant memory
#else
#define LAST 99
#endif
constant int kLarge[] = {[LAST] = 4};
#ifndef OCLGRIND  // which has no sums of pointers in constants
constant int* constant kTables[] = {kLarge, kLarge + LAST};
constant int kSmall[] = {5, 6};
constant int* constant kSmallEnds[] = {kSmall, kSmall + 1};
#endif

int own_after_barrier(local int* restrict values) {
  values[ITEM] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (ITEM == 0) values[1] = 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  return values[ITEM];
}

CLAIMS {
  global int* const own = memory + 512 * get_group_id(0);
  local Record shared;
  local int gathered[ITEMS];
  local long total;
  SharedInt word;

  // Structs go between address spaces, volatile or not.
  if (ITEM == 0) {
    shared = kFirst;
    *(volatile global Record*)own = shared;
    ((global Unaligned*)(own + 8))->v = (float4)(1, 2, 3, 4);
    total = 0;
    word = 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const Record copy = *(volatile global Record*)own;
  IS(copy.id == 7 && copy.where.y == 2 && copy.name[1] == 'b' && copy.name[2] == 0 && word == 1);
  SAME(((global Unaligned*)(own + 8))->v.wzyx + 1, (float4)(5, 4, 3, 2));
#ifndef OCLGRIND  // which takes a packed lane for a misaligned one
  global Unaligned* const odd = (global Unaligned*)(own + 200) + ITEM % 2;
  if (ITEM < 2) {
    odd->v.yx = (float2)(1, 2);
    odd->v.z = 3;
    odd->counts[1]++;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  IS(odd->v.x == 2 && odd->v.hi.x == 3 && odd->counts[1] == 1);
  IS(*kTables[ITEM % 2] == ITEM % 2 * 4);
  IS(*kSmallEnds[ITEM % 2] == 5 + ITEM % 2);
#endif
  SAME(as_int4(*(global LooseFloat4*)(own + 1)), vload4(0, own + 1));
  IS(kLarge[LAST - ITEM] == (ITEM == 0 ? 4 : 0));

#ifdef cl_khr_int64_extended_atomics
  atom_add(&total, 1L << 32);
  barrier(CLK_LOCAL_MEM_FENCE);
  IS(total == (long)ITEMS << 32);
  barrier(CLK_LOCAL_MEM_FENCE);
  atom_min(&total, -(long)ITEM);
  barrier(CLK_LOCAL_MEM_FENCE);
  IS(total == 1 - ITEMS);
#endif

  // Asynchronous copies, with a stride on the global side.
  own[32 + 2 * ITEM] = ITEM;
  barrier(CLK_GLOBAL_MEM_FENCE);
  event_t event = async_work_group_strided_copy(gathered, own + 32, ITEMS, 2, 0);
  wait_group_events(1, &event);
  IS(gathered[ITEMS - 1 - ITEM] == ITEMS - 1 - ITEM);
  event = async_work_group_strided_copy(own + 256, gathered, ITEMS, 3, 0);
  wait_group_events(1, &event);
  barrier(CLK_GLOBAL_MEM_FENCE);
  IS(own[256 + 3 * ITEM] == ITEM);

#ifdef TRANSLATED  // C lets a compiler miss it
  IS(own_after_barrier(gathered) == (ITEM == 1 ? 2 : 1));
#endif

  // Halves in memory, which need no extension.
  ushort halves[4] __attribute__((aligned(8))) = {0, 0, 0, 9};
  HIDDEN float third = 1.0f / 3;
  vstorea_half3_rtp((float3)(third, -third, 1e6f), 0, (half*)halves);
  IS(halves[0] == 0x3556 && halves[1] == 0xb555 && halves[2] == 0x7c00 &&
     vload_half(1, (half*)halves) == -0x1.554p-2f);

  IS(get_work_dim() == 2 && get_num_groups(0) == 2 && get_global_size(0) == 80 && get_global_offset(1) == 0);
}
