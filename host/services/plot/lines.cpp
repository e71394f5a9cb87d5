#include "host/services/plot/lines.hpp"

#include <algorithm>

#include "host/services/plot/lettering.hpp"

namespace polykern::services::plot {
namespace {

Path line_of(const LineChart::Series& series, std::vector<Position> points) {
  return {.points = std::move(points),
          .stroke = series.look.colour,
          .width = series.marked ? 1 : 0.7,
          .dashes = series.look.dashes()};
}

// Above the plot, where it hides no point.
void add_legend(Scene& scene, const std::vector<LineChart::Series>& all) {
  constexpr double kMargin = 3;
  constexpr double kSample = 20;
  constexpr double kLine = 10;
  double x = scene.width;
  for (const LineChart::Series& series : all) {
    const double sample = series.joined ? kSample : 6;
    const double width = sample + 3 + width_of(series.label, kTextSize);
    if (x + width > scene.width - kMargin) {
      x = kMargin;
      scene.height += kLine;
    }
    const double y = scene.height - 3;
    if (series.joined) scene.paths.push_back(line_of(series, {{x, y}, {x + sample, y}}));
    if (series.marked) scene.add_marker({x + sample / 2, y}, series.look);
    scene.height -= kLine;
    for (const std::string& line : wrapped(series.label, scene.width - 2 * kMargin - sample - 3, kTextSize)) {
      scene.height += kLine;
      scene.labels.push_back({{x + sample + 3, scene.height - 0.2}, line});
    }
    x += width + 7;
  }
}

void add_series(Scene& scene, const LineChart::Series& series, const Axis& x, const Axis& y) {
  std::vector<Position> places;
  for (const LineChart::Point& point : series.points) {
    const double across = x.place(point.x);
    places.push_back({across, y.place(point.y.value)});
    scene.add_error_bar({across, y.place(point.y.low)}, {across, y.place(point.y.high)}, series.look.colour);
  }
  if (series.joined && places.size() > 1) scene.paths.push_back(line_of(series, places));
  for (std::size_t index = 0; series.marked && index < places.size(); ++index)
    scene.add_marker(places[index], series.look, series.label + ": " + series.points[index].tip);
}

}  // namespace

std::optional<Scene> draw(LineChart chart) {
  constexpr double kPlotHeight = 128;
  std::vector<double> across;
  std::vector<double> up;
  for (LineChart::Series& series : chart.series) {
    std::erase_if(series.points, [](const LineChart::Point& point) {
      return !is_drawable(point.x) || !is_drawable(point.y.value);
    });
    for (const LineChart::Point& point : series.points) {
      across.push_back(point.x);
      up.insert(up.end(), {point.y.value, point.y.low, point.y.high});
    }
  }
  std::erase_if(chart.series, [](const LineChart::Series& series) { return series.points.empty(); });
  if (std::ranges::none_of(chart.series, &LineChart::Series::marked)) return std::nullopt;

  Scene scene;
  add_legend(scene, chart.series);
  Axis x(chart.x, across, chart.ticks_at_points);
  Axis y(chart.y, up);
  const double left = 17 + y.widest_tick();
  const double right = scene.width - 4;
  const double top = scene.height + 7;
  const double bottom = top + kPlotHeight;
  x.span(left, right);
  y.span(bottom, top);
  x.draw_grid(scene, top, bottom);
  y.draw_beside(scene, left, right);
  x.draw_below(scene, bottom);
  if (chart.crossover > 0) {
    const double at = x.place(chart.crossover);
    scene.paths.push_back({.points = {{at, top}, {at, bottom}}, .dashes = {3, 2}, .tip = "crossover"});
  }
  for (const bool marked : {false, true}) {
    for (const LineChart::Series& series : chart.series) {
      if (series.marked == marked) add_series(scene, series, x, y);
    }
  }
  scene.height = bottom + Axis::kHeight;
  scene.add_note(chart.note);
  return scene;
}

}  // namespace polykern::services::plot
