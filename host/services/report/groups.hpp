#pragma once

#include "host/results/text.hpp"

// Results from several runs, arranged to stand side by side.
namespace polykern::services {

/// Numbers the later of two machines that have one host name, as containers and virtual machines often do.
std::vector<Results> with_distinct_hosts(std::vector<Results> runs);

/// With what a study varies moved from each case to its variant, so that the arms stand side by side.
std::vector<Results> with_arms_as_variants(std::vector<Results> runs);

/// A result, and the machine it is from.
struct Row {
  const Results* run;
  const Result* result;

  bool ok() const { return result->ok(); }
  double seconds() const { return result->kernel.median(); }
  /// Null for a team.
  const DeviceRecord* device() const;
  /// What ran, as in "opencl:0 gpu" or "cuda:0 cublas", with any `problem`, and why it has no time.
  std::string reason(std::string_view problem = {}) const;
};

/// The rows of one case, from every machine.
struct Group {
  std::string title;
  std::vector<Row> rows;
};

/// In order of first appearance.
std::vector<Group> group_by_case(const std::vector<Results>& runs);

}  // namespace polykern::services
