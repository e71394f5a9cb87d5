#include <algorithm>
#include <cmath>
#include <numbers>
#include <polykern/error.hpp>
#include <random>

#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

using workloads::fractal::scene_of;
using Point = std::complex<double>;

TEST_CASE_TEMPLATE("the fractals' own functions are within a few roundings of the true ones", T, float,
                   double) {
  using F = workloads::fractal::ScalarFormulas<T>;
  std::mt19937 random(1);
  std::uniform_real_distribution<T> unit(-1, 1);
  long double worst_sine = 0;
  long double worst_reciprocal = 0;
  for (int sample = 0; sample < 100000; ++sample) {
    const T x = unit(random) * (sample % 2 == 0 ? 4 : 600);
    const T y = unit(random) * T(7.1);
    const auto ours = F::sine({x, y});
    const auto error =
        std::complex<long double>(ours.re, ours.im) - std::sin(std::complex<long double>(x, y));
    worst_sine = std::max(worst_sine, std::abs(error) / std::cosh(y));
    const T positive = std::exp2(100 * unit(random));
    worst_reciprocal = std::max(worst_reciprocal,
                                std::fabs(static_cast<long double>(F::reciprocal(positive)) * positive - 1));
  }
  CHECK(worst_sine < 3 * std::numeric_limits<T>::epsilon());
  CHECK(worst_reciprocal < std::numeric_limits<T>::epsilon());
  CHECK(std::isnan(F::reciprocal(0)));
}

// The fractals as a textbook gives them, sharing nothing with the product.
std::uint32_t textbook_count(Fractal fractal, Point point, std::uint32_t iterations) {
  using enum Fractal;
  Point z = fractal == mandelbrot ? 0 : point;
  for (std::uint32_t count = 0; count < iterations; ++count) {
    if (!(fractal == julia_sine ? z.imag() * z.imag() < 50
                                : std::norm(z) < (fractal == mandelbrot ? 4 : 100)))
      return count;
    const Point cube = z * z * z;
    switch (fractal) {
      case mandelbrot:
        z = z * z + point;
        break;
      case julia:
        z = z * z + Point(-0.8, 0.156);
        break;
      case julia_rabbit:
        z = z * z + Point(-0.52, 0.57);
        break;
      case julia_sine:
        z = Point(1, 0.1) * std::sin(z);
        break;
      case julia_rational:
        z = (cube * z * z + 0.001) / cube;
        break;
      case julia_reciprocal:
        z = 1.0 / (Point(0.15, 0.15) * cube * z * z + cube + Point(-3, 3) * z);
        break;
    }
  }
  return iterations;
}

TEST_CASE("the reference counts as the textbook does, while orbits are too short for chaos to tell") {
  for (const Fractal fractal : kFractals) {
    for (const FractalView& view :
         {FractalView{fractal, 64, 32, 12}, FractalView{fractal, 61, 47, 20, {0.3, -0.2}, 3.3}}) {
      FractalView exact = view;
      exact.precision = DType::f64;
      const double spacing = view.span / static_cast<double>(view.width);
      std::vector<std::uint32_t> expected;
      for (std::size_t row = 0; row < view.height; ++row) {
        for (std::size_t column = 0; column < view.width; ++column) {
          const Point offset(column - view.width / 2.0, view.height / 2.0 - row);
          expected.push_back(textbook_count(fractal, view.center + offset * spacing, view.iterations));
        }
      }
      CAPTURE(describe(exact));
      CHECK(reference_counts(exact) == expected);
    }
  }
}

TEST_CASE_TEMPLATE("points that the cardioid and disc tests accept stay far from escaping", T, float,
                   double) {
  using F = workloads::fractal::ScalarFormulas<T>;
  const auto accepted = [](typename F::Complex c) {
    return F::outside_cardioid(c) < 0 || F::outside_disc(c) < 0;
  };
  T furthest = 0;
  for (int ray = 0; ray < 2000; ++ray) {
    // The last accepted point on a ray from the middle of either shape has the weakest pull.
    const auto along = [ray](double distance) {
      const Point c = (ray % 2 == 0 ? 0.0 : -1.0) + std::polar(distance, ray * std::numbers::pi / 1000);
      return typename F::Complex{static_cast<T>(c.real()), static_cast<T>(c.imag())};
    };
    double distance = 0;
    for (double stride = 0.01; stride > 1e-9; stride /= 10) {
      while (accepted(along(distance + stride))) distance += stride;
    }
    CHECK(distance > 0.14);
    const typename F::Complex c = along(distance);
    typename F::Complex z{};
    for (int step = 0; step < 5000 && furthest < 4; ++step) {
      z = F::advance(F::kMandelbrot, z, c);
      furthest = std::max(furthest, F::squared_norm(z));
    }
  }
  CHECK(furthest < 1.3 * 1.3);
}

TEST_CASE("every vector instruction set gives the reference's counts") {
  std::vector<workloads::fractal::RowCounter> counters;
  on_every_instruction_set([&] {
    counters.push_back(workloads::fractal::vector_counter(scene_of(FractalView{})));
    for (const FractalView& view : awkward_views()) {
      CAPTURE(describe(view));
      const workloads::fractal::Scene scene = scene_of(view);
      std::vector<std::uint32_t> counts(view.width * view.height);
      workloads::fractal::vector_counter(scene)(scene, {0, scene.height}, counts.data());
      CHECK(counts == reference_counts(view));
    }
  });
  CHECK_MESSAGE(std::ranges::adjacent_find(counters) == counters.end(),
                "each target must have run its own code");
}

TEST_CASE("precision is chosen to tell pixels apart") {
  const auto note = [](const FractalView& view) { return scene_of(view).precision_note; };
  CHECK(scene_of(FractalView{.span = 1e-3}).precision == DType::f32);
  CHECK(scene_of(FractalView{.span = 1e-5}).precision == DType::f64);
  CHECK(scene_of(FractalView{.center = 1e6}).precision == DType::f64);
  CHECK(scene_of(FractalView{.span = 1e60}).precision == DType::f64);
  CHECK(scene_of(FractalView{.fractal = Fractal::julia, .c = 1e60}).precision == DType::f64);
  CHECK(note({}).empty());
  CHECK(note({.span = 1e-5, .precision = DType::f64}).empty());
  check_mentions(note({.span = 1e-5}), {"using f64"});
  check_mentions(note({.span = 1e-5, .precision = DType::f32}), {"f32 cannot", "use f64"});
  check_mentions(note({.span = 1e-14, .precision = DType::f64}), {"even f64"});
  check_mentions(note({.fractal = Fractal::julia, .span = 1e-14}), {"even f64"});
  check_mentions(note({.span = 1e-14}), {"using perturbation"});
}

TEST_CASE("palettes") {
  using workloads::drawing::Colour;
  const workloads::drawing::Palette classic("Classic", 1000000);
  CHECK(classic.colour(0) == Colour{0, 0, 0});
  CHECK(classic.colour(500) == Colour{62, 124, 186});
  CHECK(classic.colour(1000000) == Colour{138, 21, 159});
  const workloads::drawing::Palette usual("", 500);
  CHECK(usual.colour(500) == Colour{0, 0, 0});
  for (std::uint32_t count = 1; count < 500; ++count) {
    CHECK(usual.colour(count) != usual.colour(500));
    CHECK(std::abs(usual.colour(count)[0] - usual.colour(count - 1)[0]) < 12);
  }
  check_refuses<InputError>([] { const workloads::drawing::Palette palette("plaid", 1); },
                            {"plaid", "classic"});
}

}  // namespace
}  // namespace polykern::test
