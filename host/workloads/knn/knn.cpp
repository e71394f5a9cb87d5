#include <bit>
#include <numbers>
#include <numeric>

#include "host/workloads/knn/exact.hpp"
#include "host/workloads/knn/slices.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace workloads::knn {
namespace {

constexpr std::size_t kTile = 128;

}  // namespace

// A stage with three times as many references as all earlier ones adds 3k candidates on average. Twice that,
// plus a margin, is almost never exceeded.
std::size_t list_length(std::size_t k) { return std::max(kTile, std::bit_ceil(6 * std::min(k, kFew) + 80)); }

std::size_t batch_size(std::size_t k) { return (std::size_t{1} << 24) / list_length(k); }

// Multiples of the golden ratio spread the most evenly.
std::size_t scattering_stride(std::size_t count) {
  auto stride = static_cast<std::size_t>(static_cast<double>(count) / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

// A part must be worth waking a thread for, and much longer than the list that it leaves.
std::size_t parts_for(const Call& call, const Task& task, std::size_t width) {
  constexpr std::size_t kLeastTerms = std::size_t{1} << 15;
  return std::max<std::size_t>(
      1, std::min({call.info().compute_units / ceil_div(task.query_count(), width),
                   task.count * (task.dimensions + 8) / kLeastTerms, task.count / (16 * task.k)}));
}

Found heaps_for(const Task& task, std::size_t parts) {
  if (parts == 1) return task.found;
  const Shape shape{parts, task.query_count(), task.k};
  return {scratch(DType::i64, shape), scratch(task.references.dtype(), shape)};
}

Job job_for(const Task& task) {
  const DType type = task.references.dtype();
  const std::size_t packed_row = round_up(task.dimensions, 8) * size_of(type) + 4;
  const std::size_t per_query = packed_row + list_length(task.k) * (size_of(type) + 4) + 4;
  const std::size_t queries = task.query_count();
  return {.type = type,
          .traits = traits_for(type, {task.count, task.dimensions}, queries, task.k, task.metric),
          .operations = 2 * static_cast<double>(task.references.size()) * static_cast<double>(queries),
          .units = queries,
          .grain = kTile,
          .operands = {{task.found.indices, Access::out, task.k},
                       {task.found.distances, Access::out, task.k},
                       {task.references, Access::in},
                       {task.queries, Access::in, task.dimensions}},
          .scratch_bytes = round_up(task.count, kTile) * packed_row +
                           std::min(task.batch, queries) * matrix_bytes_per_query(task),
          .scratch_bytes_per_unit = per_query};
}

void search_whole(const Team& team, const Task& task, const CallOptions& options) {
  routine().run(team, job_for(task), options, [&](Call& call, const Piece& piece) {
    const Task part{task,       {piece[0], piece[1]}, piece[2],      piece[3],
                    task.count, task.dimensions,      task.finished, task.batch};
    if (call.info().capabilities().runs_host_code)
      return call.variant() == "plain" ? run_plain(call, part) : run_simd(call, part);
    const bool divides_exactly = task.metric != Metric::cosine || call.info().f32_exact_division;
    if (task.references.dtype() == DType::f32 &&
        !(call.info().f32_denormals && call.info().f32_fused_multiply_add && divides_exactly)) {
      call.note(
          fmt::format("{} lacks denormals, a fused multiply-add or exact division, so near ties may be "
                      "ordered differently on "
                      "other devices",
                      call.info().id));
    }
    launch(call, part);
  });
}

}  // namespace workloads::knn

Shape knn_shape(const Shape& references, const Shape& queries, std::size_t k) {
  if (references.size() != 2 || queries.size() != 2 || references[1] == 0) {
    throw InputError(
        fmt::format("knn needs a row of coordinates for each point, and the references are {} and the "
                    "queries {}",
                    core::describe(references), core::describe(queries)));
  }
  if (references[1] != queries[1])
    throw InputError(
        fmt::format("the references have {} dimensions, and the queries {}", references[1], queries[1]));
  if (k == 0 || k > references[0])
    throw InputError(
        fmt::format("k is {}, and must be from 1 to the number of references, {}", k, references[0]));
  return {queries[0], k};
}

void knn_into(const Team& team, const Array<std::int64_t>& indices, const AnyArray& distances,
              const AnyArray& references, const AnyArray& queries, const CallOptions& options) {
  knn_into(team, indices, distances, references, queries, Metric::euclidean, options);
}

void knn_into(const Team& team, const Array<std::int64_t>& indices, const AnyArray& distances,
              const AnyArray& references, const AnyArray& queries, Metric metric,
              const CallOptions& options) {
  if (metric < Metric::euclidean || metric > Metric::dot)
    throw InputError(fmt::format("knn has no metric {}", static_cast<int>(metric)));
  const os::DefaultFloatMode mode;
  const Shape shape =
      knn_shape(references.shape(), queries.shape(), indices.shape().empty() ? 0 : indices.shape().back());
  if (indices.shape() != shape || distances.shape() != shape) {
    throw InputError(fmt::format("the outputs of knn must be {}, not {} and {}", core::describe(shape),
                                 core::describe(indices.shape()), core::describe(distances.shape())));
  }
  if (queries.dtype() != references.dtype() || distances.dtype() != references.dtype()) {
    throw InputError(fmt::format("knn needs references, queries and distances of one type, not {}, {} and {}",
                                 name_of(references.dtype()), name_of(queries.dtype()),
                                 name_of(distances.dtype())));
  }
  for (const AnyArray* input : {&references, &queries}) {
    if (overlap(indices, *input) || overlap(distances, *input) || overlap(indices, distances))
      throw InputError("the outputs of knn cannot share memory with its inputs or each other");
  }
  if (options.variant == "gpu" && !workloads::knn::suits_gpu_variant(shape[1], metric)) {
    throw UnsupportedError(fmt::format("knn's variant gpu takes only the euclidean metric, and k up to {}",
                                       workloads::knn::kFew));
  }
  const workloads::knn::Magnitudes magnitudes = workloads::knn::check_points(references, queries, metric);
  workloads::knn::search(team,
                         {{shape[1], metric, magnitudes.largest},
                          {indices, distances},
                          references,
                          queries,
                          references.shape()[0],
                          queries.shape()[1],
                          true},
                         options);
  if (!magnitudes.extreme) return;
  const double start = core::now();
  std::string note =
      workloads::knn::settle_extremes({indices, distances}, references, queries, metric, options.stop);
  if (options.report == nullptr) return;
  options.report->total_seconds += core::now() - start;
  if (!note.empty()) options.report->notes.push_back(std::move(note));
}

}  // namespace polykern
