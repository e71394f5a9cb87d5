#include "host/files/settings.hpp"
#include "host/workloads/draw.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/flame/flame.hpp"
#include "host/workloads/flame/stages.hpp"

namespace polykern::workloads::flame {
namespace {

Case make_case(const Settings& settings) {
  const std::string system = system_names()[settings.choice("system", system_names())];
  Settings recipe{
      {"name", system}, {"size", settings.text("size")}, {"quality", settings.text("quality", "100")}};
  recipe.set("genome",
             {settings.has("file") ? read_genome(settings.text("file"), "", false, {})
                                   : std::string(embedded_text("host/workloads/flame/sample.flam3"))});
  const drawing::Drawing image = drawing_of(recipe);
  const Plan plan(genome_of(recipe), image.type);
  constexpr double kSerialSecondsPerPoint = 1e-7;
  Fields parameters{{"system", system}, drawing::size_field(image), {"quality", recipe.text("quality")}};
  if (settings.has("file")) parameters.emplace_back("file", settings.text("file"));
  Case one =
      drawing::case_of(image, parameters, {plan.trait(), "f32"}, plan.points() * kSerialSecondsPerPoint);
  one.work.amount = plan.points();
  one.work.unit = "points";
  return one;
}

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("system", system_names());
  const double side = draw.for_gpu ? 4096 : 1024;
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}, {"quality", 2, 2000}},
                             draw.for_gpu ? PairedDraw::Limits{5e7, 5e9} : PairedDraw::Limits{1e6, 2e7},
                             [](auto extents) { return extents[0] * extents[1] * extents[2]; });
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{case_choice("system", system_names()),
                                      {"quality", "", "points for each pixel (default 100)"},
                                      {"file", "", "a flame of your own, in place of the sample"}};
  all.push_back({"flame", routine(), settings, "320x180", "1920x1080", make_case, {}, draw_case});
}

}  // namespace polykern::workloads::flame
