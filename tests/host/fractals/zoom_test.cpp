#include "host/workloads/zoom/zoom.hpp"

#include <numeric>
#include <polykern/polykern.hpp>
#include <set>

#include "host/workloads/zoom/locations.hpp"
#include "host/workloads/zoom/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

namespace zoom = workloads::zoom;
using workloads::fractal::scene_of;

Settings at_place(const std::string& name, const std::string& more) {
  Settings settings = zoom::place_named(name);
  const Settings others = settings_from(more);
  for (const auto& [key, values] : others.all()) settings.set(key, values);
  return settings;
}

std::size_t distinct_counts(const Settings& settings) {
  const auto counts = fractal_counts(guarded_runtime().device("serial"), settings).as<std::uint32_t>();
  const auto values = counts.read();
  return std::set(values.begin(), values.end()).size();
}

TEST_CASE("perturbation gives the counts of full precision") {
  const Settings views[] = {
      at_place("minibrot-1e-50", "iterations=20000"),
      at_place("minibrot-1e-1000", "iterations=25000"),
      at_place("minibrot-1e-1000", "span=1e-750 iterations=9000"),  // where orbits pass near 0, and rebase
      at_place("spiral-1e-1000", "span=1e-310 iterations=30000"),   // about f64's least numbers
      settings_from("center=0,1 span=1e-4000 iterations=11000"),
      settings_from("center=-2,1e-41 span=1e-40 iterations=200"),  // on the brink of escape for long
      settings_from("center=-2,0 span=1e-400 iterations=2000"),
      settings_from("center=1e-31,1 span=1e-30 iterations=200")};  // a reference that escapes early
  for (Settings view : views) {
    CAPTURE(view.text("span"));
    view.set("size", {"24x16"});
    const Verdict verdict = zoom::verify_in_full_precision(scene_of(view), {3, 9}, {});
    CHECK_MESSAGE(verdict.right, verdict.detail);
    CHECK(verdict.conclusive);
    CHECK(distinct_counts(view) > 3);
  }
}

