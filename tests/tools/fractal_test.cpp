#include <algorithm>
#include <polykern/io.hpp>

#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"
#include "tests/support/png.hpp"

namespace polykern::test {
namespace {

TEST_CASE("polykern fractal saves the counts of the view that its flags describe") {
  const TemporaryFolder folder;
  const Outcome outcome = run(folder,
                              "fractal Julia --size 40x30 --iterations 99 --center -0.25,-0.1 --span 2.5 --c "
                              "-0.4,0.6 --precision f64 --verify --json -o a.npy");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  CHECK(outcome.json()["verification"].text() == "all pixels");
  CHECK(outcome.json()["kernel_seconds"].number() > 0);
  const auto counts = load(folder / "a.npy").as<std::uint32_t>();
  CHECK(counts.shape() == Shape{30, 40});
  CHECK(std::ranges::equal(
      counts.read(),
      reference_counts({Fractal::julia, 40, 30, 99, {-0.25, -0.1}, 2.5, {{-0.4, 0.6}}, DType::f64})));
}

TEST_CASE("polykern fractal draws with the palette asked for, and says when it takes f64") {
  const TemporaryFolder folder;
  const Outcome outcome =
      run(folder, "fractal mandelbrot --size 2 --span 1e-9 --palette classic -d serial -o a.png");
  check_mentions(outcome.errors, {"using f64"});
  const Picture picture = read_png(folder / "a.png");
  CHECK(picture.height == 2);
  CHECK(std::ranges::equal(std::span(picture.rgb).first(3), std::vector{62, 124, 186}));
}

TEST_CASE("polykern fractal refuses bad flags and leaves the old picture") {
  const TemporaryFolder folder;
  folder.write("a.png", "old");
  const std::string_view cases[][2] = {{"koch", "julia-rabbit"},
                                       {"julia --size 1x2x3", "WIDTHxHEIGHT"},
                                       {"julia --size 0", "sides"},
                                       {"julia --size 1e12", "sides"},
                                       {"julia --iterations 1e10", "--iterations"},
                                       {"julia --center 1,2,3", "--center"},
                                       {"julia --c 1+2i", "--c"},
                                       {"julia --span -1", "span"},
                                       {"julia --palette plaid", "classic"},
                                       {"mandelbrot --c 1,1", "no parameter"}};
  for (const auto& [flags, cause] : cases)
    check_fails(run(folder, fmt::format("fractal {} -o a.png", flags)), 2, {cause});
  check_fails(run(folder, "fractal julia --size 2^24 -o huge.npy"), 2, {"disk"});
  CHECK(contents_of(folder / "a.png") == "old");
}

TEST_CASE("polykern bench verifies and times a fractal") {
  const TemporaryFolder folder;
  const Outcome outcome = run(
      folder, "bench fractal --name julia-sine --size 32 --iterations 20 -d openmp --seconds 0.01 --json");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  const JsonValue result = outcome.json()["results"].list().at(0);
  CHECK(result["status"].text() == "ok");
  CHECK(result["parameters"]["name"].text() == "julia-sine");
}

}  // namespace
}  // namespace polykern::test
