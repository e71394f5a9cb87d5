#pragma once

#include "host/services/plot/axis.hpp"

namespace polykern::services::plot {

/// One quantity against another, on logarithmic axes.
struct LineChart {
  struct Point {
    double x;
    Estimate y;
    std::string tip{};
  };
  struct Series {
    std::string label;
    Look look;
    std::vector<Point> points{};
    bool joined = true;
    bool marked = true;  ///< Else it is a thin line to compare with, such as a limit.
  };

  AxisTitle x;
  AxisTitle y;
  std::vector<Series> series{};
  bool ticks_at_points = true;
  double crossover = 0;  ///< Where a vertical line is drawn, if not 0.
  std::string note{};
};

/// Points that are not drawable are left out. Nothing if no marked point is left.
std::optional<Scene> draw(LineChart chart);

}  // namespace polykern::services::plot
