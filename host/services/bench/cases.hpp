#pragma once

#include <polykern/workload.hpp>

namespace polykern::services {

/// A case that has yet to be made, since its inputs may be large.
struct CasePlan {
  const Workload* workload;
  Settings settings;
};

/// Each workload for each combination of its settings' comma-separated values. A setting that only other
/// built-in workloads take is checked and gets a notice; one that none takes is refused.
std::vector<CasePlan> plan_cases(std::span<const Workload> workloads, const Settings& settings, bool for_gpu,
                                 const Monitor& monitor = {});
/// Throws InputError, naming the workload, if the case lacks `run` or `verify`.
Case make_case(const CasePlan& plan);

bool has_gpu(const std::vector<Team>& teams);
void require_positive(double value, std::string_view name);

}  // namespace polykern::services
