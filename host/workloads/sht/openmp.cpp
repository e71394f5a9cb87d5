// The blocks and the FFT of kernels_cl/sht, in Highway.
#include "host/workloads/sht/backends.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/sht/openmp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::sht::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR

template <class T>
struct Vectors {
  using Tag = hn::CappedTag<T, cpu::kMostVectorBytes / sizeof(T)>;
  using Lanes = cpu::Sized<hn::Vec<Tag>>;
  static constexpr unsigned BATCH = hn::MaxLanes(Tag());

  static HWY_INLINE Lanes load_lanes(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store_lanes(Lanes value, T* to) { hn::StoreU(value, Tag(), to); }
  static HWY_INLINE Lanes splat(T value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Lanes fused(Lanes a, Lanes b, Lanes c) { return hn::MulAdd(a, b, c); }

  using DoubleTag = hn::CappedTag<double, cpu::kMostVectorBytes / sizeof(double)>;
  using Doubles = cpu::Sized<hn::Vec<DoubleTag>>;
  static constexpr std::size_t DOUBLE_LANES = hn::MaxLanes(DoubleTag());

  static HWY_INLINE Doubles load_doubles(const double* from) { return hn::LoadU(DoubleTag(), from); }
  static HWY_INLINE void store_doubles(Doubles value, double* to) { hn::StoreU(value, DoubleTag(), to); }
  static HWY_INLINE Doubles splat_doubles(double value) { return hn::Set(DoubleTag(), value); }
  static HWY_INLINE Doubles fused_doubles(Doubles a, Doubles b, Doubles c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE Doubles fused_minus(Doubles a, Doubles b, Doubles c) { return hn::MulSub(a, b, c); }

  // clang-format off
#include "host/workloads/sht/threads.inc"
#include "kernels_cl/sht/blocks.h"
#include "kernels_cl/sht/recurrence.h"
  // clang-format on

  static HWY_NOINLINE void transform_order(T* room, const Task& task, Pair* to, const Pair* from,
                                           const T* table, const T* weights, uint m) {
    if (task.direction == Direction::synthesis)
      return synthesize_order(room, to, from, table, task.sphere, m);
    analyze_order(room, to, from, table, weights, task.sphere, m);
  }

  static void recurrence(Call& call, const Task& task) {
    const auto from = task.from.read_bytes().as<const Pair>();
    const auto to = output_of(task).template as<Pair>();
    const auto sines = task.tables.sines.read();
    const auto starts = task.tables.starts.read();
    const auto steps = task.tables.steps.read();
    const auto weights = task.tables.weights.read_bytes().as<const T>();
    call.on_host([&] {
      cpu::share_loop(task.end - task.begin, {.schedule = cpu::Schedule::dynamic}, [&](cpu::Turns& turns) {
        const Room<double> room(ROOM_PER_RING * round_up(task.sphere.northern, PANEL_RINGS));
        turns.for_each([&](uint order) {
          transform_by_recurrence(room.memory, to.data(), from.data(), sines.data(), starts.data(),
                                  steps.data(), weights.data(), task.sphere, task.begin + order,
                                  task.direction == Direction::synthesis);
        });
      });
    });
  }
};

void choose_stages(Stages& stages, Call& call, DType precision) {
  stages = precision == DType::f32 ? Vectors<float>::stages(call) : Vectors<double>::stages(call);
  stages.recurrence = std::bind_front(
      precision == DType::f32 ? Vectors<float>::recurrence : Vectors<double>::recurrence, std::ref(call));
}

#else

void choose_stages(Stages& stages, Call& call, DType precision) {
  call.note("this CPU's vectors have no fused multiply-add, so the plain loops ran");
  stages = plain_stages(call, precision);
}

#endif

}  // namespace polykern::workloads::sht::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::sht {

POLYKERN_FOR_EACH_TARGET(choose_stages);

Stages simd_stages(Call& call, DType precision) {
  Stages stages;
  POLYKERN_BEST_TARGET(choose_stages)(stages, call, precision);
  return stages;
}

}  // namespace polykern::workloads::sht
#endif
