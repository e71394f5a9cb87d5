#pragma once

#include <filesystem>

#include "host/bench/search.hpp"
#include "host/io/value.hpp"

namespace polykern::cli::tune {

/// How far a search has got. The worker saves it before and after each candidate.
struct Journal {
  /// The first is the configuration in effect. A last one with no time may be what killed the worker.
  std::vector<bench::Attempt> attempts;
  /// The best that beat the first beyond the noise, with the two timed in turns.
  std::optional<bench::Attempt> winner;
  double default_seconds = 0;  ///< The first's time in that contest, or else its own.
  std::vector<std::string> traits;
  std::string problem;
  std::string first_refusal;  ///< Why the first unusable candidate was, or why none could be tried.
  std::string bad_input;      ///< What is wrong with the flags.

  static Journal load(const std::filesystem::path& folder);
  void save(const std::filesystem::path& folder) const;
};

io::Record to_record(const bench::Attempt& attempt);
/// "gpu TILE=16 WIDTH=4".
std::string describe(const Configuration& configuration);

}  // namespace polykern::cli::tune
