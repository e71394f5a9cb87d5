// The charts of one family.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/services/report/charts.hpp"
#include "host/services/report/contest.hpp"
#include "host/services/report/findings.hpp"
#include "host/services/report/ratios.hpp"

namespace polykern::services {
namespace {

using plot::LineChart;
using plot::Quantity;

// `point_of(size, measurement)` gives a point, or nothing.
template <class PointOf>
LineChart over_size(const Family& family, const Legend& legend, plot::AxisTitle y, PointOf point_of) {
  LineChart chart{{family.size_name}, std::move(y)};
  const std::vector<plot::Look> looks = legend.looks_of(family.curves);
  for (const Curve& curve : family.curves) {
    LineChart::Series series{legend.name_of(curve), looks[chart.series.size()]};
    for (const auto& [size, measured] : curve.by_size) {
      if (const std::optional<LineChart::Point> point = point_of(size, measured))
        series.points.push_back(*point);
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

LineChart times_over_size(const Family& family, const Legend& legend, Times times) {
  return over_size(
      family, legend,
      {times == &Measurement::kernel ? "kernel time" : "total time, with transfers", Quantity::seconds},
      [&](double size, const Measurement& measured) {
        return LineChart::Point{size, estimate_of(measured.*times),
                                typeset_seconds((measured.*times).median())};
      });
}

// Sizes down, and curves across.
Table table_of_times(const Family& family, const Legend& legend) {
  Table table{{'>' + family.size_name}};
  for (const Curve& curve : family.curves) table.headings.push_back('>' + legend.name_of(curve));
  for (const double size : family.sizes()) {
    std::vector<std::string>& cells = table.rows.emplace_back(1, fmt::format("{:.0f}", size));
    for (const Curve& curve : family.curves)
      cells.push_back(curve.at(size) == nullptr ? "" : typeset_seconds(curve.at(size)->kernel.median()));
  }
  return table;
}

void add_single_size(Charts& charts, const Family& family, const Legend& legend) {
  const double size = family.sizes().front();
  const std::vector<plot::RowChart::Row> rows = time_rows(family, size, legend);
  Table table{{"device", ">kernel time", ">95% interval"}};
  for (const plot::RowChart::Row& row : rows)
    table.rows.push_back(
        {row.label, row.text, typeset_seconds(row.amount.low) + " to " + typeset_seconds(row.amount.high)});
  add_row_charts(charts,
                 {Topic::time,
                  family.name + "-time",
                  family.title(size) + ": kernel time",
                  {},
                  describe_lead(family, legend),
                  table},
                 {{{"", rows}}, {{"kernel time", Quantity::seconds}}});
}

// The curve with the most sizes: `serial` if it is one of those, or else the slowest of polykern's.
const Curve& baseline_of(const Family& family) {
  return *std::ranges::max_element(family.curves, {}, [](const Curve& curve) {
    return std::tuple(curve.by_size.size(), curve.device() == "serial", curve.is_ours(),
                      curve.by_size.rbegin()->second.kernel.median());
  });
}

void add_speedup(Charts& charts, const Family& family, const Legend& legend) {
  const Curve& baseline = baseline_of(family);
  const std::string name = legend.name_of(baseline);
  bool crosses_machines = false;
  LineChart lines =
      over_size(family, legend, {"speed-up in kernel time", Quantity::ratio},
                [&](double size, const Measurement& measured) -> std::optional<LineChart::Point> {
                  if (baseline.at(size) == nullptr) return std::nullopt;
                  if (baseline.at(size) == &measured) return LineChart::Point{size, {1}};
                  const Speedup speedup(measured, *baseline.at(size));
                  crosses_machines = crosses_machines || speedup.crosses_machines;
                  return LineChart::Point{size, speedup, speedup.against(name)};
                });
  LineChart::Series& level = lines.series[&baseline - family.curves.data()];
  level.marked = false;
  level.label += " (baseline)";
  if (crosses_machines) lines.note = "Some ratios are across machines.";
  add_line_chart(charts,
                 {Topic::speedup,
                  family.name + "-speedup",
                  family.title() + ": speed-up over " + name,
                  {},
                  describe_growth(family, baseline, legend)},
                 lines);
}

void add_total(Charts& charts, const Family& family, const Legend& legend) {
  Chart chart{Topic::total, family.name + "-total", family.title() + ": total time"};
  LineChart lines = times_over_size(family, legend, &Measurement::total);
  if (const Contest contest = contest_in(family); contest.from_size != 0) {
    if (contest.crosses) lines.crossover = contest.from_size;
    chart.findings.push_back(
        fmt::format("{}: with transfers counted, {} beats {}{} from {}{}.", family.title(),
                    legend.name_of(*contest.challenger), legend.name_of(*contest.holder),
                    contest.challenger->host() == contest.holder->host() ? "" : "†",
                    family.describe_size(contest.from_size),
                    contest.crosses ? "" : ", and is not clearly behind at any size tried"));
  }
  if (!chart.findings.empty() || std::ranges::any_of(family.curves, &Curve::moves_data))
    add_line_chart(charts, std::move(chart), lines);
}

void add_rate(Charts& charts, const Family& family, const Legend& legend) {
  const std::string& unit = family.curves.front().row.result->work.unit;
  const bool in_billions = takes_prefix(unit);
  const double scale = in_billions ? 1e9 : 1;
  add_line_chart(charts, {Topic::rate, family.name + "-rate", family.title() + ": rate"},
                 over_size(family, legend, {(in_billions ? "G" : "") + unit + "/s"},
                           [&](double size, const Measurement& measured) {
                             const auto [rate, low, high] = rate_of(measured);
                             return LineChart::Point{
                                 size, {rate / scale, low / scale, high / scale}, typeset_rate(rate, unit)};
                           }));
}

}  // namespace

void add_size_charts(Charts& charts, const Family& family, const Legend& legend) {
  if (family.sizes().size() == 1) return add_single_size(charts, family, legend);
  add_line_chart(charts,
                 {Topic::time,
                  family.name + "-time",
                  family.title() + ": kernel time",
                  {},
                  describe_lead(family, legend),
                  table_of_times(family, legend)},
                 times_over_size(family, legend, &Measurement::kernel));
  add_speedup(charts, family, legend);
  add_total(charts, family, legend);
  if (!family.is_own_kernel) add_rate(charts, family, legend);
}

void add_kernels_chart(Charts& charts, const std::vector<Family>& families, const Legend& legend) {
  Family all{.is_own_kernel = true, .subject = "All kernels"};
  std::size_t kernels = 0;
  for (const Family& family : families) {
    if (!family.is_own_kernel || family.sizes().size() < 2) continue;
    if (kernels == 0) all.size_name = family.size_name;
    if (family.size_name != all.size_name) continue;
    ++kernels;
    for (const Curve& curve : family.curves) {
      Fields& arm = all.curves.emplace_back(curve).arm;
      arm.insert(arm.begin(), {"variant", family.workload});
    }
  }
  if (kernels < 2) return;
  add_line_chart(charts,
                 {Topic::overview,
                  "kernels-time",
                  "Each kernel's time",
                  {},
                  describe_lead(all, legend),
                  table_of_times(all, legend)},
                 times_over_size(all, legend, &Measurement::kernel));
}

std::vector<plot::RowChart::Row> time_rows(const Family& family, double size, const Legend& legend) {
  std::vector<plot::RowChart::Row> rows;
  for (const Curve& curve : family.curves) {
    const Measurement* measured = curve.at(size);
    if (measured == nullptr) continue;
    plot::Look look = legend.look_of(curve.host(), curve.device());
    look.hollow = !curve.is_ours();
    rows.push_back({legend.name_of(curve), look, estimate_of(measured->kernel),
                    typeset_seconds(measured->kernel.median())});
  }
  return rows;
}

}  // namespace polykern::services
