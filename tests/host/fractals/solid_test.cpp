#include <polykern/polykern.hpp>

#include "host/workloads/solid/stage.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

using workloads::solid::Marching;

// Whether the orbit stays bounded, by the usual definition with angles.
bool is_in_bulb(int power, double x, double y, double z) {
  double v[3] = {x, y, z};
  for (int step = 0; step < 4; ++step) {
    const double radius = std::pow(std::hypot(v[0], v[1], v[2]), power);
    const double latitude = power * std::atan2(std::hypot(v[0], v[2]), v[1]);
    const double longitude = power * std::atan2(v[0], v[2]);
    v[0] = radius * std::sin(latitude) * std::sin(longitude) + x;
    v[1] = radius * std::cos(latitude) + y;
    v[2] = radius * std::sin(latitude) * std::cos(longitude) + z;
  }
  return std::hypot(v[0], v[1], v[2]) < 1;
}

TEST_CASE("the Mandelbulb without trigonometry is the one with it") {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> part(-1, 1);
  for (const int power : {2, 3, 8, 11}) {
    int inside = 0;
    int wrong = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Marching::Vector point{part(random), part(random), part(random)};
      const bool is_inside = Marching::mandelbulb({.iterations = 4}, power, point).distance < 0;
      inside += is_inside ? 1 : 0;
      wrong += is_inside != is_in_bulb(power, point.x, point.y, point.z) ? 1 : 0;
    }
    CHECK(inside > 100);
    CHECK(wrong <= 4);
  }
}

TEST_CASE("the Julia set of 0 is a ball, of the size and in the place that the camera says") {
  const auto lit_columns = [](const char* more) {
    const Settings settings = settings_from(
        fmt::format("name=quaternion-julia c=0 size=200x100 fov=60 palette=#ffffff camera=0,0,4 {}", more));
    const auto picture = fractal_picture(guarded_runtime().device("serial"), settings).as<std::uint8_t>();
    std::vector<int> columns;
    for (int column = 0; column < 200; ++column) {
      if (picture.read()[3 * (50 * 200 + column)] > 50) columns.push_back(column);
    }
    return columns;
  };
  // Its edge is asin(1/4) from the axis: 50 tan(14.48) / tan(30) = 22.4 pixels.
  const std::vector<int> centred = lit_columns("");
  CHECK(std::abs(centred.front() - 78) <= 1);
  CHECK(std::abs(centred.back() - 121) <= 1);
  CHECK(lit_columns("look_at=2,0,0").back() < 90);
}

TEST_CASE("a solid casts a shadow, and its hollows are darker") {
  const workloads::solid::Scene ball = workloads::solid::scene_of(settings_from("name=quaternion-julia c=0"));
  Marching::Stage stage = ball.stage;
  stage.solid.bound = 3;
  const Marching::Vector sun = Marching::vector_at(stage.sun);
  const auto sunlight = [&](float towards_sun) {
    return Marching::sunlight_at(ball.shape, 0, &stage, Marching::stretched(sun, towards_sun), 0.01F, true);
  };
  CHECK(sunlight(1.5F) == 1);
  CHECK(sunlight(-1.5F) < 0.02);
  const auto openness = [&](Marching::Vector direction) {
    return Marching::openness_at(ball.shape, 0, &stage, {1, 0, 0}, direction, 0.001F);
  };
  CHECK(openness({1, 0, 0}) > 0.7);
  CHECK(openness({0, 1, 0}) < 0.1);
}

TEST_CASE("a camera that sees nothing sensible is refused") {
  const std::string_view cases[][2] = {{"camera=1,2", "X,Y,Z"},
                                       {"camera=0,0,0", "two different"},
                                       {"camera=1e9,0,0", "within 1000"},
                                       {"fov=180", "`fov`"},
                                       {"power=1", "`power`"},
                                       {"iterations=0", "`iterations`"}};
  for (const auto& one : cases)
    check_refuses<InputError>(
        [&] { workloads::solid::scene_of(settings_from(fmt::format("name=mandelbulb {}", one[0]))); },
        {one[1]});
}

}  // namespace
}  // namespace polykern::test
