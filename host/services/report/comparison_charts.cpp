// The charts that hold every family.
#include <fmt/core.h>

#include <algorithm>

#include "host/services/report/charts.hpp"
#include "host/services/report/findings.hpp"
#include "host/services/report/ratios.hpp"

namespace polykern::services {
namespace {

using plot::RowChart;

// Panels down, and their rows across.
Table table_of_panels(const RowChart& chart) {
  Table table{{"problem"}};
  for (const RowChart::Panel& panel : chart.panels) {
    table.rows.push_back({panel.title});
    for (const RowChart::Row& row : panel.rows) {
      const auto column = static_cast<std::size_t>(std::ranges::find(table.headings, '>' + row.label) -
                                                   table.headings.begin());
      if (column == table.headings.size()) table.headings.push_back('>' + row.label);
      table.rows.back().resize(table.headings.size());
      table.rows.back()[column] = row.text;
    }
  }
  for (std::vector<std::string>& cells : table.rows) cells.resize(table.headings.size());
  return table;
}

RowChart::Panel panel_of_rates(const Family& family, const Legend& legend) {
  const double size = family.sizes().back();
  RowChart::Panel panel{family.title(size), time_rows(family, size, legend)};
  auto row = panel.rows.begin();
  for (const Curve& curve : family.curves) {
    if (curve.at(size) == nullptr) continue;
    row->amount = rate_of(*curve.at(size));
    row->text = typeset_rate(row->amount.value, curve.row.result->work.unit);
    ++row;
  }
  return panel;
}

// Rates, where the problems are too unlike for one scale. A user's kernels, and lone results, have times.
void add_overview(Charts& charts, const std::vector<Family>& families, const Legend& legend) {
  const auto has_rivals = [](const Family& family) {
    return family.ranking_at(family.sizes().back()).size() > 1;
  };
  const bool as_rates = std::ranges::any_of(
      families, [&](const Family& family) { return has_rivals(family) && !family.is_own_kernel; });
  Chart chart{Topic::overview, "overview",
              as_rates ? "The rate of each problem" : "The kernel time of each problem"};
  RowChart rows{.note = legend.describe_hardware(families)};
  for (const Family& family : families) {
    const double size = family.sizes().back();
    rows.panels.push_back(as_rates ? panel_of_rates(family, legend)
                                   : RowChart::Panel{family.title(size), time_rows(family, size, legend)});
  }
  chart.table = table_of_panels(rows);
  if (as_rates) {
    rows.note.insert(0, "By kernel time; longer is quicker. ");
    chart.wide = draw_wide(rows);
  } else {
    rows.axis = {"kernel time", plot::Quantity::seconds};
  }
  if (std::ranges::count_if(families, has_rivals) > kFewFamilies)
    chart.findings.push_back(describe_leads(families, legend));
  add_row_charts(charts, std::move(chart), rows);
}

void add_opencl_against_cuda(Charts& charts, const std::vector<Family>& families, const Legend& legend) {
  struct Card {
    RowChart rows{.axis = {{"OpenCL's speed over CUDA's", plot::Quantity::ratio}}};
    Tally tally{};
    Table table{{"problem", ">OpenCL", ">CUDA", ">ratio"}};
  };
  std::map<std::pair<std::string, std::string>, Card> cards;
  for_each_pair(families, [&](const Family& family, double size, const Curve& opencl, const Curve& cuda) {
    const std::string& hardware = opencl.row.result->device_name;
    const std::string opencl_arm = describe_arm(opencl);
    const std::string cuda_arm = describe_arm(cuda);
    if (!opencl.is_ours() || !cuda.is_ours() || !opencl.is_on("opencl") || !cuda.is_on("cuda") ||
        opencl.host() != cuda.host() || hardware != cuda.row.result->device_name ||
        (!opencl_arm.empty() && !cuda_arm.empty() && opencl_arm != cuda_arm))
      return;
    const std::string problem = family.title(size) + (cuda_arm.empty() ? opencl_arm : cuda_arm);
    const Speedup speedup(*opencl.at(size), *cuda.at(size));
    Card& card = cards[{opencl.host(), hardware}];
    if (card.rows.panels.empty()) card.rows.panels.emplace_back();
    plot::Look look = legend.look_of(opencl.host(), opencl.device());
    look.hollow = speedup.is_level();
    card.rows.panels[0].rows.push_back({problem, look, speedup, typeset_ratio(speedup.value)});
    card.tally.add(speedup, problem);
    card.table.rows.push_back({problem, typeset_seconds(opencl.at(size)->kernel.median()),
                               typeset_seconds(cuda.at(size)->kernel.median()),
                               typeset_ratio(speedup.value)});
  });
  for (auto& [place, card] : cards) {
    const std::string hardware = legend.on_host(place.first, place.second);
    card.rows.note = fmt::format("By kernel time on {}. A hollow marker is within the noise of 1.", hardware);
    add_row_charts(charts,
                   {Topic::backends,
                    "opencl-cuda",
                    "OpenCL against CUDA",
                    {},
                    {fmt::format("On {}, {}.", hardware, card.tally.describe("OpenCL", "CUDA"))},
                    card.table},
                   card.rows);
  }
}

void add_transfers(Charts& charts, const std::vector<Family>& families, const Legend& legend) {
  RowChart rows{.note = "From host memory to host memory: the kernel, then, hollow, transfers and all else."};
  for (const Family& family : families) {
    const double size = family.sizes().back();
    RowChart::Panel& panel = rows.panels.emplace_back(RowChart::Panel{family.title(size)});
    for (const Curve& curve : family.curves) {
      const Measurement* measured = curve.at(size);
      if (measured == nullptr || !curve.moves_data() || measured->total.seconds.empty() ||
          measured->total.seconds == measured->kernel.seconds)
        continue;
      const double kernel = measured->kernel.median();
      const double rest = std::max(0.0, measured->total.median() - kernel);
      panel.rows.push_back({legend.name_of(curve), legend.look_of(curve.host(), curve.device()),
                            estimate_of(measured->kernel),
                            typeset_seconds(kernel) + " + " + typeset_seconds(rest), rest});
    }
  }
  Chart chart{Topic::transfers, "transfers", "Kernel against transfer time"};
  if (families.size() == 1) chart.findings = describe_transfers(families.front(), legend);
  add_row_charts(charts, std::move(chart), rows);
}

}  // namespace

void add_comparison_charts(Charts& charts, const std::vector<Family>& families, const Legend& legend) {
  if (families.size() > 1) add_overview(charts, families, legend);
  add_opencl_against_cuda(charts, families, legend);
  add_transfers(charts, families, legend);
}

}  // namespace polykern::services
