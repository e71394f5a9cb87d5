// The blocks of kernels_cl/sort/blocks.h, on threads. Wider vectors would not help them.
#include <hwy/base.h>
#include <hwy/cache_control.h>

#include <cstring>

#include "host/workloads/sort/keys.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::sort {
namespace {

using uint = std::uint32_t;
using longlong = std::int64_t;
using ulong = std::uint64_t;

// Non-temporal stores, which avoid reading what is about to be overwritten. Borrowed memory may not be
// aligned for them.
template <class Element, std::size_t kCount>
HWY_INLINE void copy_queue(Element* to, const Element (&from)[kCount]) {
  if (reinterpret_cast<std::uintptr_t>(to) % 64 != 0) return void(std::memcpy(to, from, sizeof(from)));
#if HWY_ARCH_X86_64
  for (std::size_t i = 0; i < sizeof(from) / 16; ++i)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i,
                     _mm_load_si128(reinterpret_cast<const __m128i*>(from) + i));
#else
  std::memcpy(to, from, sizeof(from));
#endif
}

template <class Order>
struct Radix {
  using Bits = typename Order::Bits;
#define INLINE static HWY_INLINE
#define GLOBAL
  INLINE uint digit_of(Bits key, uint shift) { return Order::digit_of(key, shift); }
#include "kernels_cl/sort/blocks.h"
#include "kernels_cl/sort/cached.h"

  static void run_in_cache(Call& call, const Task& task) {
    const auto count = static_cast<uint>(task.count());
    const auto keys = task.keys.read_bytes().as<const Bits>();
    const auto sorted = overwrite<Bits>(task.sorted.keys);
    const auto spare = std::make_unique_for_overwrite<Bits[]>(count);
    if (!task.sorted.indices)
      return call.on_host(
          [&] { sort_in_cache(sorted.data(), keys.data(), spare.get(), nullptr, nullptr, false, count); });
    const auto indices = overwrite<std::int64_t>(*task.sorted.indices);
    const auto spare_indices = std::make_unique_for_overwrite<std::int64_t[]>(count);
    call.on_host([&] {
      sort_in_cache(sorted.data(), keys.data(), spare.get(), indices.data(), spare_indices.get(), true,
                    count);
    });
  }

  static void run_pass(Call& call, std::size_t blocks, uint shift, const Columns& to, const Columns& from) {
    const auto keys = from.keys.read_bytes().as<const Bits>();
    const auto sorted = overwrite<Bits>(to.keys);
    const auto sorted_indices = overwrite<std::int64_t>(to.indices.value_or(AnyArray()));
    const auto indices = from.indices.value_or(AnyArray()).read_bytes().as<const std::int64_t>();
    std::vector<ulong> counts(blocks * kDigits);
    call.on_host([&] {
      cpu::parallel_for(blocks, {}, [&](std::size_t block) {
        count_block(counts.data(), keys.data(), block, blocks, keys.size(), shift);
      });
      cpu::parallel_for(blocks, {}, [&](std::size_t block) {
        if (indices.empty()) {
          scatter_block(sorted.data(), keys.data(), nullptr, nullptr, false, counts.data(), block, blocks,
                        keys.size(), shift);
        } else {
          scatter_block(sorted.data(), keys.data(), sorted_indices.data(), indices.data(), true,
                        counts.data(), block, blocks, keys.size(), shift);
        }
        hwy::FlushStream();
      });
    });
  }
};

}  // namespace

void run_radix(Call& call, const Task& task) {
  visit_keys(task, [&]<class Order>(Order) {
    if (suits_one_core(call, task)) return Radix<Order>::run_in_cache(call, task);
    in_passes(call, task, task.radix_passes(), [&](std::size_t pass, const Columns& to, const Columns& from) {
      Radix<Order>::run_pass(call, blocks_for(call, task), static_cast<uint>(8 * pass), to, from);
    });
  });
}

}  // namespace polykern::workloads::sort
