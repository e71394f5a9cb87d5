#pragma once

#include <polykern/results.hpp>

namespace polykern {

/// Merges results from any machines into one file: .html, .md or .csv, or for one run .json, which
/// `load_results` reads. After a failure, an existing file is as it was.
POLYKERN_API void report(const std::filesystem::path& path, const std::vector<Results>& runs);
/// The same as plain text.
POLYKERN_API std::string report(const std::vector<Results>& runs);

struct Change {
  enum class Verdict { same, faster, slower, broken, fixed, missing, added };
  Verdict verdict;
  std::string problem;  ///< The case, such as "matmul size=1024 precision=f32".
  std::string device;
  std::string implementation;
  std::optional<double> old_seconds{};
  std::optional<double> new_seconds{};
};
POLYKERN_API std::string_view name_of(Change::Verdict verdict);

/// Pairs results by case, device and implementation. One is slower only beyond the noise, and by more than
/// the fraction `threshold`. Throws InputError if the two have no result in common.
POLYKERN_API std::vector<Change> diff(const Results& before, const Results& after, double threshold = 0.15);

}  // namespace polykern
