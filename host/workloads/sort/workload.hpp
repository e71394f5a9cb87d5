#pragma once

#include <polykern/sort.hpp>

#include "host/files/file_job.hpp"

namespace polykern::workloads::sort {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files();

/// With indices, proves that they are the stable permutation and that `sorted` follows it. Without, checks
/// the order, a hash of the keys that ignores their order, and that zeros and NaNs have kept theirs.
Verdict verify(const AnyArray& sorted, const AnyArray& keys,
               const std::optional<Array<std::int64_t>>& indices, bool descending = false);

}  // namespace polykern::workloads::sort
