// The blocks and the FFT of kernels_cl/sht, in Highway.
#include "host/workloads/sht/backends.hpp"
#include "runtime/cpu/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/sht/openmp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::sht::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR

template <class T>
struct Vectors {
  using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
  using Lanes = hn::Vec<Tag>;
  static constexpr unsigned BATCH = hn::MaxLanes(Tag());

  static HWY_INLINE Lanes load_lanes(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store_lanes(Lanes value, T* to) { hn::StoreU(value, Tag(), to); }
  static HWY_INLINE Lanes splat(T value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Lanes fused(Lanes a, Lanes b, Lanes c) { return hn::MulAdd(a, b, c); }

  // clang-format off
#include "host/workloads/sht/threads.inc"
#include "kernels_cl/sht/blocks.h"
#include "kernels_cl/sht/thin.h"
  // clang-format on

  static HWY_NOINLINE void transform_order(T* room, const Task& task, Pair* to, const Pair* from,
                                           const T* table, const T* weights, uint m) {
    transform_order_on_core(room, to, from, table, weights, task.sphere, m,
                            task.direction == Direction::synthesis);
  }
};

void choose_stages(Stages& stages, Call& call, DType precision) {
  stages = precision == DType::f32 ? Vectors<float>::stages(call) : Vectors<double>::stages(call);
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

HWY_EXPORT(choose_stages);

Stages simd_stages(Call& call, DType precision) {
  Stages stages;
  HWY_DYNAMIC_DISPATCH(choose_stages)(stages, call, precision);
  return stages;
}

}  // namespace polykern::workloads::sht
#endif
