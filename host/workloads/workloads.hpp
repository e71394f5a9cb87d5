#pragma once

#include "host/bench/workload.hpp"

namespace polykern::bench {

/// The one list of workloads, in the order `bench` runs them.
const std::vector<Workload>& workloads();

/// "fractal, add, ...".
std::string workload_names();

/// In any letter case. Throws InputError with the names that exist.
const Workload& workload_named(std::string_view name);

}  // namespace polykern::bench
