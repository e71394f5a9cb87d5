#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "host/workloads/matmul/backends.hpp"

// Chooses the tiles of a product for kernels_cl/matmul/hopper, and deals them to the multiprocessors.
namespace polykern::workloads::matmul::hopper {

using uint = std::uint32_t;
using ulong = std::uint64_t;
using std::min;
#define INLINE inline
#include "kernels_cl/matmul/hopper/schedule.h"
#undef INLINE

enum class Arithmetic : std::uint8_t { f64, f32, f16, tf32, tf32x3 };

/// What is fixed when a kernel is built.
struct Build {
  uint warp_rows = 0;
  uint warp_columns = 0;
  bool swaps_operands = false;  ///< The kernel computes the transposed product.

  auto operator<=>(const Build&) const = default;
};

/// The variant's parameters. Zero leaves a choice to the cost model.
struct Wishes {
  std::size_t tile_m = 0;
  std::size_t tile_n = 0;
  std::size_t splits = 0;   ///< Of each tile that is left after the full waves.
  std::size_t helpers = 0;  ///< 1 shares those tiles among owners and helpers, where that is possible.
  std::size_t loads = 0;    ///< One of the following.
};
constexpr std::size_t kLoadsByItems = 1;
constexpr std::size_t kLoadsByEngine = 2;  ///< Wherever the alignment allows.
constexpr std::size_t kLoadsMixed = 3;     ///< Likewise, but rows shorter than a line go by items.

/// All that a plan depends on.
struct Problem {
  Sizes sizes;
  Arithmetic arithmetic = Arithmetic::f64;
  std::size_t output_bytes = 8;
  std::size_t multiprocessors = 0;
  std::size_t most_scratch_bytes = 0;
  Wishes wishes{};

  bool uses_wgmma() const { return arithmetic != Arithmetic::f64 && arithmetic != Arithmetic::f32; }
  uint input_bytes() const {
    return arithmetic == Arithmetic::f64 ? 8 : arithmetic == Arithmetic::f16 ? 2 : 4;
  }
  uint sum_bytes() const { return arithmetic == Arithmetic::f64 ? 8 : 4; }
};

struct Plan {
  Build build;
  Schedule schedule{};

  std::size_t tiles() const { return std::size_t{schedule.first_shared_tile} + schedule.shared_tiles; }
  std::size_t groups() const { return schedule.groups; }
  std::size_t tile_m() const { return (build.swaps_operands ? schedule.b : schedule.a).extent; }
  std::size_t tile_n() const { return (build.swaps_operands ? schedule.a : schedule.b).extent; }
  /// The elements of scratch for the sums of shared tiles.
  std::size_t partials() const {
    return std::size_t{schedule.shared_tiles} * sharers_of(schedule) * tile_m() * tile_n();
  }
};

/// Every plan that is worth weighing and meets the wishes.
std::vector<Plan> plans_for(const Problem& problem);

/// The time that a plan is expected to take, in cycles of an H100.
double cycles_of(const Problem& problem, const Plan& plan);

/// Throws UnsupportedError if no plan meets the wishes.
Plan fastest_plan(const Problem& problem);

}  // namespace polykern::workloads::matmul::hopper
