#include "host/workloads/zoom/workload.hpp"
#include "host/files/settings.hpp"
#include "host/workloads/draw.hpp"

#include "host/workloads/builtin.hpp"
#include "host/workloads/fractal/picture.hpp"
#include "host/workloads/fractal/workload.hpp"
#include "runtime/core/json.hpp"

namespace polykern::workloads::zoom {
namespace {

core::Json places() {
  return core::parse_json(embedded_text("host/workloads/zoom/places.json"), "places.json");
}

std::vector<std::string> place_names() {
  const core::Json all = places();
  std::vector<std::string> names;
  for (const auto& place : all.items()) names.push_back(place.key());
  return names;
}

Case make_case(const Settings& settings) {
  const std::string place = place_names()[settings.choice("place", place_names())];
  Settings recipe = place_named(place);
  recipe.set("size", settings.texts("size"));
  recipe.set("iterations", {settings.text("iterations", "100000")});
  Case one = fractal::escape_case(recipe, false, {{"place", place}});
  // Afresh each time, so that the reference orbit is part of every call.
  one.run = [recipe, counts = one.outputs[0]](const Team& team, const CallOptions& options) {
    const drawing::Drawing image = fractal::drawing_of(recipe, false);
    image.draw(team, image.all_rows(), counts, options);
  };
  return one;
}

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("place", place_names());
  const double side = draw.for_gpu ? 4096 : 1024;
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}},
                             draw.for_gpu ? PairedDraw::Limits{2e5, 4e6} : PairedDraw::Limits{5e3, 2e4},
                             [](auto extents) { return extents[0] * extents[1]; });
}

}  // namespace

Settings place_named(const std::string& name) {
  const core::Json place = places().at(name);
  return {{"center", place.at("re").get<std::string>() + ',' + place.at("im").get<std::string>()},
          {"span", place.at("span").get<std::string>()}};
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{case_choice("place", place_names()),
                                      {"iterations", "", "the most steps for a pixel (default 100000)"}};
  all.push_back({"zoom", builtin_routine("zoom"), settings, "96x54", "1920x1080", make_case, {}, draw_case});
}

}  // namespace polykern::workloads::zoom
