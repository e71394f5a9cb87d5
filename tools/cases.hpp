#pragma once

#include "tools/invocation.hpp"

// From the flags of a measuring command to the problems that it measures.
namespace polykern::cli {

struct Case {
  const bench::Workload* workload;
  io::Settings settings;
};

/// --size, and each workload's own flags.
std::vector<Option> case_options(std::vector<Option> own);
/// The named workloads, or all, for each combination of their flags' comma-separated values.
std::vector<Case> cases_for(const Invocation& invocation, const std::vector<std::string>& names,
                            bool for_gpu);

bool has_gpu(const std::vector<Team>& teams);

/// The value of --seconds, which must be above 0.
double seconds_from(const io::Settings& flags, double otherwise);

/// Notes each workload's flag that none of the cases takes, and refuses a value that no workload would.
void note_unused_flags(const Invocation& invocation, const std::vector<Case>& cases);

}  // namespace polykern::cli
