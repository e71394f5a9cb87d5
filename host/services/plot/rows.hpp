#pragma once

#include "host/services/plot/axis.hpp"

namespace polykern::services::plot {

/// Named values, one to a row, so that they need no legend.
struct RowChart {
  struct Row {
    std::string label;
    Look look;
    Estimate amount;
    std::string text;  ///< The amount, in words.
    double rest = 0;   ///< A bar's second, hollow part.
  };
  struct Panel {
    std::string title;
    std::vector<Row> rows{};
  };

  std::vector<Panel> panels{};
  /// With an axis, rows are markers on one logarithmic scale, and a ratio has a line at 1. Without, they are
  /// bars, and each panel's longest fills it.
  std::optional<AxisTitle> axis{};
  std::string note{};
};

/// As many scenes as it takes for each to fit a page. Rows that are not drawable are left out.
std::vector<Scene> draw(RowChart chart);
/// Bars as wide as a page, with the panels in three columns.
Scene draw_wide(RowChart chart);

}  // namespace polykern::services::plot
