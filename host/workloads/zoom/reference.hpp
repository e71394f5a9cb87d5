#pragma once

#include <mutex>
#include <polykern/array.hpp>
#include <stop_token>

#include "host/workloads/fractal/scalar_formulas.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "host/workloads/zoom/decimal.hpp"

namespace polykern::workloads::zoom {

struct Perturbation : fractal::ScalarFormulas<double> {
#include "host/workloads/drawing/kernel_macros.inc"

#include "kernels_cl/zoom/perturbation.h"

#include "host/workloads/drawing/end_kernel_macros.inc"
};

/// The reference and its skips take 52 bytes for each.
constexpr std::uint32_t kMostDeepIterations = 100'000'000;

/// A reference also serves a view this many times as wide as its own.
constexpr double kWidestLook = 8;

/// What kernels_cl/zoom/perturbation.h reads.
struct Tables {
  Array<Perturbation::Point> orbit;
  Array<Perturbation::Skip> skips;
};

/// The orbit of a deep zoom's centre.
class Reference {
 public:
  /// Throws InputError for too many iterations. It computes nothing yet.
  Reference(const Decimal& centre_re, const Decimal& centre_im, const fractal::Scene& scene);

  /// Computes the tables, the first time.
  const Tables& prepare(const std::stop_token& stop = {}) const;
  Perturbation::DeepView view_of(const fractal::Scene& scene, bool keeps_last) const;

  const std::string re;
  const std::string im;
  const long bits;  ///< Enough to tell points apart that are far closer than two samples.

 private:
  std::uint32_t iterations_;
  double log2_radius_;  // of the view
  mutable std::mutex mutex_;
  mutable std::optional<Tables> tables_;
};

}  // namespace polykern::workloads::zoom
