#include "host/services/report/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace polykern::services {
namespace {

constexpr double kWidth = 420;
constexpr double kHeight = 270;
constexpr int kColours = 8;

// Whole decades, mapped onto a range of pixels.
class Axis {
 public:
  Axis(const Plot& plot, double Plot::Point::* coordinate, double from, double to) : from_(from), to_(to) {
    for (const Plot::Series& series : plot.series) {
      for (const Plot::Point& point : series.points) {
        low_ = std::min(low_, static_cast<int>(std::floor(std::log10(point.*coordinate))));
        high_ = std::max(high_, static_cast<int>(std::floor(std::log10(point.*coordinate))) + 1);
      }
    }
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (std::log10(value) - low_) / (high_ - low_);
  }

  template <class Draw>
  void for_each_tick(Draw draw) const {
    for (int power = low_; power <= high_; power += (high_ - low_) / 8 + 1) {
      draw(place(std::pow(10.0, power)),
           std::abs(power) <= 3 ? fmt::format("{:g}", std::pow(10.0, power)) : fmt::format("1e{}", power));
    }
  }

 private:
  double from_;
  double to_;
  int low_ = 400;
  int high_ = -400;
};

std::string figure(std::string_view title, const std::string& body, std::string_view footnote) {
  return fmt::format("<figure><figcaption>{}</figcaption>{}{}</figure>\n", escaped(title), body,
                     footnote.empty() ? "" : fmt::format("<p class=note>{}</p>", escaped(footnote)));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    const bool is_markup = letter == '<' || letter == '>' || letter == '&' || letter == '"' || letter == '\'';
    html += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return html;
}

std::string bar_chart(std::string_view title, const std::vector<Bar>& bars, std::string_view footnote) {
  double longest = 0;
  for (const Bar& bar : bars) longest = std::max(longest, bar.length + bar.faint_length);
  const auto percent = [&](double length) {
    return longest > 0 && std::isfinite(longest) ? 100 * length / longest : 0;
  };
  std::string body;
  for (const Bar& bar : bars) {
    body += fmt::format(
        "<div class=bar><span>{}</span><b>{}</b><div class='track {}'><i style='width:{:.2f}%'></i>"
        "<i class=faint style='width:{:.2f}%'></i></div></div>",
        escaped(bar.label), escaped(bar.value), escaped(bar.kind), percent(bar.length),
        percent(bar.faint_length));
  }
  return bars.empty() ? "" : figure(title, body, footnote);
}

std::string log_plot(Plot plot) {
  for (Plot::Series& series : plot.series) {
    std::erase_if(series.points, [](const Plot::Point& point) {
      return !(point.x > 0 && point.y > 0 && std::isfinite(point.x * point.y));
    });
  }
  std::erase_if(plot.series, [](const Plot::Series& series) { return series.points.empty(); });
  if (plot.series.empty()) return {};
  const double left = 56;
  const double right = kWidth - 16;
  const double top = 8;
  const double bottom = kHeight - 40;
  const Axis x(plot, &Plot::Point::x, left, right);
  const Axis y(plot, &Plot::Point::y, bottom, top);

  std::string svg =
      fmt::format("<svg viewBox='0 0 {} {}' role=img aria-label='{}'>", kWidth, kHeight, escaped(plot.title));
  x.for_each_tick([&](double at, const std::string& label) {
    svg += fmt::format(
        "<path class=grid d='M{0:.1f} {1}V{2}'/><text x={0:.1f} y={3} text-anchor=middle>{4}</text>", at, top,
        bottom, bottom + 15, label);
  });
  y.for_each_tick([&](double at, const std::string& label) {
    svg += fmt::format("<path class=grid d='M{} {:.1f}H{}'/><text x={} y={:.1f} text-anchor=end>{}</text>",
                       left, at, right, left - 5, at + 4, label);
  });
  svg += fmt::format(
      "<text x={} y={} text-anchor=middle>{}</text><text transform='translate(12 {}) rotate(-90)' "
      "text-anchor=middle>{}</text>",
      (left + right) / 2, kHeight - 6, escaped(plot.x_label), (top + bottom) / 2, escaped(plot.y_label));
  if (plot.marked_x > 0)
    svg += fmt::format("<path class=mark d='M{:.1f} {}V{}'/>", x.place(plot.marked_x), top, bottom);

  std::string legend;
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const Plot::Series& series = plot.series[index];
    std::string line;
    svg += fmt::format("<g class=c{}>", index % kColours);
    for (const Plot::Point& point : series.points) {
      line += fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
      if (series.dotted)
        svg += fmt::format("<circle cx={:.1f} cy={:.1f} r=3><title>{}</title></circle>", x.place(point.x),
                           y.place(point.y), escaped(point.tip));
    }
    svg += series.joined ? fmt::format("<polyline points='{}'/></g>", line) : "</g>";
    legend += fmt::format("<span class=c{}><i></i>{}</span> ", index % kColours, escaped(series.label));
  }
  return figure(plot.title, svg + "</svg><p class=legend>" + legend + "</p>", plot.footnote);
}

}  // namespace polykern::services
