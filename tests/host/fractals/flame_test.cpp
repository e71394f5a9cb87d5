#include <polykern/polykern.hpp>

#include "host/io/png_reader.hpp"
#include "host/workloads/flame/exposure.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fractals.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

namespace flame = workloads::flame;

// The mean difference in levels between flam3's picture of one flame and ours of another, over blocks of 4x4
// pixels, which averages most of the noise away.
double distance_from_flam3(const std::string& its_flame, const std::string& our_flame) {
  const TemporaryFolder folder;
  const Outcome outcome = run_program({"flam3-render"}, folder.path(),
                                      {{"in", folder.write("its.flam3", its_flame)},
                                       {"out", "its.png"},
                                       {"isaac_seed", "1"},
                                       {"nthreads", "1"}});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  const auto its = io::decode_png(folder / "its.png").as<std::uint8_t>();
  const auto ours =
      fractal_picture(guarded_runtime().device("openmp"),
                      {{"name", "flame"}, {"file", folder.write("ours.flam3", our_flame)}}, {"plain"})
          .as<std::uint8_t>();
  const auto [its_levels, our_levels] = std::pair(its.read(), ours.read());
  const std::size_t width = ours.shape()[1];
  std::map<std::array<std::size_t, 3>, double> blocks;
  for (std::size_t at = 0; at < ours.size(); ++at) {
    const std::size_t pixel = at / 3;
    blocks[{pixel / width / 4, pixel % width / 4, at % 3}] +=
        our_levels[at] - its_levels[pixel * its.shape()[2] + at % 3];
  }
  double sum = 0;
  for (const auto& block : blocks) sum += std::fabs(block.second);
  return sum / static_cast<double>(ours.size());
}

bool has_flam3() {
  const bool has = !os::find_program("flam3-render").empty();
  if (!has) skip("flam3-render is not installed");
  return has;
}

constexpr double kAlike = 1.5;

TEST_CASE("every variation draws what flam3 draws") {
  if (!has_flam3()) return;
  const std::vector<std::string> variations = every_variation(0.8);
  CHECK(variations.size() == 50);  // the paper's 49, and flam3's secant2
  for (const std::string& variation : variations) {
    if (variation.starts_with("secant=")) continue;  // which flam3 no longer has
    CHECK_MESSAGE(distance_from_flam3(flame_xml(variation), flame_xml(variation)) < kAlike, variation);
  }
  CHECK(distance_from_flam3(flame_xml(R"(swirl="0.8")"), flame_xml(R"(swirl="0.75")")) > kAlike);
  CHECK(distance_from_flam3(flame_xml(R"(eyefish="0.8")"), flame_xml(R"(fisheye="0.8")")) > kAlike);
}

TEST_CASE("the rest of a flame means what it does to flam3") {
  if (!has_flam3()) return;
  const std::string swirl = R"(swirl="0.8" )";
  std::vector<std::string> flames;
  for (const char* attribute :
       {R"(supersample="2")", R"(oversample="3" filter="1.5")", R"(rotate="30")", R"(zoom="0.5")",
        R"(vibrancy="0.3")", R"(highlight_power="1" contrast="3")", R"(background="0.2 0.4 0.9")",
        R"(estimator_minimum="3")", R"(gamma_threshold="0.5")"})
    flames.push_back(flame_xml(swirl, attribute));
  for (const char* attribute : {R"(opacity="0.6")", R"(post="0.7 0.1 0.2 1 0.3 0")", R"(chaos="0 2 0.5")",
                                R"(symmetry="0.6")", R"(color_speed="0.9")"})
    flames.push_back(flame_xml(swirl + attribute));
  for (const char* element :
       {R"(<symmetry kind="-3"/>)", R"(<finalxform color="0.3" spherical="1" coefs="1 0 0 1 0 0"/>)"})
    flames.push_back(flame_xml(swirl, "", element));
  const auto without_colours = [](const std::string& xml) {
    return xml.substr(0, xml.rfind("<palette")) + "</flame>";
  };
  flames.push_back(without_colours(flame_xml(swirl, R"(palette="15" hue="0.3")")));
  flames.push_back(without_colours(
      flame_xml(swirl, "", R"(<palette index0="3" hue0="0" index1="20" hue1="0.5" blend="1"/>)")));
  for (const std::string& xml : flames)
    CHECK_MESSAGE(distance_from_flam3(xml, xml) < kAlike, xml.substr(0, 420));
}

