// Each rank searches its part of the references for every query, and the root merges.
#include "host/files/parts.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/knn/exact.hpp"
#include "host/workloads/knn/slices.hpp"
#include "host/workloads/knn/workload.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::workloads::knn {

void run_on_cluster(FileJob& job, std::size_t k, const FileJob::Loading& loading) {
  const Cluster& cluster = *job.cluster;
  const Metric metric = metric_in(job);
  const PartedInput references_file(job, "references");
  const PartedInput queries_file(job, "queries");
  const DType widened = common_type(job, references_file, queries_file, loading);
  const bool has_integers = core::is_integer(widened);
  const DType type = has_integers ? DType::f64 : widened;
  const Shape shape = knn_shape(references_file.shape(), queries_file.shape(), k);
  const std::size_t count = references_file.shape()[0];
  const std::size_t candidates = has_integers ? candidates_for(widened, references_file.shape(), k) : k;
  const AnyArray stored_queries = queries_file.whole(widened);
  const AnyArray queries = searchable(stored_queries, stored_queries);
  const AnyArray references =
      searchable(references_file.part(widened, 0, cluster.begin(count), cluster.end(count)), stored_queries);
  const bool is_whole_f64 = widened == DType::f64 && !job.has("precision") &&
                            references_file.holds_whole_numbers() && queries_file.holds_whole_numbers();
  const bool may_round = is_whole_f64 && cluster.any(need_integers(references, queries));
  if (may_round && metric == Metric::dot) job.lose_digits(kRoundedProducts);
  if (may_round && metric == Metric::euclidean)
    job.lose_digits(
        "squared distances of these whole numbers may pass 2^53, and lose their last digits in f64; on one "
        "machine they are exact");
  const auto all_references = [&] { return references_file.whole(widened); };
  const Magnitudes magnitudes = check_points(references, queries, metric, cluster.begin(count));
  const bool extreme = cluster.any(magnitudes.extreme);

  Found mine;
  job.add({{"shape", shape}, {"precision", name_of(type)}, {"metric", metric_name(metric)}});
  job.compute({}, [&](const Team& team, const CallOptions& call) {
    mine = search_part(team, references, cluster.begin(count), queries,
                       {candidates, metric, magnitudes.largest}, call);
    call.report->device = team.id();  // a rank with no references has run nothing
  });
  job.merge_reports(fraction_of(cluster, count));
  std::vector<AnyArray> indices;
  cluster.gather(mine.indices, [&](const AnyArray& part) { indices.push_back(part); });
  Found merged{AnyArray(DType::i64, {shape[0], 0}), AnyArray(type, {shape[0], 0})};
  std::size_t rank = 0;
  cluster.gather(mine.distances, [&](const AnyArray& part) {
    merged = merge(merged, {std::exchange(indices[rank++], {}), part}, candidates);
  });
  if (!cluster.is_root()) return;
  Found found{AnyArray(DType::i64, merged.indices.shape()), AnyArray(type, merged.indices.shape())};
  finish(found, merged, metric);
  std::string note;
  if (has_integers) {
    note = settle_integers(found, k, all_references, stored_queries, job.stop);
  } else if (extreme) {
    note = settle_extremes(found, all_references(), queries, metric, job.stop);
  }
  if (!note.empty()) job.notice(note);
  job.verify([&] {
    return verify(found.indices.as<std::int64_t>(), found.distances, all_references(), stored_queries,
                  metric);
  });
  io::save_together({{job.text("distances"), found.distances}, {job.text("output"), found.indices}});
}

}  // namespace polykern::workloads::knn
