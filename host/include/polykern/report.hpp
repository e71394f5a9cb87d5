#pragma once

#include <polykern/results.hpp>

namespace polykern {

/// Merges results from any machines into one file: .html, .md or .csv, or for one run .json, which
/// `load_results` reads. After a failure, an existing file is as it was.
POLYKERN_API void report(const std::filesystem::path& path, const std::vector<Results>& runs);
/// The same as plain text.
POLYKERN_API std::string report(const std::vector<Results>& runs);

/// The sentences that a report opens with: a study's own, and then who is quickest and by how much. They
/// claim no difference that lies within the noise.
POLYKERN_API std::vector<std::string> findings(const std::vector<Results>& runs);

/// Saves each chart of the report as NAME.svg and NAME.pdf, one column of a paper wide, and each table as
/// NAME.tex, with names such as "matmul-f32-time". It makes the folder if need be, replaces files of those
/// names, and returns their paths. A build without PDF saves the rest, and tells the monitor.
POLYKERN_API std::vector<std::filesystem::path> save_figures(const std::filesystem::path& folder,
                                                             const std::vector<Results>& runs,
                                                             const Monitor& monitor = {});

/// One result of `diff`. Its times are medians, and empty where there is none.
struct Change {
  enum class Verdict { same, faster, slower, broken, fixed, missing, added };
  Verdict verdict;
  std::string problem;  ///< The case, such as "matmul size=1024 precision=f32".
  std::string device;
  std::string implementation;
  std::optional<double> old_seconds{};
  std::optional<double> new_seconds{};
  /// Whether the CPU had more else to do in the later run. That was allowed for, and may hide a slowdown.
  bool machine_was_busier = false;
};
/// "same", "slower" and so on.
POLYKERN_API std::string_view name_of(Change::Verdict verdict);

/// Pairs results by case, device and implementation. One is slower if its best kernel time rose by more than
/// the fraction `threshold`, unless it only repeats times that were common before. Throws InputError if the
/// two have no result in common.
POLYKERN_API std::vector<Change> diff(const Results& before, const Results& after, double threshold = 0.15);

}  // namespace polykern
