#pragma once

#include "host/services/plot/style.hpp"
#include "host/services/report/families.hpp"

// One measurement against another, in figures and in words that claim nothing within the noise.
namespace polykern::services {

/// The median, with its 95% interval.
plot::Estimate estimate_of(const Samples& samples);
/// Of kernel time, in `work.unit` a second.
plot::Estimate rate_of(const Measurement& measured);
/// "1.23 µs".
std::string typeset_seconds(double seconds);
/// "3.05 TB/s", or "23.1 T cells/s".
std::string typeset_rate(double rate, const std::string& unit);
/// "1.23×".
std::string typeset_ratio(double ratio);

/// How many times as fast one is as another, at the same work or at different amounts of it.
struct Speedup : plot::Estimate {
  Speedup(const Measurement& ours, const Measurement& theirs, Times times = &Measurement::kernel);

  bool is_gain() const { return low > 1 && value > margin; }
  bool is_loss() const { return high < 1 && value < 1 / margin; }
  bool is_level() const { return !is_gain() && !is_loss(); }
  /// "1.23× as fast as `other`", or "about as fast as `other`".
  std::string against(const std::string& other) const;

  double margin;  ///< The least ratio that counts, however narrow the intervals are.
  bool crosses_machines;
};

/// How one side fares against another over some cases.
class Tally {
 public:
  void add(const Speedup& speedup, std::string problem) { cases_.emplace_back(speedup, std::move(problem)); }
  /// A sentence without its full stop.
  std::string describe(const std::string& ours, const std::string& theirs) const;

 private:
  std::vector<std::pair<Speedup, std::string>> cases_;
};

}  // namespace polykern::services
