#include "host/workloads/solid/stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <polykern/error.hpp>
#include <valarray>

#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/solid/solid.hpp"

namespace polykern::workloads::solid {
namespace {

using Direction = std::valarray<double>;

double length_of(const Direction& v) { return std::sqrt((v * v).sum()); }
Direction unit(const Direction& v) { return v / length_of(v); }
Direction cross(const Direction& a, const Direction& b) {
  return a.cshift(1) * b.cshift(2) - a.cshift(2) * b.cshift(1);
}
void store(const Direction& v, float* parts) {
  std::ranges::transform(v, parts, [](double part) { return static_cast<float>(part); });
}

Direction point_from(const Settings& recipe, const std::string& name, const Direction& otherwise,
                     double farthest) {
  if (!recipe.has(name)) return otherwise;
  const bool is_quaternion = otherwise.size() == 4;
  const std::vector<double> parts = drawing::numbers_from(
      recipe, name, is_quaternion ? 1 : 3, otherwise.size(), is_quaternion ? "up to four numbers" : "X,Y,Z");
  const Direction point(parts.data(), parts.size());
  if (length_of(point) <= farthest) return point;
  throw InputError(
      fmt::format("`{}` must be within {} of the origin, not \"{}\"", name, farthest, recipe.text(name)));
}

void place_camera(const Settings& recipe, const Direction& usual_eye, Scene& scene) {
  constexpr double kFarthest = 1000;  // from further away, f32 cannot aim a ray
  const Direction eye = point_from(recipe, "camera", usual_eye, kFarthest);
  const Direction sight = point_from(recipe, "look_at", {0, 0, 0}, kFarthest) - eye;
  if (length_of(sight) < 1e-9) throw InputError("`camera` and `look_at` must be two different points");
  const Direction ahead = unit(sight);
  const bool is_vertical = std::hypot(ahead[0], ahead[2]) < 1e-9;
  const Direction right = is_vertical ? Direction{1, 0, 0} : unit(cross(ahead, {0, 1, 0}));
  const Direction up = cross(right, ahead);

  Marching::Stage& stage = scene.stage;
  const double half_angle = drawing::real_from(recipe, "fov", 40, 0.01, 170) * std::numbers::pi / 360;
  const double pixel = 2 * std::tan(half_angle) / std::min(stage.width, scene.height);
  const double sample = pixel / stage.samples;
  store(eye, stage.eye);
  store(ahead - right * (pixel * stage.width / 2) + up * (pixel * scene.height / 2), stage.corner);
  store(right * sample, stage.right);
  store(up * -sample, stage.down);
  stage.spread = static_cast<float>(sample / 2);
  // Over the camera's left shoulder, so that any view is lit.
  store(unit(up * 0.7 - right * 0.6 - ahead * 0.5), stage.sun);
}

}  // namespace

Scene scene_of(const Settings& recipe) {
  const drawing::Size size = drawing::size_from(recipe);
  Scene scene{.shape = static_cast<int>(recipe.choice("name", shape_names())),
              .power = static_cast<int>(recipe.count("power", 8, 2, 12)),
              .height = static_cast<std::uint32_t>(size.height)};
  Marching::Stage& stage = scene.stage;
  stage.width = static_cast<std::uint32_t>(size.width);
  stage.samples = drawing::samples_from(recipe);
  stage.depth = static_cast<std::uint32_t>(8 * size_of(drawing::level_type_from(recipe)));
  stage.solid.iterations = static_cast<std::uint32_t>(recipe.count("iterations", 12, 1, 1000));

  const Direction c = point_from(recipe, "c", {-0.291, -0.399, 0.339, 0.437}, 4);
  store(c, stage.solid.c);
  // Beyond these radii every orbit escapes.
  const bool is_bulb = scene.shape == Marching::kMandelbulb;
  const double radius = is_bulb ? std::pow(2, 1.0 / (scene.power - 1)) : 0.5 + std::sqrt(0.25 + length_of(c));
  stage.solid.bound = static_cast<float>(1.1 * radius);
  place_camera(recipe,
               unit(is_bulb ? Direction{0.55, 0.5, 0.7} : Direction{0.35, 0.4, 0.85}) *
                   (radius * (is_bulb ? 3.3 : 2.5)),
               scene);

  const std::vector<drawing::Colour> tints =
      drawing::Palette(recipe.text("palette"), 0).gradient(Marching::kTints);
  for (std::size_t index = 0; index < tints.size(); ++index)
    std::ranges::transform(tints[index], stage.tints[index], drawing::linear_light);
  return scene;
}

}  // namespace polykern::workloads::solid
