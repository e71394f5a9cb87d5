// kernels_cl/matmul/blocks.h, compiled for each of Highway's instruction sets.
#include "host/workloads/matmul/cores.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/prefetch.hpp"
#include "runtime/os/pages.hpp"
#include "runtime/os/per_thread.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/matmul/openmp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::matmul::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T, class Input>
struct Blocks {
  using Tag = hn::CappedTag<T, cpu::kMostVectorBytes / sizeof(T)>;
  using HalfTag = hn::Rebind<hwy::float16_t, Tag>;
  using vector = cpu::Sized<hn::Vec<Tag>>;
  static constexpr uint LANES = hn::MaxLanes(Tag());
  static constexpr uint VECTORS = LANES * sizeof(T) == 64 ? 4 : 2;
  static constexpr bool kHalfInputs = std::is_same_v<Input, Half>;
  // Elsewhere Highway may emulate the conversions, without infinities, NaN or rounding to nearest.
  static constexpr bool kConvertsHalves = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
  uint DEPTH;

  static HWY_INLINE vector load_lanes(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store_lanes(vector value, T* to) { hn::StoreU(value, Tag(), to); }
  static HWY_INLINE vector splat(T value) { return hn::Set(Tag(), value); }
  static HWY_INLINE vector fused(vector a, vector b, vector c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE vector last_lanes(vector value, uint count) {
    return hn::IfThenZeroElse(hn::FirstN(Tag(), LANES - count), hn::Vec<Tag>(value));
  }
#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE vector even_lanes(vector low, vector /*high*/) { return low; }
  static HWY_INLINE vector odd_lanes(vector /*low*/, vector high) { return high; }
  template <class Lane>
  static HWY_INLINE auto load_ends(const Lane* from, uint /*count*/) {
    return hn::LoadU(hn::Rebind<Lane, Tag>(), from);
  }
  static HWY_INLINE void store_ends(vector value, T* to, uint /*count*/) { store_lanes(value, to); }
#else
  static HWY_INLINE vector even_lanes(vector low, vector high) { return hn::ConcatEven(Tag(), high, low); }
  static HWY_INLINE vector odd_lanes(vector low, vector high) { return hn::ConcatOdd(Tag(), high, low); }
  template <class Lane>
  static HWY_INLINE cpu::Sized<hn::Vec<hn::Rebind<Lane, Tag>>> load_ends(const Lane* from, uint count) {
    const hn::Rebind<Lane, Tag> whole;
    const hn::Half<decltype(whole)> end;
    return hn::Combine(whole, hn::LoadU(end, from + count - LANES / 2), hn::LoadU(end, from));
  }
  static HWY_INLINE void store_ends(hn::Vec<Tag> value, T* to, uint count) {
    const hn::Half<Tag> end;
    hn::StoreU(hn::LowerHalf(end, value), end, to);
    hn::StoreU(hn::UpperHalf(end, value), end, to + count - LANES / 2);
  }
#endif
  static HWY_INLINE T read_input(const Input* from) { return static_cast<T>(*from); }
  template <class Bits>
  static HWY_INLINE vector widened(Bits bits) {
    const auto value = hn::PromoteTo(Tag(), hn::BitCast(HalfTag(), bits));
    if (kConvertsHalves) return value;
    return hn::IfThenElse(hn::Lt(hn::Abs(value), splat(65536)), value,
                          hn::Or(value, hn::Set(Tag(), HUGE_VALF)));
  }
  static HWY_INLINE vector load_inputs(const Input* from) {
    if constexpr (kHalfInputs) {
      return widened(hn::LoadU(hn::RebindToUnsigned<HalfTag>(), &from->bits));
    } else {
      return load_lanes(from);
    }
  }
  static HWY_INLINE vector load_input_ends(const Input* from, uint count) {
    if constexpr (kHalfInputs) {
      return widened(load_ends(&from->bits, count));
    } else {
      return load_ends(from, count);
    }
  }
  static HWY_INLINE uint smaller(uint a, uint b) { return a < b ? a : b; }
  static HWY_INLINE ulong address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }
  static HWY_INLINE void prefetch_line(ulong address) {
    cpu::prefetch<2>(reinterpret_cast<const void*>(address));
  }
  static HWY_INLINE const T* source(bool copies, const T* copy, const Input* operand) {
    if constexpr (kHalfInputs) {
      return copy;
    } else {
      return copies ? copy : operand;
    }
  }

#define INLINE HWY_INLINE
#define GLOBAL
#define A_SPACE
#define B_SPACE
#define C_SPACE
#define a_source source
#define b_source source
#define FOR_EACH(i, count) _Pragma("GCC unroll 16") for (uint i = 0; i < (count); ++i)
#define UNROLL_DEPTH _Pragma("GCC unroll 1")
#include "kernels_cl/matmul/blocks.h"

  // C = alpha * sums + beta * C.
  template <class Output>
  static void store_sums(Output* c, const T* sums, std::size_t count, T alpha, T beta) {
    std::size_t i = 0;
    if constexpr (std::is_same_v<Output, Half> && kConvertsHalves) {
      for (; i + LANES <= count; i += LANES) {
        vector result = splat(alpha) * load_lanes(sums + i);
        if (beta != 0) result = result + splat(beta) * load_inputs(c + i);
        hn::StoreU(hn::DemoteTo(HalfTag(), result), HalfTag(), reinterpret_cast<hwy::float16_t*>(c + i));
      }
    }
    for (; i < count; ++i)
      c[i] = static_cast<Output>(beta == 0 ? alpha * sums[i] : alpha * sums[i] + beta * static_cast<T>(c[i]));
  }

  // A thread's room holds a panel, a band, and the sums for an f16 C.
  static std::size_t panel_size(const CpuBlocking& blocking) {
    return blocking.packs_b ? round_up(blocking.depth * round_up(blocking.columns, WIDTH), 16) : 0;
  }
  std::size_t band_size() const { return std::size_t{BAND_ROWS} * BAND_PITCH; }
  std::size_t room_bytes(const CpuBlocking& blocking) const {
    return (panel_size(blocking) + band_size() + MOST_SUMS) * sizeof(T);
  }

  HWY_NOINLINE void multiply_in_room(T* c, ulong c_pitch, const Input* a, const Input* b,
                                     const CorePlan& plan, const Block& block, T alpha, T beta, T* room) {
    multiply_block(c, c_pitch, a, b, plan.grid.layout, plan.blocking, block, alpha, beta, room,
                   room + panel_size(plan.blocking));
  }

  template <class Output>
  void multiply_group(const CorePlan& plan, uint group, Output* c, const Input* a, const Input* b, T alpha,
                      T beta, T* room) {
    const ulong pitch = plan.grid.layout.n;
    const Block block = block_of(plan.grid.layout, plan.blocking, group);
    c += block.c_offset;
    if constexpr (std::is_same_v<Output, Half>) {
      T* sums = room + panel_size(plan.blocking) + band_size();
      multiply_in_room(sums, block.columns, a, b, plan, block, 1, 0, room);
      for (std::size_t row = 0; row < block.rows; ++row)
        store_sums(c + row * pitch, sums + row * block.columns, block.columns, alpha, beta);
    } else {
      multiply_in_room(c, pitch, a, b, plan, block, alpha, beta, room);
    }
  }
};

// Kept from call to call: fresh pages would cost a small product more than its arithmetic. A whole huge page
// also spreads evenly over the sets of the L2 cache.
inline std::byte* room_for_thread(std::size_t bytes) {
  struct Room {
    os::Pages pages;
    std::size_t bytes = 0;
  };
  auto& [pages, held] = os::of_this_thread<Room>();
  if (bytes > held) {
    const std::size_t wanted = std::max<std::size_t>(bytes, 2 << 20);
    pages = os::Pages(wanted);
    held = wanted;
  }
  return pages.data();
}

template <class T, class Input, class Output>
void multiply_all(Call& call, const Task& task) {
  Blocks<T, Input> blocks{static_cast<uint>(call.parameter("DEPTH"))};
  const CorePlan plan = plan_for_cores(call, task, blocks.LANES * sizeof(T));
  const std::size_t splits = plan.grid.layout.splits;
  const std::size_t size = task.m * task.n;
  const auto alpha = static_cast<T>(task.alpha);
  const auto beta = static_cast<T>(task.beta);
  const auto a = task.a.as<Input>().read();
  const auto b = task.b.as<Input>().read();
  const HostView<Output> c = task.beta == 0 ? overwrite<Output>(task.c) : task.c.as<Output>().write();
  const auto slabs = splits > 1 ? std::make_unique_for_overwrite<T[]>(splits * c.size()) : nullptr;

  const auto multiply_groups = [&](std::size_t begin, std::size_t end) {
    const cpu::Loop loop{.parallel = plan.threads > 1,
                         .schedule = plan.is_short ? cpu::Schedule::fixed : cpu::Schedule::dynamic,
                         .chunk = ceil_div(end - begin, 32 * plan.threads)};
    cpu::share_loop(end - begin, loop, [&](cpu::Turns& turns) {
      T* room = reinterpret_cast<T*>(room_for_thread(blocks.room_bytes(plan.blocking)));
      turns.for_each([&](std::size_t turn) {
        if (splits > 1)
          return blocks.multiply_group(plan, begin + turn, slabs.get(), a.data(), b.data(), 1, 0, room);
        blocks.multiply_group(plan, begin + turn, c.data(), a.data(), b.data(), alpha, beta, room);
      });
    });
  };
  call.in_steps(
      plan.grid.groups, plan.threads,
      [&](std::size_t begin, std::size_t end) { call.on_host([&] { multiply_groups(begin, end); }); },
      share_of(call, task));
  if (splits == 1) return;
  call.on_host([&] {
    for (std::size_t matrix = 0; matrix < task.batch; ++matrix) {
      T* sums = &slabs[matrix * splits * size];
      for (std::size_t split = 1; split < splits; ++split) {
#pragma omp simd
        for (std::size_t i = 0; i < size; ++i) sums[i] += sums[split * size + i];
      }
      blocks.store_sums(&c[matrix * size], sums, size, alpha, beta);
    }
  });
}

void run_task(Call& call, const Task& task) {
  if (task.a.dtype() == DType::f64) return multiply_all<double, double, double>(call, task);
  if (task.a.dtype() == DType::f32) return multiply_all<float, float, float>(call, task);
  if (task.c.dtype() == DType::f32) return multiply_all<float, Half, float>(call, task);
  multiply_all<float, Half, Half>(call, task);
}

}  // namespace polykern::workloads::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::matmul {

POLYKERN_FOR_EACH_TARGET(run_task);

void run_simd(Call& call, const Task& task) { POLYKERN_BEST_TARGET(run_task)(call, task); }

}  // namespace polykern::workloads::matmul
#endif
