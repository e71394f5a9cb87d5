#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <polykern/error.hpp>

#include "host/workloads/random.hpp"
#include "host/workloads/zoom/big_real.hpp"
#include "host/workloads/zoom/zoom.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::zoom {
namespace {

// In widths of a sample.
constexpr double kNudge = 1e-3;

std::uint32_t exact_count(const fractal::Scene& scene, double column, double row,
                          const std::stop_token& stop) {
  const Reference& reference = *scene.reference;
  BigOrbit orbit(reference.bits + 64, reference.re, reference.im);
  const auto move = [&](BigReal& part, double samples) {
    BigReal distance(128);
    mpfr_set_d(distance.get(), scene.spacing, MPFR_RNDN);
    mpfr_mul_d(distance.get(), distance.get(), samples, MPFR_RNDN);
    mpfr_mul_2si(distance.get(), distance.get(), scene.spacing_exponent, MPFR_RNDN);
    mpfr_add(part.get(), part.get(), distance.get(), MPFR_RNDN);
  };
  move(orbit.c_re, column - scene.middle_column);
  move(orbit.c_im, scene.middle_row - row);
  std::uint32_t count = 0;
  for (bool is_within = true; count < scene.iterations && is_within; ++count) {
    if (stop.stop_requested()) throw Cancelled("the check was stopped");
    const double norm = orbit.step();
    long exponent = 0;
    is_within = norm < 3.9 || orbit.slack(exponent) > 0;
  }
  return count;
}

// As many as take a few seconds, if no orbit escapes.
std::size_t points_per_row(const fractal::Scene& scene) {
  const double words = static_cast<double>(scene.reference->bits) / 64;
  const double seconds = scene.iterations * (2e-7 + 6e-9 * std::pow(words, 1.6));
  return static_cast<std::size_t>(std::min<double>(std::clamp(0.5 / seconds, 3.0, 64.0), scene.width));
}

}  // namespace

// Where counts are chaotic, no finite precision gets them all. So a wrong count is excused if the right one
// itself changes within a tiny part of the sample.
Verdict verify_in_full_precision(const fractal::Scene& scene, const std::vector<std::uint32_t>& rows,
                                 const std::stop_token& stop) {
  const cpu::Loop loop{.schedule = cpu::Schedule::dynamic};
  std::vector<std::vector<std::uint32_t>> counts(rows.size(), std::vector<std::uint32_t>(scene.width));
  cpu::parallel_for(rows.size(), loop,
                    [&](std::size_t index) { count_on_host(scene, {rows[index], 1}, counts[index].data()); });

  const std::size_t across = points_per_row(scene);
  const std::size_t points = rows.size() * across;
  Verdict verdict{true};
  std::size_t chaotic = 0;
  std::mutex mutex;
  cpu::parallel_for(points, loop, [&](std::size_t point) {
    const std::uint32_t row = rows[point / across];
    const std::size_t stretch = scene.width / across;
    const std::size_t column = point % across * scene.width / across + random_bits(row, point) % stretch;
    const auto count_at = [&](double right, double down) {
      return exact_count(scene, static_cast<double>(column) + right, row + down, stop);
    };
    const std::uint32_t got = counts[point / across][column];
    const std::uint32_t right = count_at(0, 0);
    if (got == right) return;
    const bool is_chaotic = count_at(kNudge, 0) != right || count_at(-kNudge, 0) != right ||
                            count_at(0, kNudge) != right || count_at(0, -kNudge) != right;
    const std::scoped_lock lock(mutex);
    chaotic += is_chaotic ? 1 : 0;
    if (!is_chaotic)
      verdict = {false, "",
                 fmt::format("the count in row {}, column {} is {}, and in full precision {}", row, column,
                             got, right)};
  });
  verdict.method = fmt::format("{} pixels in full precision", points);
  if (chaotic != 0) verdict.method += fmt::format(", of which {} were too chaotic to judge", chaotic);
  verdict.conclusive = 2 * chaotic < points;
  return verdict;
}

}  // namespace polykern::workloads::zoom
