#include <algorithm>
#include <polykern/polykern.hpp>

#include "host/workloads/drawing/bands.hpp"
#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/fractal/picture.hpp"
#include "runtime/core/sizes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"
#include "tests/support/png.hpp"

namespace polykern::test {
namespace {

Report check_counts(const Team& team, const FractalView& view, CallOptions options = {}) {
  CAPTURE(describe(view));
  Report report;
  if (options.report == nullptr) options.report = &report;
  const GuardedOutput output(DType::u32, {view.height, view.width});
  const auto counts = output.array().as<std::uint32_t>();
  fractal_into(team, counts, view, options);
  CHECK(std::ranges::equal(counts.read(), reference_counts(view)));
  return *options.report;
}

TEST_CASE_TEMPLATE("every device and variant gives the reference's counts, bit for bit", T, float, double) {
  on_every_variant(
      "fractal", {std::string(name_of(dtype_of<T>))}, [](const Device& device, const CallOptions& options) {
        for (const FractalView& view : awkward_views()) {
          const bool too_long = small_only() && view.width * view.height * view.iterations > 100000;
          if (view.precision == dtype_of<T> && !too_long) check_counts(device, view, options);
        }
      });
}

TEST_CASE("the check finds one wrong pixel") {
  const FractalView view{Fractal::julia, 20, 10};
  std::vector<std::uint32_t> counts = reference_counts(view);
  const auto image = workloads::fractal::drawing_of(workloads::fractal::settings_of(view), false);
  CHECK(image.verify({0, 10}, Array<std::uint32_t>::copy_of(counts), 1, {}).right);
  ++counts.back();
  const Verdict verdict = image.verify({0, 10}, Array<std::uint32_t>::copy_of(counts), 3, {});
  CHECK_FALSE(verdict.right);
  check_mentions(verdict.detail, {"row 9, column 19"});
}

TEST_CASE("no launch shape or schedule changes a count") {
  const FractalView view{Fractal::mandelbrot, 131, 67, 77, -0.5, 3};
  for (const Device& device : devices()) {
    CAPTURE(device.info().id);
    if (device.info().runs_kernels()) {
      check_counts(device, view, {"plain", {{"GROUP_X", 1}, {"GROUP_Y", 1}, {"PIXELS", 4}}});
      check_counts(device, view,
                   {"gpu", {{"GROUP_X", 16}, {"GROUP_Y", 3}, {"PIXELS", 1}, {"LEAD_IN", 0}, {"BATCH", 5}}});
      check_refuses<UnsupportedError>([&] { fractal(device, view, {"gpu", {{"BATCH", 0}}}); }, {"BATCH"});
    } else if (device.info().backend == Backend::openmp) {
      for (const int schedule : {0, 1, 2}) {
        for (const char* variant : {"plain", "simd"})
          check_counts(device, view, {variant, {{"SCHEDULE", schedule}, {"CHUNK", 9}}});
      }
    }
  }
}

TEST_CASE("an image is the same when it is streamed, shared, or taller than a grid") {
  if (skip_on_simulator()) return;
  const FractalView view{Fractal::mandelbrot, 509, 1021, 60, -0.5, 1.5};
  const Runtime small({.tuning_file = "", .memory_limit = 512 * core::kKiB});
  for (const Device& device : devices(small)) {
    CAPTURE(device.info().id);
    CHECK((check_counts(device, view).pieces > 1) == device.info().runs_kernels());
  }
  for (const Device& device : devices()) {
    if (!device.info().runs_kernels()) continue;
    check_counts(Team({device, guarded_runtime().device("openmp")}), view);
    check_counts(device, {Fractal::mandelbrot, 2, 70001, 20, -0.5, 6e-5, {}, DType::f32},
                 {"plain", {{"GROUP_X", 1}, {"GROUP_Y", 1}, {"PIXELS", 4}}});
  }
}

TEST_CASE("files written band by band hold the whole image") {
  const TemporaryFolder folder;
  const FractalView view{Fractal::julia, 101, 59, 90};
  Settings recipe = workloads::fractal::settings_of(view);
  recipe.set("palette", {"classic"});
  const std::vector<std::uint32_t> expected = reference_counts(view);
  const Device device = guarded_runtime().device("auto");
  for (const char* name : {"a.PNG", "a.npy", "a.csv"}) {
    Report report;
    std::vector<double> fractions;
    const CallOptions options{.progress = [&](double fraction) { fractions.push_back(fraction); },
                              .report = &report};
    const auto image = workloads::fractal::drawing_of(recipe, std::string_view(name) == "a.PNG");
    workloads::drawing::write_bands(folder / name, image, [&](const workloads::drawing::BandSink& sink) {
      workloads::drawing::draw_in_bands(device, image, options, sink, 8);
    });
    CHECK(report.pieces == 8);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(fractions.back() == 1);
  }
  CHECK(load(folder / "a.npy").shape() == Shape{59, 101});
  CHECK(std::ranges::equal(load(folder / "a.npy").as<std::uint32_t>().read(), expected));
  CHECK(std::ranges::equal(load<std::uint32_t>(folder / "a.csv").read(), expected));
  std::vector<std::uint8_t> rgb;
  const workloads::drawing::Palette palette("classic", view.iterations);
  for (const std::uint32_t count : expected)
    std::ranges::copy(palette.colour(count), std::back_inserter(rgb));
  CHECK(read_png(folder / "a.PNG").rgb == rgb);
}

TEST_CASE("a deep zoom says that it took f64") {
  const Report report =
      check_counts(guarded_runtime().device("openmp"), {Fractal::mandelbrot, 16, 16, 100, {0, 1}, 1e-9});
  check_mentions(report.notes.at(0), {"using f64"});
}

TEST_CASE("a bad or stopped fractal is refused and leaves the old file") {
  const Device device = guarded_runtime().device("openmp");
  const TemporaryFolder folder;
  const auto path = folder.write("a.png", "old");
  const auto refuses = [&](const FractalView& view, std::string_view cause) {
    check_refuses<InputError>([&] { save_fractal(device, path, view); }, {cause});
  };
  refuses({.width = 0}, "0x1024");
  refuses({.height = SIZE_MAX}, "sides");
  refuses({.span = 0}, "span");
  refuses({.span = NAN}, "span");
  refuses({.span = 1e300, .precision = DType::f32}, "outside f32");
  refuses({.center = {0, -1e39}, .precision = DType::f32}, "outside f32");
  refuses({.fractal = Fractal::julia, .c = 1e39, .precision = DType::f32}, "outside f32");
  refuses({.center = 1.5e308, .span = 1e308}, "outside f64");
  refuses({.center = INFINITY}, "center");
  refuses({.c = 1.0}, "mandelbrot has no parameter c");
  refuses({.precision = DType::f16}, "f16");
  check_refuses<InputError>([&] { save_fractal(device, folder / "a.jpg", {}); }, {".jpg", ".png"});
  check_refuses<InputError>([&] { fractal_into(device, Array<std::uint32_t>({2, 2}), {}); }, {"(2, 2)"});
  check_refuses<InputError>([] { fractal_named("koch"); }, {"koch", "julia-rabbit"});
  check_refuses<OutOfMemoryError>([&] { fractal(device, {.width = 1 << 24, .height = 1 << 24}); },
                                  {"memory"});
  std::stop_source stop;
  stop.request_stop();
  check_refuses<Cancelled>([&] { save_fractal(device, path, {}, "", {.stop = stop.get_token()}); },
                           {"stopped"});
  CHECK(contents_of(path) == "old");
}

}  // namespace
}  // namespace polykern::test
