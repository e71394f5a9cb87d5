#include "host/workloads/fractal/workload.hpp"
#include "host/workloads/draw.hpp"

#include "host/files/file_job.hpp"
#include "host/workloads/builtin.hpp"

namespace polykern::workloads::formula {
namespace {

Case make_case(const Settings& settings) {
  Settings recipe = settings;
  recipe.set("formula", {settings.text("formula", "z^3 + c*cos(z)")});
  return fractal::escape_case(recipe, false, {{"formula", recipe.text("formula")}});
}

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("precision", {"f32", "f32", "f64"});
  paired.choose("formula", {"z^2 + c", "abs(z)^2 + c", "z^3 + c*cos(z)"});
  const double side = draw.for_gpu ? 4096 : 1024;
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}, {"iterations", 16, 10000}},
                             draw.for_gpu ? PairedDraw::Limits{1e8, 1e10} : PairedDraw::Limits{2e6, 5e7},
                             [](auto extents) { return extents[0] * extents[1] * extents[2]; });
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(),
                                      {"formula", "", "the step (default z^3 + c*cos(z))"},
                                      {"iterations", "", "the most steps for a pixel (default 500)"}};
  all.push_back({"formula", builtin_routine("formula"), settings, "512", "4096", make_case, {}, draw_case});
}

}  // namespace polykern::workloads::formula
