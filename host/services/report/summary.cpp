#include "host/services/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/services/report/findings.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

constexpr std::size_t kMostLeading = 4;

bool is_from_scaling_study(const Family& family) {
  return std::ranges::count(family.rows.front().run->varies, "threads") != 0;
}

// Families with more sizes come first, since their charts say more.
Charts charts_of(const std::vector<Results>& runs, std::vector<Family> families, const Legend& legend) {
  Charts charts;
  for (const Results& run : runs) add_sweep_charts(charts, run, legend);
  for (const Family& family : families) add_scaling_charts(charts, family, legend);
  std::erase_if(families, is_from_scaling_study);  // whose curves do different amounts of work
  add_kernels_chart(charts, families, legend);
  add_comparison_charts(charts, families, legend);
  std::ranges::stable_sort(families, std::greater(),
                           [](const Family& family) { return family.sizes().size(); });
  for (const Family& family : families) {
    // The overview shows a lone result.
    if (families.size() == 1 || family.curves.size() > 1 || family.sizes().size() > 1)
      add_size_charts(charts, family, legend);
  }
  add_rooflines(charts, runs, legend);
  std::ranges::stable_partition(charts, [](const Chart& chart) { return chart.topic != Topic::transfers; });
  return charts;
}

// All the charts that answer a study's question, and then the first of each topic.
std::vector<bool> choose_leading(const Charts& charts, const std::vector<Results>& runs) {
  std::vector<bool> leads(charts.size());
  std::size_t room = kMostLeading;
  const auto take = [&](Topic topic, std::size_t most) {
    for (std::size_t index = 0; index < charts.size() && most != 0 && room != 0; ++index) {
      if (charts[index].topic != topic || leads[index]) continue;
      leads[index] = true;
      --most;
      --room;
    }
  };
  for (const Results& run : runs) {
    if (run.study == "crossover") take(Topic::total, kMostLeading);
    if (run.study == "fractals") take(Topic::speedup, kMostLeading);
  }
  take(Topic::sweep, 2);
  for (const Topic topic : {Topic::threads, Topic::devices, Topic::overview, Topic::backends, Topic::time,
                            Topic::speedup, Topic::total, Topic::transfers})
    take(topic, 1);
  return leads;
}

void make_names_distinct(Charts& charts, std::vector<NamedTable>& tables) {
  std::set<std::string> taken;
  const auto claim = [&](std::string& name) {
    const std::string wanted = name;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", wanted, number);
  };
  for (Chart& chart : charts) claim(chart.name);
  for (NamedTable& table : tables) claim(table.name);
}

}  // namespace

Summary summarize(const std::vector<Results>& runs) {
  const Legend legend(runs);
  std::vector<Family> families = families_of(runs);
  Summary summary{.findings = describe_failures(runs, legend), .tables = listings_of(runs, families, legend)};
  std::erase_if(families, [](const Family& family) { return family.curves.empty(); });
  Charts charts = charts_of(runs, families, legend);
  make_names_distinct(charts, summary.tables);

  const std::vector<bool> leads = choose_leading(charts, runs);
  const bool are_studies = std::ranges::none_of(runs, [](const Results& run) { return run.study.empty(); });
  for (std::size_t index = 0; index < charts.size(); ++index) {
    if (!are_studies && (leads[index] || std::ssize(families) <= kFewFamilies))
      std::ranges::copy(charts[index].findings, std::back_inserter(summary.findings));
    (leads[index] ? summary.leading : summary.others).push_back(std::move(charts[index]));
  }
  std::ranges::copy(describe_peers(families, legend), std::back_inserter(summary.findings));
  if (std::ranges::any_of(summary.findings,
                          [](const std::string& finding) { return core::contains(finding, "†"); }))
    summary.findings.emplace_back("† marks a comparison across machines.");
  return summary;
}

}  // namespace polykern::services
