#include "host/workloads/zoom/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/workloads/zoom/big_real.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::workloads::zoom {
namespace {

using Wide = Perturbation::Wide;

// A skip drops delta^2 where that is below 2^this of 2 Z delta. The errors of a whole orbit then add up to
// moving its pixel by well under a thousandth of its width.
constexpr double kLog2Tolerance = -36;
// A smaller point of the reference is stored at this size, with an exponent for the rest.
constexpr long kLeastStoredExponent = -600;

using Orbit = std::vector<Perturbation::Point>;

double norm_at(double exponent) {
  return std::exp2(2 * std::max<double>(exponent, Perturbation::kLeastPlainExponent));
}

Orbit orbit_of(const Reference& reference, std::uint32_t iterations, const std::stop_token& stop) {
  BigOrbit big(reference.bits, reference.re, reference.im);
  Orbit orbit{{.small_norm = norm_at(-INFINITY)}};
  for (double norm = 0; orbit.size() <= iterations && norm <= 4 + Perturbation::brink_width();) {
    if (stop.stop_requested()) throw Cancelled("the reference orbit was stopped");
    norm = big.step();
    long re_exponent = 0;
    long im_exponent = 0;
    const double re = big.re.mantissa(re_exponent);
    const double im = big.im.mantissa(im_exponent);
    const long larger = re == 0 ? im_exponent : im == 0 ? re_exponent : std::max(re_exponent, im_exponent);
    const long exponent = std::min(larger - kLeastStoredExponent, 0L);
    // A part far below the other is dropped, since its products would be denormals, which are slow.
    const auto stored = [&](double part, long own) {
      return own < larger - 200 ? 0 : std::ldexp(part, static_cast<int>(own - exponent));
    };
    const bool is_on_brink = std::fabs(norm - 4) <= Perturbation::brink_width();
    long slack_exponent = 0;
    const double slack = is_on_brink ? big.slack(slack_exponent) : 0;
    orbit.push_back({.z = {stored(re, re_exponent), stored(im, im_exponent)},
                     .small_norm = is_on_brink ? INFINITY : orbit[0].small_norm,
                     .slack = slack,
                     .slack_exponent = static_cast<int>(slack_exponent),
                     .exponent = static_cast<int>(std::max<long>(exponent, Perturbation::kExponentOfZero))});
  }
  return orbit;
}

// delta <- a delta + b dc, for |delta| < 2^log2_radius.
struct Linear {
  Wide a;
  Wide b;
  double log2_radius;
};

double log2_of(Wide z) { return std::log2(z.re * z.re + z.im * z.im) / 2 + z.exponent; }

Linear one_step(const Perturbation::Point& point) {
  Wide z = Perturbation::wide_point(&point);
  ++z.exponent;
  // No orbit may escape unseen within a skip.
  const double room =
      std::isinf(point.small_norm) ? std::log2(std::max(point.slack, 0.0)) + point.slack_exponent - 3 : 0;
  return {z, {1, 0, 0}, std::min(log2_of(z) + kLog2Tolerance, room)};
}

// What `first` leaves must be within the radius of `second`, for any dc in the view.
Linear joined(const Linear& first, const Linear& second, double log2_view) {
  const Wide a = Perturbation::wide_product(second.a, first.a);
  const double used = std::exp2(log2_of(first.b) + log2_view - second.log2_radius);
  const double room = used < 1 ? second.log2_radius + std::log2(1 - used) - log2_of(first.a) : -INFINITY;
  return {Perturbation::normalised(a.re, a.im, a.exponent),
          Perturbation::wide_sum(Perturbation::wide_product(second.a, first.b), second.b),
          std::min(first.log2_radius, room)};
}

// Fills in the tree of skips, and marks in the orbit where they hold.
void build_skips(Orbit& orbit, double log2_view, const Array<Perturbation::Skip>& tree,
                 const std::stop_token& stop) {
  const auto skips = tree.write();
  constexpr std::size_t kShortest = Perturbation::kShortestSkip;
  std::vector<Linear> unpaired;  // one for each bit of the number of blocks so far
  for (std::uint32_t block = 0; block < skips.size() / 2; ++block) {
    if (stop.stop_requested()) throw Cancelled("the reference orbit was stopped");
    Linear linear = one_step(orbit.at(1 + block * kShortest));
    for (std::size_t step = 1; step < kShortest; ++step)
      linear = joined(linear, one_step(orbit.at(1 + block * kShortest + step)), log2_view);
    for (std::uint32_t level = 0;; ++level) {
      // A normalised number is below 2^(exponent + 1.5).
      const double radius =
          std::max<double>(std::floor(linear.log2_radius - 0.5), Perturbation::kExponentOfZero);
      skips[Perturbation::skip_index(block + 1 - (1U << level), level)] = {
          {linear.a.re, linear.a.im}, {linear.b.re, linear.b.im}, linear.a.exponent,
          linear.b.exponent,          static_cast<int>(radius),   0};
      if (double& small = orbit[1 + block * kShortest].small_norm; level == 0)
        small = std::max(small, norm_at(radius));
      if ((block >> level & 1U) == 0) break;
      linear = joined(unpaired.back(), linear, log2_view);
      unpaired.pop_back();
    }
    unpaired.push_back(linear);
  }
}

double log2_spacing(const fractal::Scene& scene) { return std::log2(scene.spacing) + scene.spacing_exponent; }

}  // namespace

Reference::Reference(const Decimal& centre_re, const Decimal& centre_im, const fractal::Scene& scene)
    : re(centre_re.text()),
      im(centre_im.text()),
      bits(96 + std::max(0L, std::lround(-log2_spacing(scene)))),
      iterations_(scene.iterations),
      log2_radius_(log2_spacing(scene) +
                   std::log2(kWidestLook * (std::hypot(scene.middle_column, scene.middle_row) + 1))) {
  if (iterations_ > kMostDeepIterations) {
    throw InputError(
        fmt::format("a deep zoom may have up to {} `iterations`, not {}", kMostDeepIterations, iterations_));
  }
}

const Tables& Reference::prepare(const std::stop_token& stop) const {
  const std::scoped_lock lock(mutex_);
  if (tables_) return *tables_;
  const os::DefaultFloatMode mode;
  constexpr std::size_t kPeakBytesPerStep = 92;
  core::require_host_memory(iterations_ * kPeakBytesPerStep, "a reference orbit of so many iterations");
  Orbit orbit = orbit_of(*this, iterations_, stop);
  const std::size_t blocks = (std::max<std::size_t>(orbit.size(), 2) - 2) / Perturbation::kShortestSkip;
  const Array<Perturbation::Skip> skips({2 * blocks});
  build_skips(orbit, log2_radius_, skips, stop);
  return tables_.emplace(Tables{Array<Perturbation::Point>::copy_of(orbit), skips});
}

Perturbation::DeepView Reference::view_of(const fractal::Scene& scene, bool keeps_last) const {
  const auto length = static_cast<std::uint32_t>(prepare().orbit.size() - 1);
  return {scene.middle_column,
          scene.middle_row,
          scene.spacing,
          keeps_last ? 4 + Perturbation::brink_width() / 2 : 4,
          scene.spacing_exponent,
          scene.iterations,
          length,
          scene.width};
}

}  // namespace polykern::workloads::zoom
