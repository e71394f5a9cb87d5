#pragma once

#include "host/report/document.hpp"
#include "tools/invocation.hpp"

// What the measuring commands share: their cases, and their files.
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
/// The machine, with each device of the teams once, and its limits where `peak` has measured them.
io::Value describe_machine(const std::vector<Team>& teams);

/// Refuses a bad --output before any work.
void check_results_output(const Invocation& invocation);
/// Writes --output, if it was given, in the format of its extension. `json` is what a .json file gets.
void save_results(Invocation& invocation, const std::vector<report::Document>& documents,
                  const io::Record& json);

/// Saves and prints as JSON what one run measured, and returns its exit status.
ExitStatus conclude(Invocation& invocation, const report::Document& document);

}  // namespace polykern::cli
