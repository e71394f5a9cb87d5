// Reads a routine's trials.json:
//   cases   the settings of each case; its workload has the routine's name, unless one says otherwise
//   when    for a trait of the job, settings that replace those
//   report  the traits of each job that `doctor --report` tries
#include <polykern/workload.hpp>

#include "host/services/trial/trial.hpp"
#include "host/workloads/builtin.hpp"
#include "runtime/core/json.hpp"

namespace polykern::services {
namespace {

core::Json trials_of(const std::string& routine) {
  const std::string path = "host/workloads/" + routine + "/trials.json";
  return core::parse_json(embedded_text(path), path);
}

}  // namespace

std::vector<TrialCase> trial_cases(const std::string& routine, const std::vector<std::string>& traits) {
  const core::Json trials = trials_of(routine);
  const core::Json when = trials.value("when", core::Json::object());
  std::vector<TrialCase> cases;
  for (const core::Json& listed : trials.at("cases")) {
    core::Json settings = listed;
    for (const std::string& trait : traits) settings.update(when.value(trait, core::Json::object()));
    auto one = settings.get<TrialCase>();
    one.emplace("workload", routine);
    if (!traits.empty() &&
        std::ranges::count(builtin_workload(one["workload"]).settings, "precision", &Setting::name) != 0)
      one.emplace("precision", traits.back());
    if (std::ranges::count(cases, one) == 0) cases.push_back(std::move(one));
  }
  return cases;
}

std::vector<std::vector<std::string>> reported_jobs(const std::string& routine) {
  return trials_of(routine).at("report");
}

}  // namespace polykern::services
