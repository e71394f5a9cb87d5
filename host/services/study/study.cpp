#include "host/services/study/study.hpp"

#include <polykern/error.hpp>
#include <polykern/workload.hpp>

#include "host/services/bench/peak.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services::studies {

std::vector<Study::Arm> Study::on_every_device() const {
  std::vector<Arm> arms;
  for (const Team& team : teams) arms.push_back({{team, {}}});
  return arms;
}

std::vector<Result> Study::measure(std::string_view workload, const Settings& settings,
                                   const std::vector<Arm>& arms) {
  const Workload& described = builtin_workload(workload);
  return measure_case(described.name, described.make(settings), arms);
}

std::vector<Result> Study::measure_case(const std::string& workload, const Case& one,
                                        const std::vector<Arm>& arms) {
  const auto takes_too_long = [&](const Arm& arm) {
    return arm.entrant.team.id() == "serial" && one.work.serial_seconds > (quick ? 0.3 : 4);
  };
  std::vector<Entrant> entrants;
  for (const Arm& arm : arms) {
    if (!takes_too_long(arm)) entrants.emplace_back(arm.entrant).options.stop = monitor.stop;
  }
  const std::vector<Result> measured =
      services::measure(workload, one, entrants, {.budget_seconds = quick ? 0.03 : 0.2});

  std::vector<Result> rows;
  std::vector<Result> shown;
  auto next = measured.begin();
  for (const Arm& arm : arms) {
    Result& result =
        rows.emplace_back(takes_too_long(arm) ? blank_result(workload, one, arm.entrant) : *next++);
    if (takes_too_long(arm)) {
      result.status = Status::unsupported;
      result.message = "left out, since one run would take too long";
    }
    compare_with_limit(result, arm.entrant.team);
    shown.emplace_back(result).report.variant = describe_case(result.report.variant, arm.labels);
    if (!result.ok() && !arm.labels.empty())
      shown.back().message =
          fmt::format("{}: {}", core::trimmed(shown.back().report.variant), result.message);
    result.parameters.insert(result.parameters.end(), arm.labels.begin(), arm.labels.end());
    results.results.push_back(result);
    for (const Field& label : arm.labels) {
      if (std::ranges::count(results.varies, label.key) == 0) results.varies.push_back(label.key);
    }
  }
  if (monitor.on_results) monitor.on_results(shown);
  return rows;
}

std::vector<Device> Study::kernel_devices() const {
  std::vector<Device> devices;
  for (const Team& team : teams) {
    if (team.members().size() == 1 && team.members()[0].info().runs_kernels())
      devices.push_back(team.members()[0]);
  }
  if (devices.empty())
    throw UnsupportedError(
        "this study needs an OpenCL or CUDA device; `polykern doctor` may tell why there is none");
  return devices;
}

constexpr std::pair<const char*, void (*)(Study&)> kStudies[] = {
    {"fractals", fractals},   {"backends", backends}, {"schedules", schedules}, {"work-groups", work_groups},
    {"transfers", transfers}, {"scaling", scaling},   {"crossover", crossover}};

}  // namespace polykern::services::studies

namespace polykern {

std::vector<std::string> study_names() {
  std::vector<std::string> names;
  for (const auto& entry : services::studies::kStudies) names.emplace_back(entry.first);
  return names;
}

Results study(const Runtime& runtime, std::string_view name, const StudyOptions& options) {
  const auto& [title, carry_out] =
      services::studies::kStudies[Settings{{"study", std::string(name)}}.choice("study", study_names())];
  const std::vector<Team> teams = options.teams.empty() ? runtime.teams() : options.teams;
  services::studies::Study one{
      runtime, teams, options.quick, options.monitor, {.machine = machine_of(teams), .study = title}};
  carry_out(one);
  return one.results;
}

}  // namespace polykern
