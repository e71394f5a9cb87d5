// Searching references a part at a time, whether the parts are slices of one array or lie on different
// machines.
#pragma once

#include "host/workloads/knn/backends.hpp"

namespace polykern::workloads::knn {

/// Throws InputError, naming `what` and the row, at the first NaN or infinity. Rows count from `first_row`.
/// Returns whether a coordinate is so large or small that the results need `settle_extremes`.
bool check_points(const AnyArray& points, std::string_view what, std::size_t first_row = 0);

/// The nearest k, or all if there are fewer, among references that start at `first_index` of the whole set.
/// Distances are squared.
Found search_part(const Team& team, const AnyArray& references, std::size_t first_index,
                  const AnyArray& queries, std::size_t k, const CallOptions& options);

/// The nearest k of two parts' results. Parts may be merged in any order.
Found merge(const Found& first, const Found& second, std::size_t k);

/// Copies merged results to the outputs, and turns the squares into distances.
void finish(const Found& outputs, const Found& merged);

/// Does a task whole if the team's devices have room for its references, and otherwise slice by slice.
void search(const Team& team, const Task& task, const CallOptions& options);

}  // namespace polykern::workloads::knn
