#pragma once

#include <polykern/knn.hpp>

#include "host/files/file_job.hpp"

namespace polykern::workloads::knn {

constexpr std::string_view kRoundedProducts =
    "dot products of these whole numbers may pass 2^53, and lose their last digits in f64";

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files();
Metric metric_in(const Settings& settings);
void run_on_cluster(FileJob& job, std::size_t k, const FileJob::Loading& loading);

/// Checks results against `ExactSearch`: for every query where that is quick, and else for a
/// sample.
Verdict verify(const Array<std::int64_t>& indices, const AnyArray& distances, const AnyArray& references,
               const AnyArray& queries, Metric metric = Metric::euclidean);

}  // namespace polykern::workloads::knn
