// kernels_cl/matmul/blocks.h, compiled for each of Highway's instruction sets.
#include "host/workloads/matmul/grid.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/os/pages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/matmul/openmp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::matmul::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Blocks {
  using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
  using vector = hn::Vec<Tag>;
  using Input = T;
  using Output = T;
  static constexpr uint LANES = hn::MaxLanes(Tag());
  static constexpr uint VECTORS = LANES * sizeof(T) == 64 ? 4 : 2;
  static constexpr bool HALF_INPUTS = false;
  static constexpr bool HALF_OUTPUT = false;
  uint DEPTH;

  static HWY_INLINE vector load_lanes(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE vector load_inputs(const T* from) { return load_lanes(from); }
  static HWY_INLINE void store_lanes(vector value, T* to) { hn::StoreU(value, Tag(), to); }
  static HWY_INLINE vector splat(T value) { return hn::Set(Tag(), value); }
  static HWY_INLINE vector fused(vector a, vector b, vector c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE T read_input(const T* from) { return *from; }
  static HWY_INLINE uint smaller(uint a, uint b) { return a < b ? a : b; }
  static HWY_INLINE void prefetch_line(const T* address) { __builtin_prefetch(address, 0, 2); }
  static HWY_INLINE const T* rows_of_a(bool in_place, const T* corner, const T* turned) {
    return in_place ? corner : turned;
  }
  static HWY_INLINE void update(T* c, T sum, T alpha, T beta) {
    *c = beta == 0 ? alpha * sum : alpha * sum + beta * *c;
  }

#define INLINE HWY_INLINE
#define GLOBAL
#define A_SPACE
#define FOR_EACH(i, count) _Pragma("GCC unroll 8") for (uint i = 0; i < (count); ++i)
#define UNROLL_DEPTH _Pragma("GCC unroll 2")
#include "kernels_cl/matmul/blocks.h"

  // `room` holds a panel and then the transposed rows.
  HWY_NOINLINE void multiply_group(const Task& task, const Grid& grid, uint group, T* c, const T* a,
                                   const T* b, T alpha, T beta, T* room) {
    const Layout& layout = grid.layout;
    const Part part = part_of(layout, group, grid.tile_rows, grid.tile_columns);
    const uint rows = smaller(grid.tile_rows, layout.m - part.row);
    const uint depth = part.k_end - part.k_begin;
    c += part.c_offset + ulong{part.row} * layout.n + part.column;
    a += part.a_offset + index_of(part.row, part.k_begin, layout.a_pitch, task.a_along_k);
    b += part.b_offset + index_of(part.column, part.k_begin, layout.b_pitch, task.b_along_k);
    if (task.is_thin())
      return multiply_thin(c, a, b, layout.a_pitch, rows, depth, alpha, beta, task.a_along_k, room);
    multiply_block(c, a, b, layout, rows, smaller(grid.tile_columns, layout.n - part.column), depth, alpha,
                   beta, task.a_along_k, task.b_along_k, room, room + std::size_t{DEPTH} * grid.tile_columns);
  }

  std::size_t room_bytes(const Grid& grid) const {
    return (std::size_t{DEPTH} * grid.tile_columns + TURNED_ROWS * (std::size_t{DEPTH} + 16) +
            grid.tile_rows) *
           sizeof(T);
  }
};

// Kept from call to call: fresh pages would cost a small product more than its arithmetic. A whole huge page
// also spreads evenly over the sets of the L2 cache.
inline std::byte* room_for_thread(std::size_t bytes) {
  thread_local os::Pages pages;
  thread_local std::size_t held = 0;
  if (bytes > held) {
    const std::size_t wanted = std::max<std::size_t>(bytes, 2 << 20);
    pages = os::Pages(wanted);
    held = wanted;
  }
  return pages.data();
}

template <class T>
void multiply_all(Call& call, const Task& task) {
  const Grid grid = grid_for_cores(call, task);
  const std::size_t splits = grid.layout.splits;
  const std::size_t size = task.m * task.n;
  const auto alpha = static_cast<T>(task.alpha);
  const auto beta = static_cast<T>(task.beta);
  const auto a = task.a.as<T>().read();
  const auto b = task.b.as<T>().read();
  const HostView<T> c = task.beta == 0 ? overwrite<T>(task.c) : task.c.as<T>().write();
  std::vector<T> slabs(splits > 1 ? splits * c.size() : 0);
  Blocks<T> blocks{static_cast<uint>(call.parameter("DEPTH"))};

  call.in_steps(
      grid.groups, call.info().compute_units,
      [&](std::size_t begin, std::size_t end) {
        call.on_host([&] {
          cpu::parallel_for(end - begin, {.schedule = cpu::Schedule::dynamic}, [&](std::size_t turn) {
            blocks.multiply_group(task, grid, begin + turn, splits > 1 ? slabs.data() : c.data(), a.data(),
                                  b.data(), splits > 1 ? 1 : alpha, splits > 1 ? 0 : beta,
                                  reinterpret_cast<T*>(room_for_thread(blocks.room_bytes(grid))));
          });
        });
      },
      share_of(call, task));
  if (splits == 1) return;
  call.on_host([&] {
    for (std::size_t matrix = 0; matrix < task.batch; ++matrix) {
      T* sums = &slabs[matrix * splits * size];
      for (std::size_t split = 1; split < splits; ++split) {
        for (std::size_t i = 0; i < size; ++i) sums[i] += sums[split * size + i];
      }
      for (std::size_t i = 0; i < size; ++i) Blocks<T>::update(&c[matrix * size + i], sums[i], alpha, beta);
    }
  });
}

void run_task(Call& call, const Task& task) {
  task.a.dtype() == DType::f32 ? multiply_all<float>(call, task) : multiply_all<double>(call, task);
}

}  // namespace polykern::workloads::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::matmul {

HWY_EXPORT(run_task);

void run_simd(Call& call, const Task& task) { HWY_DYNAMIC_DISPATCH(run_task)(call, task); }

}  // namespace polykern::workloads::matmul
#endif
