#include "host/services/report/charts.hpp"

#include <utility>

namespace polykern::services {

void add_line_chart(Charts& charts, Chart chart, const plot::LineChart& lines) {
  const std::optional<plot::Scene> scene = draw(lines);
  if (!scene) return;
  chart.scene = *scene;
  charts.push_back(std::move(chart));
}

void add_row_charts(Charts& charts, Chart chart, const plot::RowChart& rows) {
  const Chart sequel{chart.topic, chart.name, chart.title + ", continued"};
  for (const plot::Scene& scene : draw(rows)) {
    chart.scene = scene;
    charts.push_back(std::exchange(chart, sequel));
  }
}

}  // namespace polykern::services
