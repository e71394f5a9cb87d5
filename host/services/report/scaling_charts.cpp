#include <fmt/core.h>

#include <algorithm>

#include "host/services/report/charts.hpp"
#include "host/services/report/ratios.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// One problem on more and more threads or devices.
struct Scaling {
  std::string label;
  plot::Look look;
  Times times;
  std::map<double, const Measurement*> by_count{};

  Speedup at(double count) const { return {*by_count.at(count), *by_count.begin()->second, times}; }
};

// `counted` is "threads" or "devices".
void add_scaling(Charts& charts, Topic topic, const Family& family, const std::string& counted,
                 std::vector<Scaling> scalings) {
  std::erase_if(scalings, [](const Scaling& scaling) { return scaling.by_count.size() < 2; });
  if (scalings.empty()) return;
  Chart chart{topic, family.name + '-' + counted, family.title() + ": scaling with " + counted};
  Table& table = chart.table.emplace(Table{{"", '>' + counted, ">time", ">speed-up", ">efficiency"}});
  plot::LineChart lines{{counted}, {"speed-up", plot::Quantity::ratio}};
  std::vector<plot::Look> taken;
  std::map<double, double> ideal;
  for (const Scaling& scaling : scalings) {
    const double fewest = scaling.by_count.begin()->first;
    const double most = scaling.by_count.rbegin()->first;
    const std::string base = fewest == 1 ? "on one" : fmt::format("on {}", fewest);
    plot::LineChart::Series series{scaling.label, taken.emplace_back(apart_from(taken, scaling.look))};
    for (const auto& [count, measured] : scaling.by_count) {
      const plot::Estimate speedup = count == fewest ? plot::Estimate{1} : scaling.at(count);
      series.points.push_back({count, speedup, typeset_ratio(speedup.value)});
      table.rows.push_back({count == fewest ? scaling.label : "", fmt::format("{}", count),
                            typeset_seconds((measured->*scaling.times).median()),
                            typeset_ratio(speedup.value),
                            fmt::format("{:.0f}%", 100 * speedup.value * fewest / count)});
      if (fewest == scalings.front().by_count.begin()->first) ideal[count] = count / fewest;
    }
    lines.series.push_back(std::move(series));
    // The scaling study says more in its own findings.
    if (scaling.by_count.begin()->second->row.run->study.empty())
      chart.findings.push_back(fmt::format("{}, {}: on {} {} it is {}.", family.title(), scaling.label, most,
                                           counted, scaling.at(most).against(base)));
  }
  plot::LineChart::Series& line = lines.series.emplace_back(plot::LineChart::Series{
      .label = "ideal", .look = apart_from(taken, {.colour = plot::kDim, .dash = 2}), .marked = false});
  for (const auto& [count, speedup] : ideal) line.points.push_back({count, {speedup}});
  if (topic == Topic::devices) lines.note = "Over the quickest member alone. The ideal is for equal devices.";
  add_line_chart(charts, std::move(chart), lines);
}

std::vector<Scaling> thread_scalings(const Family& family, const Legend& legend) {
  // More sizes than this would bury the chart.
  constexpr std::size_t kMostSizes = 4;
  const std::vector<double> sizes = family.sizes();
  std::vector<Scaling> scalings;
  for (const double size : std::span(sizes).last(std::min(sizes.size(), kMostSizes))) {
    for (const Curve& curve : family.curves) {
      const auto* threads = find_field<std::int64_t>(curve.arm, "threads");
      if (threads == nullptr || curve.at(size) == nullptr) continue;
      Curve unthreaded{curve.row, curve.arm};
      std::erase_if(unthreaded.arm, [](const Field& field) { return field.key == "threads"; });
      const std::string label =
          legend.name_of(unthreaded) + (sizes.size() > 1 ? ", " + family.describe_size(size) : "");
      if (std::ranges::count(scalings, label, &Scaling::label) == 0)
        scalings.push_back({label, legend.look_of(curve.host(), curve.device()), &Measurement::kernel});
      std::ranges::find(scalings, label, &Scaling::label)->by_count[static_cast<double>(*threads)] =
          curve.at(size);
    }
  }
  return scalings;
}

// From the quickest member of `team` to all of them, by the quickest part of each size.
Scaling team_scaling(const Family& family, const Curve& team, Times times, const Legend& legend) {
  const std::vector<std::string> members = core::split(team.device(), '+');
  const double size = team.by_size.rbegin()->first;
  Scaling scaling{
      legend.name_of(team) + (times == &Measurement::kernel ? " by kernel time" : " by total time"),
      legend.look_of(team.host(), team.device()), times};
  for (const Curve& curve : family.curves) {
    const std::vector<std::string> part = core::split(curve.device(), '+');
    const Measurement* measured = curve.at(size);
    if (measured == nullptr || !curve.is_ours() || curve.host() != team.host() ||
        (measured->*times).median() <= 0 || !std::ranges::all_of(part, [&](const std::string& id) {
          return std::ranges::count(members, id) != 0;
        }))
      continue;
    const Measurement*& best = scaling.by_count[static_cast<double>(part.size())];
    if (best == nullptr || (measured->*times).median() < (best->*times).median()) best = measured;
  }
  return scaling;
}

// For the teams that have the most members.
std::vector<Scaling> device_scalings(const Family& family, const Legend& legend) {
  const auto joins_of = [](const Curve& curve) { return std::ranges::count(curve.device(), '+'); };
  const auto most = joins_of(*std::ranges::max_element(family.curves, {}, joins_of));
  std::vector<Scaling> scalings;
  for (const Curve& curve : family.curves) {
    if (most == 0 || joins_of(curve) != most) continue;
    for (const Times times : {&Measurement::kernel, &Measurement::total})
      scalings.push_back(team_scaling(family, curve, times, legend));
  }
  std::erase_if(scalings, [](const Scaling& scaling) { return !scaling.by_count.contains(1); });
  return scalings;
}

}  // namespace

void add_scaling_charts(Charts& charts, const Family& family, const Legend& legend) {
  add_scaling(charts, Topic::threads, family, "threads", thread_scalings(family, legend));
  add_scaling(charts, Topic::devices, family, "devices", device_scalings(family, legend));
}

}  // namespace polykern::services
