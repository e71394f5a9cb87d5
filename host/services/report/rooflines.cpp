#include <fmt/core.h>

#include <algorithm>

#include "host/services/report/charts.hpp"
#include "host/services/report/ratios.hpp"

namespace polykern::services {
namespace {

constexpr double kGiga = 1e9;

// One device's results, from every run of its machine.
struct Roofline {
  std::string hardware;
  std::optional<DeviceRecord::Limits> peak{};
  std::map<std::string, std::vector<plot::LineChart::Point>> by_workload{};
};

plot::LineChart::Series roof_of(const char* type, double rate, double bandwidth,
                                Samples::Interval intensities, std::size_t dash) {
  const double ridge = rate / bandwidth;
  const double least = std::min(intensities.low, ridge / 4);
  return {.label = fmt::format("measured limit, {}", type),
          .look = {.dash = dash},
          .points = {{least, {least * bandwidth / kGiga}},
                     {ridge, {rate / kGiga}},
                     {std::max(intensities.high, ridge * 4), {rate / kGiga}}},
          .marked = false};
}

plot::LineChart lines_of(const Roofline& roofline, const DeviceRecord::Limits& peak, const plot::Look& look) {
  plot::LineChart lines{.x = {"operations a byte"}, .y = {"GOP/s"}, .ticks_at_points = false};
  std::vector<plot::Look> taken;
  std::vector<double> intensities;
  for (const auto& [workload, points] : roofline.by_workload) {
    lines.series.push_back({workload, taken.emplace_back(apart_from(taken, look)), points, false});
    for (const plot::LineChart::Point& point : points) intensities.push_back(point.x);
  }
  const auto [least, most] = std::ranges::minmax(intensities);
  lines.series.push_back(roof_of("f32", peak.f32_per_second, peak.bytes_per_second, {least, most}, 0));
  if (peak.f64_per_second > 0)
    lines.series.push_back(roof_of("f64", peak.f64_per_second, peak.bytes_per_second, {least, most}, 1));
  return lines;
}

}  // namespace

void add_rooflines(Charts& charts, const std::vector<Results>& runs, const Legend& legend) {
  std::map<std::pair<std::string, std::string>, Roofline> rooflines;
  for (const Results& run : runs) {
    for (const Result& result : run.results) {
      const Row row{&run, &result};
      const Work& work = result.work;
      if (!row.ok() || row.device() == nullptr || result.device == "serial" ||
          result.implementation != "polykern" || work.bytes <= 0 || work.operations <= 0)
        continue;
      Roofline& roofline =
          rooflines.try_emplace({run.machine.host, result.device}, Roofline{row.device()->name})
              .first->second;
      if (row.device()->peak) roofline.peak = row.device()->peak;
      const auto [median, low, high] = estimate_of(result.kernel);
      const double billions = work.operations / kGiga;
      roofline.by_workload[result.workload].push_back({work.operations / work.bytes,
                                                       {billions / median, billions / high, billions / low},
                                                       describe_case(result.workload, result.parameters)});
    }
  }
  for (const auto& [place, roofline] : rooflines) {
    if (!roofline.peak) continue;
    const auto& [host, device] = place;
    add_line_chart(charts,
                   {Topic::roofline, "roofline-" + as_file_name(legend.on_host(host, device)),
                    legend.name_of(host, device) + " on " + roofline.hardware},
                   lines_of(roofline, *roofline.peak, legend.look_of(host, device)));
  }
}

}  // namespace polykern::services
