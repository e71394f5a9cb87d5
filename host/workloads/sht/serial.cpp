#include "host/workloads/sht/backends.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/prefetch.hpp"

namespace polykern::workloads::sht {
namespace {

template <class T>
struct Plain {
  using Lanes = T;
  static constexpr unsigned BATCH = 1;

  static T load_lanes(const T* from) { return *from; }
  static void store_lanes(T value, T* to) { *to = value; }
  static T splat(T value) { return value; }
  static T fused(T a, T b, T c) { return a * b + c; }

  // clang-format off
#include "host/workloads/sht/threads.inc"
#include "kernels_cl/sht/sums.h"
  // clang-format on

  static void transform_order(T* /*room*/, const Task& task, Pair* to, const Pair* from, const T* table,
                              const T* weights, uint m) {
    const Sphere& sphere = task.sphere;
    for (uint level = 0; level < sphere.levels; ++level) {
      if (task.direction == Direction::synthesis) {
        for (uint ring = 0; ring < sphere.northern; ++ring)
          synthesize_wave(to, from, table, sphere, level, m, ring);
      } else {
        for (uint row = 0; row < degrees_of_order(sphere, m); ++row)
          analyze_coefficient(to, from, table, weights, sphere, level, m, row);
      }
    }
  }
};

}  // namespace

Stages plain_stages(Call& call, DType precision) {
  return precision == DType::f32 ? Plain<float>::stages(call) : Plain<double>::stages(call);
}

void tabulate_on_host(const Task& task, const AnyArray& table) {
  table.dtype() == DType::f32 ? Plain<float>::tabulate(task, table) : Plain<double>::tabulate(task, table);
}

}  // namespace polykern::workloads::sht
