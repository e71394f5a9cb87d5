#pragma once

#include "host/services/plot/lines.hpp"
#include "host/services/plot/rows.hpp"
#include "host/services/report/legend.hpp"

namespace polykern::services {

enum class Topic {
  sweep,
  threads,
  devices,
  overview,
  backends,
  time,
  speedup,
  total,
  rate,
  transfers,
  roofline
};

struct Chart {
  Topic topic;
  std::string name;  ///< Of its files.
  std::string title;
  plot::Scene scene;
  std::vector<std::string> findings{};  ///< What it shows beyond the noise.
  std::optional<Table> table{};         ///< Its figures, where they fit a column.
  std::optional<plot::Scene> wide{};    ///< The same across a page.
};
using Charts = std::vector<Chart>;

/// Adds `chart` with the scene of `lines`, if they have anything to show.
void add_line_chart(Charts& charts, Chart chart, const plot::LineChart& lines);
/// Adds `chart` with each of the scenes that `rows` takes. The first has its findings and its table.
void add_row_charts(Charts& charts, Chart chart, const plot::RowChart& rows);

/// Time, speed-up, total time and rate against size, or the times at its only size.
void add_size_charts(Charts& charts, const Family& family, const Legend& legend);
/// Several of a user's kernels against size.
void add_kernels_chart(Charts& charts, const std::vector<Family>& families, const Legend& legend);
/// Speed-up against threads, and against the devices of a team.
void add_scaling_charts(Charts& charts, const Family& family, const Legend& legend);
/// Every problem at once: the overview, OpenCL against CUDA, and the cost of transfers.
void add_comparison_charts(Charts& charts, const std::vector<Family>& families, const Legend& legend);
void add_rooflines(Charts& charts, const std::vector<Results>& runs, const Legend& legend);
void add_sweep_charts(Charts& charts, const Results& run, const Legend& legend);

/// A row for each curve that was measured at `size`, with its kernel time.
std::vector<plot::RowChart::Row> time_rows(const Family& family, double size, const Legend& legend);

}  // namespace polykern::services
