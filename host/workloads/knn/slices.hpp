// Searching references a part at a time, whether the parts are slices of one array or lie on different
// machines.
#pragma once

#include "host/workloads/knn/backends.hpp"

namespace polykern::workloads::knn {

/// The nearest k, or all if there are fewer, among references that start at `first_index` of the whole set.
/// The distances are left as keys.
Found search_part(const Team& team, const AnyArray& references, std::size_t first_index,
                  const AnyArray& queries, const Search& wanted, const CallOptions& options);

/// The nearest k of two parts' results. Parts may be merged in any order.
Found merge(const Found& first, const Found& second, std::size_t k);

/// Copies merged results to the outputs, and turns the keys into distances or similarities.
void finish(const Found& outputs, const Found& merged, Metric metric);

/// Does a task whole if the team's devices have room for its references, and otherwise slice by slice.
void search(const Team& team, Task task, const CallOptions& options);

}  // namespace polykern::workloads::knn
