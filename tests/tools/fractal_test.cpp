#include <algorithm>
#include <polykern/io.hpp>

#include "host/io/png_reader.hpp"
#include "host/workloads/drawing/recipe.hpp"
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

TEST_CASE("a picture's settings draw it again, with no other file") {
  const TemporaryFolder folder;
  folder.write("my.map", "0 0 90\n255 200 0\n");
  folder.write("my.flam3", flame_xml(R"(swirl="0.8")"));
  for (const char* flags : {"julia-sine --c 1,0.2 --smooth --samples 2 --bits 16 --palette my.map",
                            "--formula z^3+c --bailout 3 --julia --c 0.4,0",
                            "--center 0,1 --span 1e-400 --iterations 2000 --distance",
                            "flame my.flam3 --seed 5 --quality 3", "mandelbulb --power 5"}) {
    CAPTURE(flags);
    REQUIRE(run(folder, fmt::format("fractal {} --size 9 --size 40x30 -d serial -o a.png", flags)).status ==
            0);
    const TemporaryFolder elsewhere;
    elsewhere.write("a.png", contents_of(folder / "a.png"));
    CHECK(run(elsewhere, "fractal --from a.png -d serial -o b.png").status == 0);
    CHECK(contents_of(elsewhere / "b.png") == contents_of(folder / "a.png"));
    CHECK(run(elsewhere, "fractal --from a.png --size 8x5 -d serial -o a.png").status == 0);
    CHECK(io::decode_png(elsewhere / "a.png").shape() == Shape{5, 8, 3});
  }
  PngFile{1, 8, PNG_COLOR_TYPE_GRAY, {{0}}}.save(folder / "other.png");
  check_fails(run(folder, "fractal --from other.png"), 2, {"other.png", "no settings"});
}

TEST_CASE("flags that do not apply are refused, but such settings of a picture are dropped") {
  const TemporaryFolder folder;
  check_fails(run(folder, "fractal fern --formula z"), 2, {"--formula", "fern"});
  check_fails(run(folder, "fractal --samples 2 -o a.npy"), 2, {"--samples", ".png"});
  check_fails(run(folder, "fractal lorenz -o a.npy"), 2, {"no counts"});
  check_fails(run(folder, "fractal flame -o a.png"), 2, {"needs a file"});
  check_fails(run(folder, "fractal --frames 3 -o a.npy"), 2, {"--frames", ".png"});
  REQUIRE(run(folder, "fractal --size 8 --samples 2 --smooth -d serial -o a.png").status == 0);
  REQUIRE(run(folder, "fractal --from a.png -d serial -o a.npy").status == 0);
  CHECK(load(folder / "a.npy").dtype() == DType::f32);
  REQUIRE(run(folder, "fractal --from a.png --smooth=false -d serial -o a.npy").status == 0);
  CHECK(load(folder / "a.npy").dtype() == DType::u32);
}

TEST_CASE("a zoom's frames shrink evenly, and a rerun draws only those that are missing or differ") {
  const TemporaryFolder folder;
  const std::string zoom =
      "fractal --center 0,1 --span 4e-40 --size 24x16 --smooth --frames 5 -d serial --json -o z.png";
  REQUIRE(run(folder, zoom).status == 0);
  const auto span_of = [&](const char* name) {
    return workloads::drawing::read_recipe(folder / name).real("span");
  };
  CHECK(span_of("z-00000.png") == 4);
  CHECK(span_of("z-00003.png") / 4e-30 == doctest::Approx(1));
  CHECK(span_of("z-00004.png") == 4e-40);

  const std::string third = contents_of(folder / "z-00003.png");
  std::filesystem::remove(folder / "z-00003.png");
  folder.write("z-00001.png", "something else");
  CHECK(run(folder, zoom).json()["pictures_kept"].number() == 3);
  CHECK(contents_of(folder / "z-00003.png") == third);
  CHECK(run(folder, zoom).json()["pictures_kept"].number() == 5);
  CHECK(run(folder, zoom + " --palette ember").json()["pictures_kept"].number() == 0);
}

TEST_CASE("every flame of a file can be drawn at once") {
  const TemporaryFolder folder;
  folder.write("two.flam3", "<flames>" + flame_xml(R"(swirl="1")") + flame_xml(R"(disc="1")") + "</flames>");
  REQUIRE(run(folder, "fractal flame two.flam3 --flame all --quality 2 -d serial -o f.png").status == 0);
  REQUIRE(run(folder, "fractal flame two.flam3 --flame 1 --quality 2 -d serial -o second.png").status == 0);
  CHECK(contents_of(folder / "f-00001.png") == contents_of(folder / "second.png"));
  CHECK(read_png(folder / "f-00000.png").rgb != read_png(folder / "second.png").rgb);

  folder.write("pack.flame", flame_xml(R"(wedge="1")") + flame_xml(R"(disc="1")", R"(cam_pitch="1")"));
  check_fails(run(folder, "fractal flame pack.flame --flame all --quality 2 -d serial -o p.png"), 2,
              {"1 of the 2", "pack.flame:4", "wedge", "cam_pitch"});
  CHECK(read_png(folder / "p-00001.png").rgb == read_png(folder / "second.png").rgb);
  check_fails(run(folder, "fractal pack.flame"), 2, {"fractal flame pack.flame"});
}

TEST_CASE("every kind of fractal is drawn on openmp with no compiler") {
  const TemporaryFolder folder;
  for (const char* what : {"--formula=z^3+c", "--span=1e-30", "fern", "mandelbulb"}) {
    const Outcome outcome =
        run_polykern({"fractal", what, "--size", "16", "--verify", "-d", "openmp", "-o", "a.png"},
                     folder.path(), {{"CXX", folder / "none"}, {"POLYKERN_CACHE_DIR", folder / "cache"}});
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
    check_mentions(outcome.errors + outcome.output, {"fell back", "verified"});
  }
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
