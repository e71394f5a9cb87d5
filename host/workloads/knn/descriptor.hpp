#pragma once

#include <polykern/knn.hpp>

#include "host/bench/workload.hpp"

namespace polykern::neighbours {

bench::Workload workload();

/// Checks results against `ExactSearch`: for every query where that is quick, and else for a
/// sample.
bench::Verdict verify(const Array<std::int64_t>& indices, const AnyArray& distances,
                      const AnyArray& references, const AnyArray& queries);

}  // namespace polykern::neighbours
