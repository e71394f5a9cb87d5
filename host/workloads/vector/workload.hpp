#pragma once

#include <polykern/vector.hpp>

#include "host/files/file_job.hpp"

namespace polykern::workloads::vector {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files(const std::string& name);

/// Checks result = alpha * x + y, bit for bit.
Verdict verify_saxpy(const AnyArray& result, double alpha, const AnyArray& x, const AnyArray& y);
/// Checks a reduction of x, or of the products x * y, against one in extended precision, within the bound of
/// pairwise summation.
Verdict verify_reduction(Scalar value, Reduction reduction, const AnyArray& x, const AnyArray* y = nullptr);

}  // namespace polykern::workloads::vector
