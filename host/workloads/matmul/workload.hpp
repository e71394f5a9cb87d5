#pragma once

#include <polykern/matmul.hpp>

#include "host/files/file_job.hpp"

namespace polykern::workloads::matmul {

/// Its subcommand.
FileOperation on_files();
void run_on_cluster(FileJob& job, MatmulOptions options, const FileJob::Loading& loading);

/// The shape and layout of one case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);

inline std::vector<DType> precisions() { return {DType::f16, DType::f32, DType::f64}; }
/// In the order of Math.
inline std::vector<std::string> math_names() { return {"exact", "tf32x3", "tf32"}; }
/// The value of `precision`.
DType type_from(const Settings& settings);
/// The value of `math`.
Math math_from(const Settings& settings);

struct ProductVerdict : Verdict {
  double relative_error = 0;  ///< Of the entries that were computed again: the norm of the error over theirs.
};

/// Checks C = alpha * A * B + beta * old_c in extended precision: every entry of a small product, and
/// otherwise sampled entries and a random projection of every row. `old_c` is needed unless beta is 0.
ProductVerdict verify(const AnyArray& c, const AnyArray& a, const AnyArray& b, const MatmulOptions& options,
                      const AnyArray* old_c = nullptr);

}  // namespace polykern::workloads::matmul
