// What describes a fractal.
#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/drawing/request.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "host/workloads/zoom/locations.hpp"
#include "runtime/core/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

namespace drawing = workloads::drawing;

void formula(std::string_view bytes) {
  workloads::formula::Formula({{"formula", std::string(bytes)}}, false);
}

void palette(std::string_view bytes) {
  const std::filesystem::path file = scratch_file("in.gpl", bytes);
  const std::vector<drawing::Colour> colours = drawing::read_palette(file);
  require_round_trip(
      [&] { return drawing::hex_colours(drawing::self_contained_palette(file.string())) == colours; });
}

void location(std::string_view bytes) {
  const char* name = core::contains(bytes, "=") ? "in.f3.toml" : "in.kfr";
  workloads::fractal::scene_of(workloads::zoom::read_location(scratch_file(name, bytes), {}, {}));
}

void flame(std::string_view bytes) {
  const std::string genome = workloads::flame::read_genome(scratch_file("in.flam3", bytes), "", true, {});
  require_round_trip([&] { return !workloads::flame::parse_genome(genome).transforms.empty(); });
}

// The settings of a picture, from flags or from a PNG, as lines of NAME=VALUE. None may name a file.
void recipe(std::string_view bytes) {
  Settings settings;
  for (const std::string& line : core::split(bytes, '\n')) {
    const std::string name = line.substr(0, line.find('='));
    const std::string value = line.substr(line.find('=') + 1);
    if (name != "palette" || value.starts_with('#')) settings.set(name, {value});
  }
  drawing::drawing_of(settings, drawing::Product::picture);
}

const Registration kFractals{
    {"flame", flame}, {"formula", formula}, {"location", location}, {"palette", palette}, {"recipe", recipe}};

}  // namespace
}  // namespace polykern::test::fuzz
