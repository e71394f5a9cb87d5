#include "host/services/plot/rows.hpp"

#include <algorithm>
#include <span>

#include "host/services/plot/lettering.hpp"

namespace polykern::services::plot {
namespace {

using Panels = std::span<const RowChart::Panel>;

constexpr double kRowHeight = 9.5;
constexpr double kRowMargin = 3;

void drop_undrawable(RowChart& chart) {
  for (RowChart::Panel& panel : chart.panels)
    std::erase_if(panel.rows, [](const RowChart::Row& row) { return !is_drawable(row.amount.value); });
  std::erase_if(chart.panels, [](const RowChart::Panel& panel) { return panel.rows.empty(); });
}

// Labels, then the track of the bars or markers, then the amounts in words.
class RowLayout {
 public:
  RowLayout(Panels panels, double width) : width_(width) {
    double label = 0;
    double text = 0;
    for (const RowChart::Panel& panel : panels) {
      for (const RowChart::Row& row : panel.rows) {
        label = std::max(label, width_of(row.label, kSmallTextSize));
        text = std::max(text, width_of(row.text, kSmallTextSize));
      }
    }
    label_width_ = std::min(label + 0.1, 0.42 * width);
    start = kRowMargin + label_width_ + 4;
    end = width - kRowMargin - text - 4;
  }

  // Writes a panel's words from `corner` down. Returns the middle of each row, and moves `corner` below them.
  std::vector<double> write(Scene& scene, const RowChart::Panel& panel, Position& corner) const {
    for (const std::string& line : wrapped(panel.title, width_ - 2 * kRowMargin, kTextSize)) {
      corner.y += kTextSize + 2.5;
      scene.labels.push_back({{corner.x + kRowMargin, corner.y - 2}, line});
    }
    std::vector<double> middles;
    for (const RowChart::Row& row : panel.rows) {
      const double top = corner.y;
      corner.y += kRowHeight - 8;
      for (const std::string& line : wrapped(row.label, label_width_, kSmallTextSize)) {
        corner.y += 8;
        scene.labels.push_back(
            {{corner.x + start - 4, corner.y - 2.2}, line, Anchor::end, kSmallTextSize, kDim});
      }
      corner.y = std::max(corner.y, top + kRowHeight);
      middles.push_back((top + corner.y) / 2);
      scene.labels.push_back(
          {{corner.x + width_ - kRowMargin, middles.back() + 2.5}, row.text, Anchor::end, kSmallTextSize});
    }
    corner.y += 3;
    return middles;
  }

  double start;
  double end;

 private:
  double width_;
  double label_width_;
};

void add_bars(Scene& scene, const RowLayout& layout, const RowChart::Panel& panel, Position& corner) {
  constexpr double kHalf = 2.9;
  double longest = 0;
  for (const RowChart::Row& row : panel.rows)
    longest =
        std::max({longest, row.amount.value + row.rest, is_drawable(row.amount.high) ? row.amount.high : 0});
  const auto place = [&](double amount) {
    return corner.x + layout.start + (layout.end - layout.start) * std::min(amount / longest, 1.0);
  };
  const std::vector<double> middles = layout.write(scene, panel, corner);
  for (std::size_t index = 0; index < middles.size(); ++index) {
    const RowChart::Row& row = panel.rows[index];
    const double y = middles[index];
    const auto add_bar = [&](double amount, bool hollow) {
      scene.paths.push_back({{{place(0), y - kHalf},
                              {place(amount), y - kHalf},
                              {place(amount), y + kHalf},
                              {place(0), y + kHalf}},
                             row.look.colour,
                             0.7,
                             hollow ? kPaper : row.look.colour});
    };
    if (row.rest > 0) add_bar(row.amount.value + row.rest, true);
    add_bar(row.amount.value, row.look.hollow);
    scene.add_error_bar({place(row.amount.low), y}, {place(row.amount.high), y}, kInk);
  }
}

Scene draw_bars(Panels panels, double width, std::size_t columns) {
  constexpr double kGap = 8;
  Scene scene{.width = width};
  const double pitch = (width + kGap) / static_cast<double>(columns);
  const RowLayout layout(panels, pitch - kGap);
  double top = 0;
  for (std::size_t index = 0; index < panels.size(); ++index) {
    if (index % columns == 0) top = scene.height + 1;
    Position corner{pitch * static_cast<double>(index % columns), top};
    add_bars(scene, layout, panels[index], corner);
    scene.height = std::max(scene.height, corner.y);
  }
  return scene;
}

Scene draw_markers(Panels panels, const AxisTitle& title) {
  const RowLayout layout(panels, kColumnWidth);
  std::vector<double> values;
  if (title.quantity == Quantity::ratio) values.push_back(1);
  for (const RowChart::Panel& panel : panels) {
    for (const RowChart::Row& row : panel.rows)
      values.insert(values.end(), {row.amount.value, row.amount.low, row.amount.high});
  }
  Axis axis(title, values);
  axis.span(layout.start, layout.end);

  Scene scene;
  Position corner{0, 2};
  for (const RowChart::Panel& panel : panels) {
    const std::vector<double> middles = layout.write(scene, panel, corner);
    const double top = middles.front() - kRowHeight / 2;
    axis.draw_grid(scene, top, corner.y);
    if (title.quantity == Quantity::ratio)
      scene.paths.push_back({{{axis.place(1), top}, {axis.place(1), corner.y}}, kDim});
    for (std::size_t index = 0; index < middles.size(); ++index) {
      const auto& [label, look, amount, text, rest] = panel.rows[index];
      const double y = middles[index];
      scene.paths.push_back(
          {.points = {{layout.start, y}, {layout.end, y}}, .stroke = kGrid, .dashes = {1, 2}});
      scene.add_error_bar({axis.place(amount.low), y}, {axis.place(amount.high), y}, look.colour);
      scene.add_marker({axis.place(amount.value), y}, look);
    }
  }
  axis.draw_below(scene, corner.y);
  scene.height = corner.y + Axis::kHeight;
  return scene;
}

// A panel is cut only if it is taller than a page.
std::vector<std::vector<RowChart::Panel>> in_pages(Panels panels) {
  constexpr double kPageHeight = 600;
  const RowLayout layout(panels, kColumnWidth);
  std::vector<std::vector<RowChart::Panel>> pages;
  double used = kPageHeight;
  for (RowChart::Panel rest : panels) {
    while (!rest.rows.empty()) {
      Scene unseen;
      Position corner{0, 0};
      const std::vector<double> middles = layout.write(unseen, rest, corner);
      const auto cut =
          rest.rows.begin() +
          std::max<std::ptrdiff_t>(1, std::ranges::lower_bound(middles, kPageHeight) - middles.begin());
      if (used + corner.y > kPageHeight) {
        pages.emplace_back();
        used = 0;
      }
      pages.back().push_back({rest.title, {rest.rows.begin(), cut}});
      used += corner.y;
      rest.rows.erase(rest.rows.begin(), cut);
    }
  }
  return pages;
}

}  // namespace

std::vector<Scene> draw(RowChart chart) {
  drop_undrawable(chart);
  std::vector<Scene> scenes;
  for (const std::vector<RowChart::Panel>& page : in_pages(chart.panels))
    scenes.emplace_back(chart.axis ? draw_markers(page, *chart.axis) : draw_bars(page, kColumnWidth, 1))
        .add_note(chart.note);
  return scenes;
}

Scene draw_wide(RowChart chart) {
  drop_undrawable(chart);
  Scene scene = draw_bars(chart.panels, kPageWidth, 3);
  scene.add_note(chart.note);
  return scene;
}

}  // namespace polykern::services::plot
