#include "host/workloads/fractal/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <polykern/error.hpp>

#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"
#include "host/workloads/zoom/reference.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace {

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
bool tells_pixels_apart(const workloads::fractal::Scene& scene, double ulps = 1) {
  return scene.spacing >= ulps * largest_coordinate(scene) * std::numeric_limits<T>::epsilon();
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
  workloads::drawing::check_size({view.width, view.height});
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

namespace {

// The view's numbers as they were written, which a deep zoom needs.
struct Digits {
  zoom::Decimal re;
  zoom::Decimal im;
  zoom::Decimal span;
};

Digits digits_from(const Settings& settings) {
  std::vector<std::string> parts = settings.list("center");
  if (parts.size() > 2) {
    throw InputError(fmt::format("`center` must be REAL,IMAGINARY, such as -0.75,0.1, not \"{:.60}\"",
                                 settings.text("center")));
  }
  parts.resize(2, "0");
  return {{"center", parts[0]}, {"center", parts[1]}, {"span", settings.text("span", "4")}};
}

Scene sampled(const FractalView& view, Grid grid) {
  const auto side = [&](std::size_t pixels) { return pixels * grid.samples + 2 * grid.apron; };
  if (side(std::max(view.width, view.height)) > drawing::kLongestSide) {
    throw InputError(fmt::format("a picture may have up to {} samples each way; lower `samples` or `size`",
                                 drawing::kLongestSide));
  }
  // A pixel's samples are spread evenly about its own point.
  const auto middle = [&](std::size_t pixels) {
    return static_cast<double>(side(pixels) + grid.samples - 1) / 2;
  };
  return {.fractal = view.fractal,
          .width = static_cast<std::uint32_t>(side(view.width)),
          .height = static_cast<std::uint32_t>(side(view.height)),
          .iterations = view.iterations,
          .centre = view.center,
          .c = view.c.value_or(facts_of(view.fractal).usual_c.value_or(0)),
          .middle_column = middle(view.width),
          .middle_row = middle(view.height),
          .spacing = view.span / static_cast<double>(view.width * grid.samples)};
}

// `digits` is called only for a view that is too deep for f64.
Scene with_precision(Scene scene, const FractalView& view, Grid grid, const std::function<Digits()>& digits) {
  if (!holds_view<double>(scene))
    throw InputError("the view is outside f64: its center, span or c is too large");
  // Rounding shows as noise well before it merges pixels.
  const double single_ulps = grid.is_fine ? 16 : 1;
  const double double_ulps = grid.is_fine ? 1024 : 1;
  scene.precision = view.precision.value_or(
      holds_view<float>(scene) && tells_pixels_apart<float>(scene, single_ulps) ? DType::f32 : DType::f64);
  if (scene.precision == DType::f32 && !holds_view<float>(scene))
    throw InputError("the view is outside f32: its center, span or c is too large; use f64");

  const bool has_deep_zoom = view.fractal == Fractal::mandelbrot && !scene.formula && !view.precision;
  // So far out, every orbit ends at its first step.
  const bool is_near_set = largest_coordinate(scene) < 0x1p20;
  if (has_deep_zoom && is_near_set && !tells_pixels_apart<double>(scene, double_ulps)) {
    const auto [re, im, span] = digits();
    scene.spacing = span.mantissa(scene.spacing_exponent) / static_cast<double>(view.width * grid.samples);
    scene.reference = std::make_shared<zoom::Reference>(re, im, scene);
    scene.precision_note = "using perturbation, since f64 cannot tell neighbouring pixels apart in this view";
    return scene;
  }
  if (view.span == 0) {
    throw InputError(
        "`span` is too small for f64. Only mandelbrot zooms further, with no `precision` or `formula`");
  }
  scene.precision_note = precision_note(view, scene);
  return scene;
}

}  // namespace

int Scene::kernel_number() const {
  using Numbers = ScalarFormulas<float>;
  if (!formula) return static_cast<int>(fractal);
  return fractal == Fractal::mandelbrot ? Numbers::kFormula : Numbers::kJuliaFormula;
}

Scene scene_of(const FractalView& view) {
  const os::DefaultFloatMode mode;
  check(view);
  return with_precision(sampled(view, {}), view, {}, [&] { return digits_from(settings_of(view)); });
}

Scene scene_of(const Settings& settings, Grid grid) {
  const os::DefaultFloatMode mode;
  const drawing::Size size = drawing::size_from(settings);
  FractalView view{fractal_named(settings.word("name", "mandelbrot")), size.width, size.height};
  const bool is_julia_form = drawing::is_on(settings, "julia");
  const bool has_formula =
      is_julia_form || settings.has("formula") || settings.has("start") || settings.has("bailout");
  if (has_formula && view.fractal != Fractal::mandelbrot && view.fractal != Fractal::julia) {
    throw InputError(
        fmt::format("{} has its own formula, and takes no `formula`, `start`, `bailout` or `julia`",
                    name_of(view.fractal)));
  }
  if (is_julia_form) view.fractal = Fractal::julia;
  view.iterations = static_cast<std::uint32_t>(settings.count("iterations", view.iterations, 0, UINT32_MAX));
  view.precision = settings.precision();
  if (settings.has("c")) {
    if (has_formula && view.fractal == Fractal::mandelbrot)
      throw InputError("a formula's c is the pixel; give `julia` to fix it at `c`");
    const std::vector<double> c =
        drawing::numbers_from(settings, "c", 1, 2, "REAL,IMAGINARY, such as -0.75,0.1");
    view.c = {c[0], c[1]};
  }
  check(view);
  const Digits digits = digits_from(settings);
  digits.span.require_positive();
  view.center = {digits.re.nearest(), digits.im.nearest()};
  view.span = digits.span.nearest();

  Scene scene = sampled(view, grid);
  if (has_formula)
    scene.formula = std::make_shared<formula::Formula>(settings, view.fractal == Fractal::julia);
  return with_precision(std::move(scene), view, grid, [&] { return digits; });
}

Settings settings_of(const FractalView& view) {
  check(view);
  const auto point = [](std::complex<double> z) { return fmt::format("{},{}", z.real(), z.imag()); };
  Settings settings{{"name", std::string(name_of(view.fractal))},
                    {"size", fmt::format("{}x{}", view.width, view.height)},
                    {"iterations", std::to_string(view.iterations)},
                    {"center", point(view.center)},
                    {"span", fmt::format("{}", view.span)}};
  if (view.c) settings.set("c", {point(*view.c)});
  if (view.precision) settings.set("precision", {std::string(name_of(*view.precision))});
  return settings;
}

Scene thumbnail_of(const Scene& scene) {
  constexpr std::uint32_t kGaps = 16;
  const std::uint64_t longest = std::max({scene.width, scene.height, 2U}) - 1;
  Scene small = scene;
  small.width = static_cast<std::uint32_t>((scene.width - 1) * std::uint64_t{kGaps} / longest + 1);
  small.height = static_cast<std::uint32_t>((scene.height - 1) * std::uint64_t{kGaps} / longest + 1);
  small.middle_column = (small.width - 1) / 2.0;
  small.middle_row = (small.height - 1) / 2.0;
  small.spacing *= static_cast<double>(longest) / kGaps;
  return small;
}

}  // namespace workloads::fractal
}  // namespace polykern
