#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <vector>

#include "host/workloads/fractal/scene.hpp"
#include "kernels_cl/flame/variation_list.h"
#include "runtime/core/text.hpp"

namespace polykern::test {

constexpr Fractal kFractals[] = {Fractal::mandelbrot, Fractal::julia,          Fractal::julia_rabbit,
                                 Fractal::julia_sine, Fractal::julia_rational, Fractal::julia_reciprocal};

inline std::string describe(const FractalView& view) {
  return fmt::format("{} {}x{}, {} iterations, center {},{}, span {}, {}", name_of(view.fractal), view.width,
                     view.height, view.iterations, view.center.real(), view.center.imag(), view.span,
                     name_of(workloads::fractal::scene_of(view).precision));
}

inline std::vector<std::uint32_t> reference_counts(const FractalView& view) {
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(view);
  std::vector<std::uint32_t> counts(view.width * view.height);
  workloads::fractal::plain_counter(scene)(scene, {0, scene.height}, counts.data());
  return counts;
}

/// Settings from such as "name=julia size=40x30".
inline Settings settings_from(std::string_view pairs) {
  Settings settings;
  for (const std::string& pair : core::words(pairs))
    settings.set(pair.substr(0, pair.find('=')), {pair.substr(pair.find('=') + 1)});
  return settings;
}

inline bool same_bytes(const AnyArray& a, const AnyArray& b) {
  return a.shape() == b.shape() && std::ranges::equal(a.read_bytes(), b.read_bytes());
}

/// A flame of three transforms, one on each of lines 2 to 4. The arguments are more attributes for the last,
/// more for the flame, and more elements.
inline std::string flame_xml(std::string_view last, std::string_view flame = "",
                             std::string_view elements = "") {
  std::string palette;
  for (int index = 0; index < 256; ++index)
    palette += fmt::format("{:02X}{:02X}{:02X}", 255 - index, index * 3 % 256, index);
  return fmt::format(
      R"(<flame size="80 60" center="0.1 -0.1" scale="18" quality="400" brightness="6" gamma="2.5" {}>
<xform weight="1" color="0" linear="1" coefs="0.5 0.2 -0.2 0.5 0.5 0.1"/>
<xform weight="0.5" color="0.5" linear="1" coefs="0.5 0 0.1 0.6 -0.7 0.4"/>
<xform weight="1" color="1" {} coefs="0.9 0.3 -0.4 0.8 0.45 -0.6"/>
{}<palette count="256" format="RGB">{}</palette>
</flame>
)",
      flame, last, elements, palette);
}

/// Every variation as attributes of a transform, with parameters that show what they do.
inline std::vector<std::string> every_variation(double weight) {
  const std::map<std::string, std::string> parameters{{"blob", "low=0.3 high=1.1 waves=5"},
                                                      {"pdj", "a=1.1 b=-1.7 c=2.1 d=0.8"},
                                                      {"fan2", "x=0.6 y=0.3"},
                                                      {"rings2", "val=0.55"},
                                                      {"perspective", "angle=0.6 dist=2.2"},
                                                      {"julian", "power=3 dist=-1.2"},
                                                      {"juliascope", "power=4 dist=1.3"},
                                                      {"radial_blur", "angle=0.4"},
                                                      {"pie", "slices=5 rotation=0.3 thickness=0.4"},
                                                      {"ngon", "sides=6 power=2 circle=0.8 corners=1.2"},
                                                      {"curl", "c1=0.4 c2=0.3"},
                                                      {"rectangles", "x=0.4 y=0.6"}};
#define NAME(name, defaults) #name,
  std::vector<std::string> all{VARIATIONS(NAME)};
#undef NAME
  for (std::string& text : all) {
    const std::string name = std::exchange(text, fmt::format("{}=\"{}\"", text, weight));
    const Settings given = settings_from(parameters.contains(name) ? parameters.at(name) : "");
    for (const auto& [key, values] : given.all()) text += fmt::format(" {}_{}=\"{}\"", name, key, values[0]);
  }
  return all;
}

/// Every fractal in both precisions, at sizes and in places where a tile, a batch or a short cut could slip.
inline std::vector<FractalView> awkward_views() {
  std::vector<FractalView> views{
      {Fractal::mandelbrot, 65, 9, 100, -2.0, 1e-5},            // orbits that hover at the limit
      {Fractal::mandelbrot, 47, 41, 1500, {-0.75, 0.02}, 0.1},  // the edges of the cardioid and the disc
      {Fractal::mandelbrot, 33, 17, 1500, 0.25, 0.05},
      {Fractal::julia, 65, 5, 40, 12.5, 0.01,
       -156.0},  // past the limit at first, and back within it a step later
      {Fractal::julia, 65, 5, 60, 9.9999, 1e-4, -90.0001},  // a fixed point at the limit
      {Fractal::julia, 16, 16, 100, 0.0, 4, 0.0}};          // orbits that underflow
  std::mt19937 random(7);
  for (const Fractal fractal : kFractals) {
    views.push_back({fractal, 1, 1, 1});
    views.push_back({fractal, 17, 5, 0});
    views.push_back({fractal, 1, 33, 3, 0.0, 0.1});
    views.push_back({fractal, 32, 32, 200});  // holds 0 and both axes
    views.push_back({fractal, 9, 7, 50, 0.0, 1e30});
    views.push_back({fractal,
                     60 + random() % 80,
                     20 + random() % 20,
                     static_cast<std::uint32_t>(100 + random() % 100),
                     {0.1, 0.2},
                     3.1});
  }
  std::vector<FractalView> both;
  for (FractalView view : views) {
    for (const DType precision : {DType::f32, DType::f64}) {
      view.precision = precision;
      both.push_back(view);
    }
  }
  return both;
}

}  // namespace polykern::test
