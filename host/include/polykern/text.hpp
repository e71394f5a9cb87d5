#pragma once

#include <polykern/results.hpp>

// Figures and results as people read them.

namespace polykern {

/// Rows of text in aligned columns. A heading that starts with '>' aligns its column right.
struct Table {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows{};
};

POLYKERN_API std::string to_text(const Table& table);
/// A table for each case, with its notes below.
POLYKERN_API std::string to_text(const std::vector<Result>& results);
/// Each device's scores, and its worst and failed cases.
POLYKERN_API std::string to_text(const Sweep& sweep);
POLYKERN_API std::string to_text(const Field::Value& value);

/// "1.23 ms".
POLYKERN_API std::string describe_seconds(double seconds);
/// "3.05 TB/s", or "2.31e+13 cells/s" for a unit that takes no prefix.
POLYKERN_API std::string describe_rate(double rate, std::string_view unit);
/// "cuda:0 80% + opencl:0 20%".
POLYKERN_API std::string describe_shares(const std::vector<Share>& shares);
/// "matmul size=4096 precision=f32".
POLYKERN_API std::string describe_case(std::string_view workload, const Fields& parameters);

}  // namespace polykern
