#include <fmt/core.h>

#include <polykern/knn.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/knn/exact.hpp"
#include "host/workloads/knn/workload.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::knn {
namespace {

void run_knn(FileJob& job) {
  job.check_outputs({"output", "distances"});
  const std::size_t k = job.count("k", 0);
  const Metric metric = metric_in(job);
  DType stored_type = DType::f64;
  const auto widen = [&](DType stored) {
    if (stored >= DType::c64) throw InputError(fmt::format("knn takes f32 or f64, not {}", name_of(stored)));
    if (stored >= DType::f32 || job.has("precision")) return stored;
    stored_type = stored;
    const DType type = stored == DType::f16 ? DType::f32 : DType::f64;
    job.notice(fmt::format("the distances of {} points are {}", name_of(stored), name_of(type)));
    if (metric != Metric::euclidean) return type;
    // f64 holds the squared distances of the narrowest integers.
    return stored == DType::u64                              ? stored
           : core::is_integer(stored) && size_of(stored) > 1 ? DType::i64
                                                             : type;
  };
  if (job.cluster != nullptr) return run_on_cluster(job, k, {widen});
  const auto check = [&](const std::vector<Shape>& shapes) {
    const Shape shape = knn_shape(shapes[0], shapes[1], k);
    core::require_host_memory(core::checked_bytes(shape, sizeof(std::int64_t) + sizeof(float)),
                              "the neighbours");
    io::check_array_output(job.text("output"), DType::i64, shape);
  };
  std::vector<AnyArray> inputs =
      job.load({"references", "queries"}, {.widen = widen, .check = check, .as_tables = true});
  check({inputs[0].shape(), inputs[1].shape()});

  const bool may_round =
      job.has_whole_inputs() && inputs[0].dtype() == DType::f64 && need_integers(inputs[0], inputs[1]);
  if (may_round && metric == Metric::dot) job.lose_digits(kRoundedProducts);
  if (may_round && metric == Metric::euclidean) {
    stored_type = DType::i64;
    for (AnyArray& points : inputs) points = points.converted(stored_type);
  }
  const bool has_integers = core::is_integer(inputs[0].dtype());
  const DType type = has_integers ? DType::f64 : inputs[0].dtype();
  const Shape shape{inputs[1].shape()[0],
                    has_integers ? candidates_for(stored_type, inputs[0].shape(), k) : k};
  Found found{AnyArray(DType::i64, shape), AnyArray(type, shape)};
  job.compute({found.indices, found.distances}, [&](const Team& team, const CallOptions& call) {
    knn_into(team, found.indices.as<std::int64_t>(), found.distances, searchable(inputs[0], inputs[1]),
             searchable(inputs[1], inputs[1]), metric, call);
    if (!has_integers) return;
    const std::string note = settle_integers(found, k, [&] { return inputs[0]; }, inputs[1], call.stop);
    if (!note.empty()) job.notice(note);
  });
  job.verify([&] {
    return verify(found.indices.as<std::int64_t>(), found.distances, inputs[0], inputs[1], metric);
  });
  io::save_together({{job.text("distances"), found.distances}, {job.text("output"), found.indices}});
  job.add({{"shape", found.indices.shape()}, {"precision", name_of(type)}, {"metric", metric_name(metric)}});
}

}  // namespace

FileOperation on_files() {
  return {"Find each query's nearest references, exactly",
          "references.npy queries.npy -k 7 -o indices.npy",
          {input_setting("references", "A row for each point: .npy, .npz, .csv, .tsv or .txt"),
           input_setting("queries", "Points of the same dimensions"),
           {"k", "N", "Neighbours for each query", Setting::Kind::required},
           output_setting("Their rows among the references, from 0, nearest first"),
           {"distances", "FILE", "Also save their distances, or their similarities"},
           choice_setting("metric", metric_names(),
                          "What near means; for cosine and dot, the most similar comes first"),
           precision_setting()},
          true,
          FileJob::runner(run_knn)};
}

}  // namespace polykern::workloads::knn