TEST_CASE("at the tip of the set, what is outside the circle of radius 2 escapes at once") {
  const Device device = guarded_runtime().device("serial");
  const auto counts =
      fractal_counts(device, settings_from("center=-2,0 span=1e-400 size=4x2 iterations=2000"))
          .as<std::uint32_t>();
  CHECK(std::ranges::equal(std::span(counts.read()).subspan(4), std::vector{1, 1, 1, 2000}));
  // Its continuous count is still the time that it takes to get away: two bits a step.
  const auto smooth =
      fractal_counts(device, settings_from("center=-2,0 span=1e-400 size=4x2 iterations=2000 smooth=yes"))
          .as<float>();
  CHECK(smooth.read()[5] - smooth.read()[4] == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("colours glide from one frame of a zoom to the next") {
  // A patch of low counts leaves the view here.
  double before = 0;
  for (double span = 7.1; span > 6.5; span -= 0.05) {
    const Settings frame =
        at_place("minibrot-1e-50", fmt::format("span={}e-15 size=24x15 iterations=20000 smooth=yes", span));
    const auto picture = fractal_picture(guarded_runtime().device("serial"), frame).as<std::uint8_t>();
    const auto levels = picture.read();
    const double mean =
        std::accumulate(levels.begin(), levels.end(), 0.0) / static_cast<double>(levels.size());
    if (before != 0) CHECK(std::fabs(mean - before) < 8);
    before = mean;
  }
}

TEST_CASE("the check in full precision finds a wrong orbit") {
  const workloads::fractal::Scene scene = scene_of(settings_from("center=0,1 span=1e-40 size=24x16"));
  scene.reference->prepare().orbit.write()[100].z.re *= 2;
  const Verdict verdict = zoom::verify_in_full_precision(scene, {3}, {});
  CHECK_FALSE(verdict.right);
  check_mentions(verdict.detail, {"row 3", "full precision"});
}

TEST_CASE("the method is chosen by depth, and the picture goes on where it changes") {
  const auto is_deep = [](const char* settings) {
    return scene_of(settings_from(settings)).reference != nullptr;
  };
  CHECK_FALSE(is_deep("center=0,1 size=100 span=3e-14"));
  CHECK(is_deep("center=0,1 size=100 span=1e-14"));
  CHECK_FALSE(is_deep("center=0,1 size=100 span=1e-20 precision=f64"));
  CHECK_FALSE(is_deep("name=julia size=100 span=1e-20"));

  const Device device = guarded_runtime().device("serial");
  const std::string view = "center=0.00000000000005,1.00000000000002 size=32x16 span=3e-12 smooth=yes ";
  REQUIRE(scene_of(settings_from(view), {.is_fine = true}).reference != nullptr);
  const auto deep = fractal_counts(device, settings_from(view)).as<float>();
  const auto plain = fractal_counts(device, settings_from(view + "precision=f64")).as<float>();
  CHECK(difference(deep, plain, {0, 0.05}).count < 10);
  CHECK(same_bytes(fractal(device, {.width = 8, .height = 8, .center = {0, 1}, .span = 1e-30}),
                   fractal_counts(device, settings_from("size=8 center=0,1 span=1e-30"))));
}

TEST_CASE("a deep picture uses the palette, though all its counts are large") {
  const auto range_of_red = [](const char* more) {
    const auto picture =
        fractal_picture(guarded_runtime().device("serial"),
                        at_place("spiral-1e-1000", fmt::format("size=32 iterations=80000 {}", more)))
            .as<std::uint8_t>();
    std::set<int> reds;
    for (std::size_t at = 0; at < picture.size(); at += 3) reds.insert(picture.read()[at]);
    return *reds.rbegin() - *reds.begin();
  };
  CHECK(range_of_red("") > 200);
  CHECK(range_of_red("offset=0") < 20);
}

TEST_CASE("a deep zoom past the limits is refused, and one can be stopped") {
  const std::string cases[][2] = {{"span=1e-100001", "100000"},
                                  {"center=0." + std::string(100000, '1'), "100000 digits"},
                                  {"span=1e-400 iterations=2e8", "100000000"},
                                  {"span=1e-400 precision=f64", "too small for f64"},
                                  {"name=julia span=1e-400", "Only mandelbrot"},
                                  {"span=-1e-400", "positive"},
                                  {"center=1e400", "finite"},
                                  {"center=0x10", "`center`"}};
  for (const auto& [settings, cause] : cases)
    check_refuses<InputError>([text = settings] { scene_of(settings_from(text)); }, {cause});
  std::stop_source stop;
  stop.request_stop();
  check_refuses<Cancelled>(
      [&] {
        fractal_counts(guarded_runtime().device("serial"), settings_from("span=1e-9000 iterations=1e6"),
                       {.stop = stop.get_token()});
      },
      {"stopped"});
}

TEST_CASE("locations are read from Kalles Fraktaler and Fraktaler 3") {
  const TemporaryFolder folder;
  std::string notices;
  const auto read = [&](const char* name, std::string_view text,
                        const Settings& given = {{"size", "200x100"}}) {
    return zoom::read_location(folder.write(name, text), given,
                               {.on_notice = [&](std::string_view notice) { notices += notice; }});
  };
  const std::string kfr =
      "Re: -1.25000000000000000000000001\r\nIm: 2.5E-1\r\nZoom: 2E400\r\nIterations: 7000\r\nColors: "
      "1,2,3,\r\nPower: 2\r\n";
  const std::string f3 =
      "program = \"fraktaler-3\"\r\nlocation.real = "
      "\"\"\"\r\n-1.2500000000000\\\r\n0000000000001\"\"\"\r\nlocation.imag = \"2.5E-1\"\r\n"
      "location.zoom = \"2e400\"\r\n[bailout]\r\niterations = 7000\r\nescape_radius = 625.0\r\n";
  for (const Settings& place : {read("a.kfr", kfr), read("a.KFR", "\xef\xbb\xbf" + kfr),
                                read("a.f3.toml", "\xef\xbb\xbf" + f3 + "[[formula]]\npower = 2\n")}) {
    CHECK(place.text("center") == "-1.25000000000000000000000001,2.5E-1");
    CHECK(place.text("span") == "4.0000000000000000e-400");
    CHECK(place.text("iterations") == "7000");
  }
  CHECK(read("a.kfr", kfr + "Iterations: 1e10\n", {{"iterations", "5"}}).has("center"));
  CHECK(notices.empty());
  CHECK(read("a.f3.toml", f3 + "[image]\nwidth = 64\nheight = 32\n[transform]\nrotate = 30.0\n", {})
            .text("size") == "64x32");
  check_mentions(notices, {"a.f3.toml:14", "transform.rotate"});

  const std::string cases[][3] = {{"b.kfr", "Re: 0\nIm: 0.5.1\nZoom: 1\n", "b.kfr:2"},
                                  {"b.kfr", "Re: 0\nIm: 0\nZoom: 0\n", "b.kfr:3"},
                                  {"b.kfr", "Re: 0.12\n345\nIm: 0\nZoom: 1\n", "b.kfr:2"},
                                  {"b.kfr", "Re: 0\nIm: 0\n", "Zoom"},
                                  {"b.kfr", kfr + "SeedR: 0.5\n", "b.kfr:7: SeedR"},
                                  {"b.kfr", kfr + "Iterations: 1e10\n", "b.kfr:7"},
                                  {"b.kfr", kfr + "FractalType: 1\n", "b.kfr:7: FractalType"},
                                  {"b.toml", "[location]\nreal = \"0\nimag = 1\n", "b.toml:2"},
                                  {"b.toml", f3 + "[[formula]]\nabs_x = true\n", "b.toml:11"},
                                  {"b.toml", "[project]\nname = 1\n", "no location"}};
  for (const auto& one : cases) check_refuses<InputError>([&] { read(one[0].c_str(), one[1]); }, {one[2]});
}

}  // namespace
}  // namespace polykern::test
