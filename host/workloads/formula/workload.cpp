#include "host/workloads/fractal/workload.hpp"

#include "host/files/file_job.hpp"
#include "host/workloads/builtin.hpp"

namespace polykern::workloads::formula {
namespace {

Case make_case(const Settings& settings) {
  Settings recipe = settings;
  recipe.set("formula", {settings.text("formula", "z^3 + c*cos(z)")});
  return fractal::escape_case(recipe, false, {{"formula", recipe.text("formula")}});
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(),
                                      {"formula", "", "the step (default z^3 + c*cos(z))"},
                                      {"iterations", "", "the most steps for a pixel (default 500)"}};
  all.push_back({"formula", builtin_routine("formula"), settings, "512", "4096", make_case});
}

}  // namespace polykern::workloads::formula
