#include "host/services/plot/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "host/services/plot/lettering.hpp"

namespace polykern::services::plot {

bool is_drawable(double value) { return value > 1e-30 && value < 1e30; }

Axis::Axis(AxisTitle title, std::vector<double> values, bool ticks_at_values) : title_(std::move(title)) {
  // A narrower range would make noise look like a difference.
  constexpr double kLeastDecades = 0.16;
  std::erase_if(values, std::not_fn(is_drawable));
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const double decades = std::log10(values.back() / values.front());
  const double margin = std::max(0.06 * decades, (kLeastDecades - decades) / 2);
  low_ = std::log10(values.front()) - margin;
  high_ = std::log10(values.back()) + margin;
  if (!ticks_at_values) values = round_values();
  const auto is_short = [](double value) { return value > 0.9e-3 && value < 0.99999e5; };
  const auto is_power_of_two = [](double value) { return std::exp2(std::round(std::log2(value))) == value; };
  const int base = std::ranges::all_of(values, is_short)          ? 0
                   : std::ranges::all_of(values, is_power_of_two) ? 2
                                                                  : 10;
  for (const double value : values) ticks_.push_back(tick_at(value, base));
}

// The coarsest kind of round number that the axis has three of.
std::vector<double> Axis::round_values() const {
  constexpr double kMostTicks = 8;
  const std::vector<std::vector<double>> kinds{
      {1},
      {1, 3},
      {1, 2, 5},
      {1, 1.5, 2, 3, 5, 7},
      {1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9}};
  const int stride = static_cast<int>(std::ceil((high_ - low_) / kMostTicks));
  std::vector<double> values;
  for (const std::vector<double>& leading : kinds) {
    values.clear();
    for (int power = static_cast<int>(std::floor(low_ / stride)) * stride; power <= high_; power += stride) {
      for (const double digits : leading) {
        const double exponent = power + std::log10(digits);
        if (exponent >= low_ && exponent <= high_) values.push_back(digits * std::pow(10.0, power));
      }
    }
    if (values.size() >= 3) break;
  }
  return values;
}

Axis::Tick Axis::tick_at(double value, int base) const {
  if (title_.quantity == Quantity::seconds) {
    constexpr std::array kUnits{"s", "ms", "µs", "ns"};
    std::size_t unit = 0;
    double scaled = value;
    for (; scaled < 0.9995 && unit + 1 < kUnits.size(); ++unit) scaled *= 1000;
    return {value, fmt::format("{:.4g} {}", scaled, kUnits[unit])};
  }
  if (base == 0)
    return {value, fmt::format("{:.5g}{}", value, title_.quantity == Quantity::ratio ? "×" : "")};
  if (base == 2) return {value, "2", std::to_string(std::ilogb(value))};
  const int power = static_cast<int>(std::floor(std::log10(value) + 1e-3));
  const std::string digits = fmt::format("{:.3g}", value / std::pow(10.0, power));
  return {value, digits == "1" ? "10" : digits + "×10", std::to_string(power)};
}

double Axis::Tick::width() const { return width_of(text, kTextSize) + width_of(exponent, kSmallTextSize); }

void Axis::Tick::draw(Scene& scene, Position start) const {
  const double joint = start.x + width_of(text, kTextSize);
  scene.labels.push_back({{joint, start.y}, text, Anchor::end});
  if (!exponent.empty())
    scene.labels.push_back({{joint, start.y - 3}, exponent, Anchor::start, kSmallTextSize});
}

void Axis::span(double from, double to) {
  from_ = from;
  to_ = to;
}

double Axis::place(double value) const {
  return from_ +
         (to_ - from_) * (value > 0 ? std::clamp((std::log10(value) - low_) / (high_ - low_), 0.0, 1.0) : 0);
}

double Axis::widest_tick() const {
  double widest = 0;
  for (const Tick& tick : ticks_) widest = std::max(widest, tick.width());
  return widest;
}

void Axis::draw_grid(Scene& scene, double top, double bottom) const {
  for (const Tick& tick : ticks_)
    scene.paths.push_back({{{place(tick.value), top}, {place(tick.value), bottom}}, kGrid});
}

void Axis::draw_below(Scene& scene, double bottom) const {
  double free_from = 0;
  for (const Tick& tick : ticks_) {
    const double x = place(tick.value);
    const double start = std::min(x - tick.width() / 2, scene.width - 1 - tick.width());
    if (start < free_from) continue;
    scene.paths.push_back({{{x, bottom}, {x, bottom + 2}}});
    tick.draw(scene, {start, bottom + 11.5});
    free_from = start + tick.width() + 4;
  }
  scene.paths.push_back({{{from_, bottom}, {to_, bottom}}});
  const double half = width_of(title_.text, kTextSize) / 2;
  scene.labels.push_back({{std::min((from_ + to_) / 2, scene.width - 2 - half), bottom + kHeight - 3.5},
                          title_.text,
                          Anchor::middle});
}

void Axis::draw_beside(Scene& scene, double left, double right) const {
  for (const Tick& tick : ticks_) {
    const double y = place(tick.value);
    scene.paths.push_back({{{left, y}, {right, y}}, kGrid});
    scene.paths.push_back({{{left - 2, y}, {left, y}}});
    tick.draw(scene, {left - 4 - tick.width(), y + 2.8});
  }
  scene.paths.push_back({{{left, from_}, {left, to_}}});
  scene.labels.push_back(
      {.at = {9, (from_ + to_) / 2}, .text = title_.text, .anchor = Anchor::middle, .upright = true});
}

}  // namespace polykern::services::plot
