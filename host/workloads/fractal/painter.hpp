#pragma once

#include <polykern/routine.hpp>

#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"

namespace polykern::workloads::fractal {

struct Paints : ScalarFormulas<float> {
#include "host/workloads/drawing/kernel_macros.inc"

#include "kernels_cl/fractal/paint.h"

#include "host/workloads/drawing/end_kernel_macros.inc"
};

/// A palette as the tables of kernels_cl/fractal/paint.h, which stay on a device from one band to the next.
class Painter {
 public:
  /// It fills in the painting's `entries`.
  Painter(const drawing::Palette& palette, Paints::Painting painting);

  Kernel kernel(Call& call) const;
  /// Colours `rows` rows from their samples. `excesses` matter only if the painting is smooth.
  void launch(Call& call, const Kernel& kernel, std::size_t rows, const AnyArray& picture,
              const AnyArray& counts, const AnyArray& excesses) const;
  /// One row of them, on the calling thread.
  void paint_row(std::uint32_t row, std::byte* picture, const std::uint32_t* counts,
                 const float* excesses) const;

 private:
  bool only_looks_up() const {
    return !painting_.is_smooth && painting_.samples == 1 && painting_.depth == 8;
  }

  Paints::Painting painting_;
  Array<std::uint32_t> run_starts_;
  Array<std::uint32_t> colours_;
  Array<float> lights_;
};

}  // namespace polykern::workloads::fractal
