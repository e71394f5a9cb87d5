#pragma once

#include <polykern/vector.hpp>

#include "host/bench/workload.hpp"

namespace polykern::vector {

/// "add", "saxpy", "dot" or "reduce".
bench::Workload workload(const std::string& name);

/// Checks result = alpha * x + y, bit for bit.
bench::Verdict verify_saxpy(const AnyArray& result, double alpha, const AnyArray& x, const AnyArray& y);
/// Checks a reduction of x, or of the products x * y, against one in extended precision, within the bound of
/// pairwise summation.
bench::Verdict verify_reduction(Scalar value, Reduction reduction, const AnyArray& x,
                                const AnyArray* y = nullptr);

}  // namespace polykern::vector
