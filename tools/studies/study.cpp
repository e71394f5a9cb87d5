#include "tools/studies/study.hpp"

#include <polykern/error.hpp>

#include "host/bench/peak.hpp"
#include "host/bench/table.hpp"
#include "host/workloads/workloads.hpp"
#include "runtime/core/text.hpp"

namespace polykern::cli::studies {

std::vector<Study::Arm> Study::on_every_device() const {
  std::vector<Arm> arms;
  for (const Team& team : teams) arms.push_back({{team, {}}});
  return arms;
}

std::vector<bench::Result> Study::measure(std::string_view workload, const io::Settings& settings,
                                          const std::vector<Arm>& arms) {
  const bench::Workload& described = bench::workload_named(workload);
  return measure(described, *described.make(settings), arms);
}

std::vector<bench::Result> Study::measure(const bench::Workload& workload, bench::Problem& problem,
                                          const std::vector<Arm>& arms) {
  const auto takes_too_long = [&](const Arm& arm) {
    return arm.entrant.team.id() == "serial" && problem.work.serial_seconds > (quick ? 0.3 : 4);
  };
  std::vector<bench::Entrant> entrants;
  for (const Arm& arm : arms) {
    if (!takes_too_long(arm)) entrants.emplace_back(arm.entrant).options.stop = invocation.stop;
  }
  const std::vector<bench::Result> measured =
      bench::measure(workload, problem, entrants, {.budget_seconds = quick ? 0.03 : 0.2});

  std::vector<bench::Result> results;
  std::vector<bench::Result> shown;
  auto next = measured.begin();
  for (const Arm& arm : arms) {
    bench::Result& result = results.emplace_back(
        takes_too_long(arm) ? bench::blank_result(workload, problem, arm.entrant) : *next++);
    if (takes_too_long(arm)) {
      result.status = bench::Status::unsupported;
      result.message = "left out, since one run would take too long";
    }
    bench::compare_with_limit(result, arm.entrant.team);
    shown.emplace_back(result).report.variant = bench::describe_problem(result.report.variant, arm.labels);
    if (!ok(result) && !arm.labels.empty())
      shown.back().message =
          fmt::format("{}: {}", core::trimmed(shown.back().report.variant), result.message);
    result.parameters.insert(result.parameters.end(), arm.labels.begin(), arm.labels.end());
    document.results.push_back(result);
    for (const io::Field& label : arm.labels) {
      if (std::ranges::count(document.varies, label.key) == 0) document.varies.push_back(label.key);
    }
  }
  invocation.console.print(bench::describe_results(shown) + '\n');
  return results;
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

}  // namespace polykern::cli::studies
