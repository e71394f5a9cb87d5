#include "host/workloads/fractal/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace {

constexpr std::size_t kLongestSide = std::size_t{1} << 24;  // f32 holds every column's number exactly

struct Facts {
  std::string_view name;
  std::optional<std::complex<double>> usual_c;
};

// In the order of Fractal.
constexpr std::array<Facts, 6> kFractals{{{"mandelbrot", std::nullopt},
                                          {"julia", {{-0.8, 0.156}}},
                                          {"julia-rabbit", {{-0.52, 0.57}}},
                                          {"julia-sine", {{1.0, 0.1}}},
                                          {"julia-rational", {{0.001, 0.0}}},
                                          {"julia-reciprocal", std::nullopt}}};

const Facts& facts_of(Fractal fractal) { return kFractals.at(static_cast<std::size_t>(fractal)); }

bool is_finite(std::complex<double> z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

// Orbits pass through numbers near 1 wherever they start, so a view near 0 is no easier.
double largest_coordinate(const workloads::fractal::Scene& scene) {
  return std::max({1.0, std::fabs(scene.centre.real()) + scene.spacing * (scene.width / 2.0),
                   std::fabs(scene.centre.imag()) + scene.spacing * (scene.height / 2.0)});
}

// Devices do not agree on what an infinite pixel or parameter gives.
template <class T>
bool holds_view(const workloads::fractal::Scene& scene) {
  return std::max({largest_coordinate(scene), scene.spacing, std::fabs(scene.c.real()),
                   std::fabs(scene.c.imag())}) < std::numeric_limits<T>::max();
}

template <class T>
bool tells_pixels_apart(const workloads::fractal::Scene& scene) {
  return scene.spacing >= largest_coordinate(scene) * std::numeric_limits<T>::epsilon();
}

std::string precision_note(const FractalView& view, const workloads::fractal::Scene& scene) {
  if (!tells_pixels_apart<double>(scene))
    return "even f64 cannot tell neighbouring pixels apart in this view, so the picture will be blocky";
  if (scene.precision == DType::f32 && !tells_pixels_apart<float>(scene)) {
    return "f32 cannot tell neighbouring pixels apart in this view, so the picture will be blocky; use f64";
  }
  if (scene.precision == DType::f64 && !view.precision) {
    return holds_view<float>(scene)
               ? "using f64, since f32 cannot tell neighbouring pixels apart in this view"
               : "using f64, since the view is outside f32";
  }
  return "";
}

void check(const FractalView& view) {
  if (std::min(view.width, view.height) == 0 || std::max(view.width, view.height) > kLongestSide) {
    throw InputError(fmt::format("a fractal's sides must be from 1 to {} pixels, not {}x{}", kLongestSide,
                                 view.width, view.height));
  }
  if (!std::isfinite(view.span) || view.span <= 0)
    throw InputError(fmt::format("the span must be a positive number, not {}", view.span));
  if (!is_finite(view.center)) throw InputError("the center must be finite");
  if (view.c && !is_finite(*view.c)) throw InputError("c must be finite");
  if (view.c && !facts_of(view.fractal).usual_c)
    throw InputError(fmt::format("{} has no parameter c", name_of(view.fractal)));
  if (view.precision && view.precision != DType::f32 && view.precision != DType::f64) {
    throw InputError(fmt::format("a fractal is computed in f32 or f64, not {}", name_of(*view.precision)));
  }
}

}  // namespace

std::string_view name_of(Fractal fractal) { return facts_of(fractal).name; }

Fractal fractal_named(std::string_view name) {
  const auto* found = std::ranges::find(kFractals, core::lower_case(name), &Facts::name);
  if (found == kFractals.end()) {
    throw InputError(fmt::format("there is no fractal \"{}\"; use one of {}", name,
                                 core::joined(workloads::fractal::fractal_names())));
  }
  return static_cast<Fractal>(found - kFractals.begin());
}

namespace workloads::fractal {

std::vector<std::string> fractal_names() {
  std::vector<std::string> names;
  for (const Facts& facts : kFractals) names.emplace_back(facts.name);
  return names;
}

Scene scene_of(const FractalView& view) {
  const os::DefaultFloatMode mode;
  check(view);
  Scene scene{.fractal = view.fractal,
              .width = static_cast<std::uint32_t>(view.width),
              .height = static_cast<std::uint32_t>(view.height),
              .iterations = view.iterations,
              .centre = view.center,
              .c = view.c.value_or(facts_of(view.fractal).usual_c.value_or(0)),
              .spacing = view.span / static_cast<double>(view.width)};
  scene.precision = view.precision.value_or(
      holds_view<float>(scene) && tells_pixels_apart<float>(scene) ? DType::f32 : DType::f64);
  if (!holds_view<double>(scene))
    throw InputError("the view is outside f64: its center, span or c is too large");
  if (scene.precision == DType::f32 && !holds_view<float>(scene))
    throw InputError("the view is outside f32: its center, span or c is too large; use f64");
  scene.precision_note = precision_note(view, scene);
  return scene;
}

}  // namespace workloads::fractal
}  // namespace polykern
