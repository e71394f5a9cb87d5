#pragma once

#include <atomic>

#include "host/workloads/fractal/scalar_formulas.hpp"
#include "kernels_cl/flame/variation_list.h"

namespace polykern::workloads::flame {

/// The kernels' own code and structs, with every variation.
struct Kernels : fractal::ScalarFormulas<float> {
  static constexpr ulong USED_VARIATIONS = ~ulong{0};
  static constexpr int TILE_COLUMNS = 64;
  static constexpr int TILE_ROWS = 32;

  static ulong add_to_word(ulong* word, ulong added) {
    return std::atomic_ref(*word).fetch_add(added, std::memory_order_relaxed);
  }
  static void count_one(uint* counter) { std::atomic_ref(*counter).fetch_add(1, std::memory_order_relaxed); }

#include "host/workloads/drawing/kernel_macros.inc"
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"  // every variation has the same ones

#include "kernels_cl/flame/histogram.h"

#include "kernels_cl/flame/attractors.h"
#include "kernels_cl/flame/game.h"
#include "kernels_cl/flame/tone.h"

#pragma GCC diagnostic pop
#include "host/workloads/drawing/end_kernel_macros.inc"
};

}  // namespace polykern::workloads::flame
