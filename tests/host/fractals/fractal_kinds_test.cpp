// Every kind of fractal gives the host's bits on every device and variant.
#include <polykern/polykern.hpp>

#include "host/workloads/drawing/request.hpp"
#include "host/workloads/zoom/workload.hpp"
#include "runtime/core/sizes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

using workloads::drawing::Product;

Report check_drawing(const Team& team, const Settings& recipe, Product product, CallOptions options = {}) {
  Report report;
  if (options.report == nullptr) options.report = &report;
  const auto image = workloads::drawing::drawing_of(recipe, product);
  const AnyArray shaped = image.array_for(image.all_rows());
  const GuardedOutput output(shaped.dtype(), shaped.shape());
  image.draw(team, image.all_rows(), output.array(), options);
  const Verdict verdict = image.verify(image.all_rows(), output.array(), 1, {});
  CHECK_MESSAGE(verdict.right, verdict.detail);
  CHECK(verdict.conclusive);
  const auto bytes = output.array().read_bytes();
  CHECK(std::ranges::count(bytes, bytes[0]) < std::ssize(bytes));
  return *options.report;
}

void check_everywhere(const std::string& routine, const std::vector<std::string>& traits, Settings recipe,
                      Product product = Product::picture) {
  if (!recipe.has("name")) recipe.set("name", {"mandelbrot"});
  if (!recipe.has("size")) recipe.set("size", {small_only() ? "9x5" : "67x29"});
  on_every_variant(routine, traits, [&](const Device& device, const CallOptions& options) {
    check_drawing(device, recipe, product, options);
  });
}

Settings flame_with(const std::string& xml) {
  Settings recipe = settings_from("name=flame size=40x30 bits=16");
  recipe.set("quality", {small_only() ? "1" : "300"});
  recipe.set("genome", {xml});
  return recipe;
}

TEST_CASE("pictures and continuous counts are the same everywhere") {
  check_everywhere("fractal", {"mandelbrot", "f32"},
                   settings_from("iterations=60 center=-0.5 span=3 distance=yes samples=2 bits=16"));
  check_everywhere("fractal", {"mandelbrot", "f32"},
                   settings_from("iterations=60 center=-0.5 span=3 palette=classic"));
  check_everywhere("fractal", {"julia-sine", "f64"},
                   settings_from("name=julia-sine iterations=30 smooth=yes precision=f64"), Product::counts);
}

TEST_CASE("a formula is the same everywhere") {
  check_everywhere(
      "formula", {"f32"},
      settings_from("formula=z^3+c*cos(z)-0.1*log(z+2)+sqrt(abs(z))/9 start=c/2 iterations=20 smooth=yes"),
      Product::counts);
  if (!small_only())
    check_everywhere(
        "formula", {"f64"},
        settings_from("formula=conj(z)^2.5+c+tanh(z)/8 julia=yes c=0.3,0.1 iterations=30 precision=f64"));
}

TEST_CASE("a deep zoom is the same everywhere") {
  check_everywhere("zoom", {"f64"}, settings_from("center=0,1 span=1e-330 iterations=1200 smooth=yes"),
                   Product::counts);
  check_everywhere("zoom", {"f64"}, settings_from("center=-2,0 span=1e-30 iterations=100"), Product::counts);
  if (small_only()) return;
  Settings minibrot = workloads::zoom::place_named("minibrot-1e-50");
  minibrot.set("iterations", {"20000"});
  minibrot.set("size", {"261x9"});
  minibrot.set("smooth", {"yes"});
  check_everywhere("zoom", {"f64"}, minibrot, Product::counts);
}

TEST_CASE("a flame is the same everywhere") {
  std::string transforms;
  for (const std::string& variation : every_variation(0.7)) {
    if (!small_only())
      transforms += fmt::format(
          R"(<xform weight="0.05" color="0.3" opacity="0.9" {} coefs="0.8 0.3 -0.4 0.8 0.4 -0.6"/>)",
          variation);
  }
  transforms += R"(<finalxform color="0" opacity="0.5" spherical="1" coefs="1 0 0 1 0 0"/>)";
  check_everywhere(
      "flame", {"flame", "f32"},
      flame_with(flame_xml(R"(swirl="0.8")", R"(estimator_radius="2" vibrancy="0.7")", transforms)));
  check_everywhere("flame", {"xaos", "f32"},
                   flame_with(flame_xml(R"(swirl="0.8" chaos="0 2 1")", R"(estimator_radius="0")")));
}

TEST_CASE("attractors are the same everywhere") {
  for (const char* name : {"lorenz", "rossler", "henon", "buddhabrot"}) {
    CAPTURE(name);
    check_everywhere("flame", {"attractor", "f32"},
                     settings_from(fmt::format("name={} quality=20 iterations=50", name)));
  }
}

TEST_CASE("solids are the same everywhere") {
  check_everywhere("solid", {"mandelbulb", "f32"}, settings_from("name=mandelbulb iterations=5"));
  check_everywhere("solid", {"quaternion-julia", "f32"},
                   settings_from("name=quaternion-julia iterations=6 samples=2 bits=16"));
}

TEST_CASE("a team or a memory limit changes no picture") {
  if (skip_on_simulator()) return;
  const Runtime small({.tuning_file = "", .memory_limit = 512 * core::kKiB});
  const Settings shaded = settings_from(
      "name=mandelbrot size=200x301 iterations=60 center=-0.5 span=2 distance=yes samples=2 bits=16");
  for (const Device& device : kernel_devices(small))
    CHECK(check_drawing(device, shaded, Product::picture).pieces > 1);
  for (const Device& device : kernel_devices()) {
    const Team team({device, guarded_runtime().device("openmp")});
    check_drawing(team, shaded, Product::picture);
    const Settings fern = settings_from("name=fern size=64 quality=1000 bits=16");
    check_drawing(team, fern, Product::picture);
    CHECK(same_bytes(fractal_picture(team, fern), fractal_picture(device, fern)));
    check_drawing(team, settings_from("name=mandelbulb size=60x90"), Product::picture);
    check_drawing(team, settings_from("name=mandelbrot size=40x90 center=0,1 span=1e-40 smooth=yes"),
                  Product::counts);
  }
}

}  // namespace
}  // namespace polykern::test
