// The blocks of kernels_cl/knn/blocks.h, in Highway.
#include <bit>
#include <cmath>

#include "host/workloads/knn/backends.hpp"
#include "runtime/cpu/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/knn/openmp.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::knn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_NATIVE_FMA

using std::fma;
using std::sqrt;
using longlong = std::int64_t;
using ulong = std::uint64_t;

template <class T, int METRIC>
struct Blocks {
  using Tag = hn::CappedTag<T, cpu::kMostVectorBytes / sizeof(T)>;
  using vector = cpu::Sized<hn::Vec<Tag>>;
  static constexpr unsigned LANES = hn::MaxLanes(Tag());
  static constexpr unsigned VECTORS = LANES * sizeof(T) == 64 ? 4 : 2;

#define INLINE static HWY_INLINE
#define GLOBAL
#define FOR_EACH(i, count) _Pragma("GCC unroll 4") for (unsigned i = 0; i < (count); ++i)
  INLINE vector load_lanes(const T* from) { return hn::LoadU(Tag(), from); }
  INLINE void store_lanes(vector value, T* to) { hn::StoreU(value, Tag(), to); }
  INLINE vector splat(T value) { return hn::Set(Tag(), value); }
  INLINE vector fused(vector a, vector b, vector c) { return hn::MulAdd(a, b, c); }
  INLINE vector least(vector a, vector b) { return hn::Min(a, b); }
  INLINE ulong lowest_bit(ulong bits) { return static_cast<ulong>(std::countr_zero(bits)); }
  INLINE void prefetch_line(const T* address) { hwy::Prefetch(address); }
  INLINE unsigned lanes_within(vector values, vector bounds) {
    std::uint8_t bits[8]{};
    hn::StoreMaskBits(Tag(), hn::Le(values, bounds), bits);
    return bits[0] | unsigned{bits[1]} << 8;
  }
#include "kernels_cl/knn/metric.h"

// Included after the metric, which it uses.
#include "kernels_cl/knn/heap.h"

// Included after the heap, which it uses.
#include "kernels_cl/knn/blocks.h"

  static HWY_NOINLINE void search_from(const Task& task, const Extent& whole, std::size_t first,
                                       std::size_t part, std::int64_t* indices, T* distances,
                                       const T* references, const T* queries) {
    const auto packed = hwy::AllocateAligned<T>(WIDTH * task.dimensions);
    search_block(indices, distances, references, queries, packed.get(), whole, first, part, task.finished);
  }

  static void run(Call& call, const Task& task) {
    const Extent whole{task.count,
                       task.dimensions,
                       task.k,
                       task.query_count(),
                       scattering_stride(ceil_div(task.count, RUN)),
                       parts_for(call, task, WIDTH)};
    const auto references = task.references.as<T>().read();
    const auto queries = task.queries.as<T>().read();
    const Found heaps = heaps_for(task, whole.parts);
    const auto indices = overwrite<std::int64_t>(heaps.indices);
    const auto keys = overwrite<T>(heaps.distances);
    call.in_steps(task.query_count(), WIDTH * call.info().compute_units,
                  [&](std::size_t begin, std::size_t end) {
                    call.on_host([&] {
                      cpu::parallel_for(ceil_div(end - begin, WIDTH) * whole.parts,
                                        {.schedule = cpu::Schedule::dynamic}, [&](std::size_t turn) {
                                          search_from(task, whole, begin + turn / whole.parts * WIDTH,
                                                      turn % whole.parts, indices.data(), keys.data(),
                                                      references.data(), queries.data());
                                        });
                    });
                  });
    if (whole.parts == 1) return;
    const auto merged_indices = overwrite<std::int64_t>(task.found.indices);
    const auto distances = overwrite<T>(task.found.distances);
    call.on_host([&] {
      cpu::parallel_for(whole.queries, {}, [&](std::size_t query) {
        merge_parts(merged_indices.data(), distances.data(), indices.data(), keys.data(), whole, query,
                    task.finished);
      });
    });
  }
};

void run_task(Call& call, const Task& task) {
  visit_search<Blocks>(task.references.dtype(), task.metric, [&](auto blocks) { blocks.run(call, task); });
}

#else

// An unfused sum would round differently from the definition.
void run_task(Call& call, const Task& task) {
  call.note("this CPU's vectors have no fused multiply-add, so the plain loop ran");
  run_plain(call, task);
}

#endif

}  // namespace polykern::workloads::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::knn {

POLYKERN_FOR_EACH_TARGET(run_task);

void run_simd(Call& call, const Task& task) { POLYKERN_BEST_TARGET(run_task)(call, task); }

}  // namespace polykern::workloads::knn
#endif
