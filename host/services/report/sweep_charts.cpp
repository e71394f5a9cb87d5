#include <fmt/core.h>

#include <algorithm>

#include "host/results/statistics.hpp"
#include "host/services/report/charts.hpp"
#include "host/services/report/ratios.hpp"

namespace polykern::services {
namespace {

using plot::LineChart;

// Every case's time against its work, which needs no peer.
void add_sweep_times(Charts& charts, const Results& run, const std::string& name, const Legend& legend) {
  const std::string& unit = run.results.front().work.unit;
  LineChart lines{
      .x = {"work, in " + unit}, .y = {"call time", plot::Quantity::seconds}, .ticks_at_points = false};
  for (const Result& result : run.results) {
    if (!result.ok() || result.work.unit != unit) continue;
    const bool is_peer = result.implementation != "polykern";
    const std::string label = legend.name_of(Curve{{&run, &result}});
    if (std::ranges::count(lines.series, label, &LineChart::Series::label) == 0) {
      plot::Look look = legend.look_of(run.machine.host, result.device);
      look.hollow = is_peer;
      lines.series.push_back({label, look, {}, false});
    }
    std::ranges::find(lines.series, label, &LineChart::Series::label)
        ->points.push_back({result.work.amount, estimate_of(result.call),
                            describe_case(result.workload, result.parameters)});
  }
  add_line_chart(charts,
                 {Topic::sweep, name + "-time", run.results.front().workload + ": each case of the sweep"},
                 lines);
}

// The share allows for a launch, so its interval is that of the bare ratio, scaled.
plot::Estimate share_of(const Results& run, const DeviceSweep& device, const SweptCase& one) {
  const auto find = [&](const std::string& id, const std::string& implementation) {
    return std::ranges::find_if(run.results, [&](const Result& result) {
      return result.ok() && result.device == id && result.implementation == implementation &&
             describe_case(result.workload, result.parameters) == one.problem;
    });
  };
  const double share = one.share.value_or(0);
  const auto ours = find(device.device, "polykern");
  const auto peer = find(device.peer_device, device.peer);
  if (ours == run.results.end() || peer == run.results.end()) return {share};
  const auto [low, high] = ratio_between(peer->call, ours->call);
  const double scale = share * ours->call.median() / peer->call.median();
  return {share, scale * low, scale * high};
}

void add_sweep_shares(Charts& charts, const Results& run, const std::string& name, const Legend& legend) {
  Chart chart{Topic::sweep, name + "-share",
              run.results.front().workload + ": polykern against the vendor's library"};
  Table& table = chart.table.emplace(Table{{"device", "against", ">cases", ">geometric mean", ">worst"}});
  LineChart lines{.x = {"the library's call time", plot::Quantity::seconds},
                  .y = {"speed over the library's", plot::Quantity::ratio},
                  .ticks_at_points = false};
  LineChart::Series level{.label = "level", .look = {plot::kDim}, .marked = false};
  for (const DeviceSweep& device : run.sweep->devices) {
    if (!device.geomean) continue;
    const std::string ours = legend.name_of(run.machine.host, device.device);
    const std::string peer = proper_name(device.peer);
    LineChart::Series series{
        ours + " over " + peer, legend.look_of(run.machine.host, device.device), {}, false};
    for (const SweptCase& one : device.shares) {
      if (!one.share || !one.peer_seconds) continue;
      series.points.push_back({*one.peer_seconds, share_of(run, device, one), one.problem});
      level.points.push_back({*one.peer_seconds, {1}});
    }
    lines.series.push_back(std::move(series));
    const std::string mean = typeset_ratio(*device.geomean);
    const std::string worst = typeset_ratio(device.worst.value_or(0));
    table.rows.push_back({ours, peer, std::to_string(device.cases), mean, worst});
    chart.findings.push_back(
        fmt::format("{} on {}, over {} drawn cases: polykern's speed over that of {} has a geometric mean of "
                    "{}, and is {} at worst.",
                    run.results.front().workload, ours, device.cases, peer, mean, worst));
  }
  std::ranges::sort(level.points, {}, &LineChart::Point::x);
  lines.series.push_back(std::move(level));
  add_line_chart(charts, std::move(chart), lines);
}

}  // namespace

void add_sweep_charts(Charts& charts, const Results& run, const Legend& legend) {
  if (!run.sweep || run.results.empty()) return;
  const std::string name = as_file_name(run.results.front().workload) + "-sweep";
  add_sweep_shares(charts, run, name, legend);
  add_sweep_times(charts, run, name, legend);
}

}  // namespace polykern::services
