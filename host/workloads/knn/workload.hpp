#pragma once

#include <polykern/knn.hpp>

#include "host/files/file_job.hpp"

namespace polykern::workloads::knn {

/// Its subcommand.
FileOperation on_files();
void run_on_cluster(FileJob& job, std::size_t k, const FileJob::Loading& loading);

/// Checks results against `ExactSearch`: for every query where that is quick, and else for a
/// sample.
Verdict verify(const Array<std::int64_t>& indices, const AnyArray& distances, const AnyArray& references,
               const AnyArray& queries);

}  // namespace polykern::workloads::knn
