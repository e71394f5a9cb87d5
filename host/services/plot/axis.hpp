#pragma once

#include "host/services/plot/scene.hpp"

namespace polykern::services::plot {

/// What an axis measures, which decides how its ticks read.
enum class Quantity { number, seconds, ratio };

struct AxisTitle {
  std::string text;
  Quantity quantity = Quantity::number;
};

/// Whether a logarithmic axis has a place for it.
bool is_drawable(double value);

/// A logarithmic axis that holds some values.
class Axis {
 public:
  /// At least one of `values` must be drawable. With `ticks_at_values`, those that fit are the ticks.
  Axis(AxisTitle title, std::vector<double> values, bool ticks_at_values = false);

  /// Where its least and its greatest value lie in the scene.
  void span(double from, double to);
  /// What lies beyond an end is placed on it.
  double place(double value) const;
  double widest_tick() const;

  /// Upright lines at the ticks of an axis that runs across.
  void draw_grid(Scene& scene, double top, double bottom) const;
  /// It takes `kHeight` below `bottom`.
  void draw_below(Scene& scene, double bottom) const;
  /// With grid lines across to `right`, and its title at the edge of the scene.
  void draw_beside(Scene& scene, double left, double right) const;
  static constexpr double kHeight = 26;

 private:
  struct Tick {
    double value;
    std::string text;
    std::string exponent{};

    double width() const;
    void draw(Scene& scene, Position start) const;
  };

  // As a power of `base`, or in full if that is 0.
  Tick tick_at(double value, int base) const;
  std::vector<double> round_values() const;

  AxisTitle title_;
  double low_;  // as logarithms
  double high_;
  double from_ = 0;
  double to_ = 1;
  std::vector<Tick> ticks_;
};

}  // namespace polykern::services::plot
