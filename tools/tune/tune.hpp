#pragma once

#include "host/bench/result.hpp"
#include "tools/cases.hpp"

namespace polykern::cli::tune {

/// A winner must be quicker than this part beyond the noise, or it is not worth keeping.
constexpr double kLeastGain = 0.02;

/// Whether the second times beat the first beyond the noise.
inline bool beats(const bench::Samples& holder, const bench::Samples& challenger) {
  return challenger.interval().high < holder.interval().low &&
         challenger.median() < holder.median() * (1 - kLeastGain);
}

/// Tunes one case on one device, stores a winner, and returns what happened. After Ctrl-C it stores its best
/// so far and returns.
io::Record tune_workload(Invocation& invocation, const Case& one, const Device& device, double seconds);

/// Tries every combination of --try on a user's kernel, against the first one's output.
io::Record tune_kernel(Invocation& invocation, const std::string& file, const Device& device, double seconds);

/// The worker's side of `tune_workload`. It keeps its record in `folder`, where it outlives a crash.
std::string serve(const std::string& request, const std::filesystem::path& folder);

}  // namespace polykern::cli::tune
