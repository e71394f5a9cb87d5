#pragma once

#include <cmath>
#include <span>

#include "host/workloads/random.hpp"

// What the built-in workloads share to draw the cases of a sweep.
namespace polykern::workloads {

/// The random numbers of one case, in order.
class Dice {
 public:
  Dice(std::uint64_t seed, std::size_t index) : seed_(random_bits(seed, index)) {}

  bool chance(double probability) { return random_real(seed_, thrown_++, 0, 1) < probability; }
  std::size_t below(std::size_t count) { return random_bits(seed_, thrown_++) % count; }
  double log_uniform(double low, double high) {
    return low * std::pow(high / low, random_real(seed_, thrown_++, 0, 1));
  }

 private:
  std::uint64_t seed_;
  std::uint64_t thrown_ = 0;
};

/// Draws cases in pairs, so that a sweep can see whether a smaller problem takes longer. Of every four cases,
/// the last two repeat the first two with one extent cut short.
class PairedDraw {
 public:
  /// A size that is drawn log-uniformly. Those of one name are joined, as in "640x480".
  struct Extent {
    std::string name;
    double least;
    double most;
  };
  /// In the units of `Cost`.
  struct Limits {
    double least_large;
    double most;
  };
  /// Roughly in proportion to a case's time; infinite for one that must not be drawn.
  using Cost = std::function<double(std::span<const double> extents)>;

  PairedDraw(const Settings& given, const Draw& draw);

  /// Draws one of the values, unless the setting was given. A value that is repeated is likelier.
  void choose(const std::string& name, const std::vector<std::string>& values);
  /// Draws the extents, and returns them with what was chosen.
  Settings with_extents(const std::vector<Extent>& extents, const Limits& limits, const Cost& cost);

 private:
  double draw_extent(const Extent& extent);

  const Settings& given_;
  Draw draw_;
  Dice dice_;
  Settings drawn_;
};

}  // namespace polykern::workloads
