#pragma once

#include "host/report/document.hpp"
#include "tools/invocation.hpp"

// How the measuring commands save what they found.
namespace polykern::cli {

/// The machine, with each device of the teams once, and its limits where `peak` has measured them.
io::Value describe_machine(const std::vector<Team>& teams);

/// Refuses a bad --output before any work.
void check_results_output(const Invocation& invocation);
/// Writes --output, if it was given, in the format of its extension. `json` is what a .json file gets.
void save_results(Invocation& invocation, const std::vector<report::Document>& documents, io::Record json);

/// Saves and prints as JSON what one run measured, and returns its exit status.
ExitStatus conclude(Invocation& invocation, const report::Document& document);

}  // namespace polykern::cli