TEST_CASE("the paper's secant is 1 / cos") {
  using Kernels = flame::Kernels;
  Kernels::bits dice = 0;
  const Kernels::Complex point =
      Kernels::varied(Kernels::kVariation_secant, {.x = 0.6F, .y = 0.8F, .r2 = 1, .weight = 0.5F}, &dice);
  CHECK(point.re == 0.6F);
  CHECK(point.im == doctest::Approx(1 / (0.5 * std::cos(0.5))));
}

TEST_CASE("a bin's sums are exact when its fields overflow") {
  std::uint64_t bin = 0;
  std::uint32_t carries[4]{};
  for (int hit = 0; hit < 200000; ++hit) flame::Kernels::add_hit(&bin, carries, 0, 0x0001'00ff'0000'00fe);
  const std::uint64_t sums[] = {200000 * 254, 0, 200000 * 255, 200000};
  for (std::uint32_t field = 0; field < 4; ++field)
    CHECK(flame::Kernels::total_of(&bin, carries, 0, field) == sums[field]);
}

TEST_CASE("the check finds a wrong histogram or picture") {
  const Device device = guarded_runtime().device("serial");
  const Settings recipe = settings_from("name=fern size=32");
  const flame::Plan plan(flame::genome_of(recipe), DType::u8);
  const flame::Exposure exposure(plan, plan.flocks, device, {});
  const AnyArray picture = fractal_picture(device, recipe);
  CHECK(flame::verify(plan, exposure, picture, {}).right);
  picture.write_bytes()[7] ^= std::byte{1};
  check_mentions(flame::verify(plan, exposure, picture, {}).detail, {"row 0, column 2"});
  ++exposure.histogram.bins.write()[5];
  check_mentions(flame::verify(plan, exposure, picture, {}).detail, {"histogram's red"});
}

TEST_CASE("a seed decides the picture") {
  for (const char* name : {"sierpinski", "lorenz", "henon", "buddhabrot"}) {
    const auto picture = [&](const char* seed) {
      return fractal_picture(guarded_runtime().device("openmp"),
                             {{"name", name}, {"size", "48"}, {"seed", seed}}, {"plain"});
    };
    CHECK(same_bytes(picture("7"), picture("7")));
    CHECK_FALSE(same_bytes(picture("7"), picture("4294967303")));
  }
}

TEST_CASE("the built-in systems have their known shapes") {
  // Whether anything is drawn close to a point.
  const auto is_lit = [](const char* name, const char* point, const char* span) {
    const Settings settings{{"name", name}, {"size", "1"},      {"center", point},
                            {"span", span}, {"quality", "2e5"}, {"samples", "4"}};
    return std::ranges::max(
               fractal_picture(guarded_runtime().device("serial"), settings).as<std::uint8_t>().read()) > 0;
  };
  CHECK(is_lit("sierpinski", "0.5,0.433", "0.02"));
  CHECK_FALSE(is_lit("sierpinski", "0.5,0.29", "0.05"));
  CHECK(is_lit("fern", "2.6556,9.9585", "0.02"));  // its tip
  CHECK_FALSE(is_lit("fern", "-2,9", "0.5"));
  CHECK(is_lit("henon", "0.6314,0.3788", "0.005"));  // a fixed point, with y doubled
  CHECK_FALSE(is_lit("henon", "0,0", "0.1"));
  CHECK(is_lit("lorenz", "0,20", "1"));
  CHECK_FALSE(is_lit("lorenz", "8.485,27", "0.3"));  // the eye of a wing
  CHECK(is_lit("rossler", "-4.8,1.8", "1"));
  CHECK_FALSE(is_lit("rossler", "0,0", "0.5"));
  CHECK(is_lit("buddhabrot", "0,0.75", "0.1"));
  CHECK_FALSE(is_lit("buddhabrot", "2.2,0", "0.1"));
}

}  // namespace
}  // namespace polykern::test
