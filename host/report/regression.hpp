#pragma once

#include "host/report/document.hpp"

namespace polykern::report {

struct Change {
  enum class Kind { same, faster, slower, broken, fixed, missing, added };

  Kind kind;
  std::string problem;
  std::string device;
  std::string implementation;
  std::optional<double> old_seconds;
  std::optional<double> new_seconds;
};

std::string_view name_of(Change::Kind kind);

/// Whether the second times exceed the first beyond the noise: by more than `threshold` in the median, the
/// lower quartile and the least. Whatever disturbs a run adds time to some samples; a real slowdown moves the
/// best too.
bool is_slower(const bench::Samples& before, const bench::Samples& after, double threshold);

/// Pairs results by problem, device and implementation.
std::vector<Change> changes_between(const Document& before, const Document& after, double threshold);

}  // namespace polykern::report
