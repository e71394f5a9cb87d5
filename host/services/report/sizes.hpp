#pragma once

#include "host/services/report/groups.hpp"

// What goes along a chart's axis of sizes.
namespace polykern::services {

constexpr std::string_view kWorkloadSize = "size";
constexpr std::string_view kWorkItems = "work-items";

/// Whether it is from `compare`, and not from a workload.
bool is_own_kernel(const Result& result);
std::uint64_t steps_of(const Result& result);

/// For a kernel's results: the `let` that their ranges are written in, or else kWorkItems.
std::string size_name_of(const std::vector<Row>& rows);
/// 0 if it has none, as a product of 8x16x32 has not.
double size_of(const Row& row, std::string_view size_name);

}  // namespace polykern::services
