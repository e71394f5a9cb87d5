#pragma once

#include <string>
#include <vector>

#include "host/bench/result.hpp"

namespace polykern::bench {

/// Rows of text in aligned columns. A heading that starts with '>' aligns its column right.
struct Table {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;

  std::string to_text() const;
};

/// "1.23 ms".
std::string describe_seconds(double seconds);
/// "3.05 TB/s", or "2.31e+13 cells/s" for a unit that takes no prefix.
std::string describe_rate(double rate, std::string_view unit);
/// "cuda:0 80% + opencl:0 20%".
std::string describe_shares(const std::vector<Share>& shares);
/// "matmul size=4096 precision=f32".
std::string describe_problem(std::string_view workload, const io::Record& parameters);

Table table_of(const std::vector<Result>& results);
/// The results of one problem as a table, with its notes below.
std::string describe_results(const std::vector<Result>& results);

}  // namespace polykern::bench
