// The variants `matrix` and `tensor`: kernels_cl/knn/score.cl, select.cl and filter.cl.
#include <bit>
#include <cmath>
#include <polykern/matmul.hpp>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/knn/backends.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::knn {
namespace {

using uint = std::uint32_t;
#include "kernels_cl/knn/selection.h"

// The matrix product is fastest on rows of whole 32-byte sectors.
constexpr std::size_t kPitchStep = 16;

// A list of (key, index) pairs for each query of a batch.
struct Lists {
  Lists(DType type, std::size_t rows, std::size_t length)
      : keys(scratch(type, {rows, length})), indices(scratch(DType::u32, {rows, length})) {}
  std::size_t length() const { return keys.shape()[1]; }

  AnyArray keys;
  AnyArray indices;
};

// The first `length` keys of each row of a matrix.
struct Rows {
  const AnyArray& keys;
  std::size_t length;
  Argument indices = null_pointer();
  Argument biases = null_pointer();
};

// Fills lists with the least pairs of each row.
class Selector {
 public:
  Selector(Call& call, DType type, std::size_t batch, std::size_t longest_row, std::size_t k)
      : call_(call),
        most_room_(most_room(call.info(), type)),
        chunk_(SELECT_GROUP * keys_held(call.info(), type)),
        least_(type, batch, k) {
    call.require_group(SELECT_GROUP, most_room_ * (size_of(type) + 4) + kOtherLocalBytes);
    kernel_ = call.kernel(
        "select", "select_least",
        with_register_defines(call.info(), {{"ROOM", std::to_string(most_room_)},
                                            {"HELD", std::to_string(keys_held(call.info(), type))},
                                            {"T", type == DType::f32 ? "float" : "double"},
                                            {"T_BYTES", std::to_string(size_of(type))}}));
    call.require_group(*kernel_, SELECT_GROUP);
    // Enough work-groups to fill the device, unless joining their lists would take longer than making them.
    const std::size_t round = std::min(k, most_room_ / 2);
    const auto balanced = static_cast<std::size_t>(std::sqrt(longest_row / round));
    parts_ = std::min({4 * std::size_t{call.info().compute_units} / batch, longest_row / chunk_, balanced,
                       longest_row / (16 * round)});
    if (parts_ > 1) of_parts_.emplace(type, batch, parts_ * round);
  }

  const Lists& least() const { return least_; }

  void select(const Rows& rows, std::size_t in_batch, const Argument& chosen = null_pointer()) const {
    const std::size_t parts = of_parts_ && rows.length / chunk_ >= parts_ ? parts_ : 1;
    for (std::size_t first = 0; first < least_.length(); first += most_room_ / 2) {
      const std::size_t count = std::min(most_room_ / 2, least_.length() - first);
      const auto launch = [&](const Rows& from, std::size_t pitch, std::size_t groups_per_row) {
        const Selection selection{narrow(from.length),
                                  narrow(pitch),
                                  narrow(scattering_stride(ceil_div(from.length, chunk_))),
                                  narrow(groups_per_row),
                                  narrow(least_.length()),
                                  narrow(first),
                                  narrow(count),
                                  narrow(std::clamp(std::bit_ceil(4 * count), kLeastRoom, most_room_))};
        call_.launch(*kernel_, {.global = in_batch * groups_per_row * SELECT_GROUP, .local = SELECT_GROUP},
                     out(least_.keys), out(least_.indices),
                     groups_per_row > 1 ? out(of_parts_->keys) : null_pointer(),
                     groups_per_row > 1 ? out(of_parts_->indices) : null_pointer(), in(from.keys),
                     from.indices, from.biases, narrow(in_batch), chosen, selection);
      };
      launch(rows, rows.keys.shape()[1], parts);
      if (parts > 1) launch({of_parts_->keys, parts * count, in(of_parts_->indices)}, parts * count, 1);
    }
  }

 private:
  static constexpr std::size_t kLeastRoom = 512;
  static constexpr std::size_t kOtherLocalBytes = 512;

  // With more than 32 bytes of keys, the compilers for AMD and Blackwell spill.
  static std::size_t keys_held(const DeviceInfo& device, DType type) {
    const int architecture = nvidia_architecture(device);
    return architecture != 0 && architecture < 100 ? 16 : 32 / size_of(type);
  }

  static std::size_t most_room(const DeviceInfo& device, DType type) {
    const std::size_t bytes =
        std::clamp<std::size_t>(device.local_memory_bytes, 8 * core::kKiB, 48 * core::kKiB);
    return std::bit_floor((bytes - kOtherLocalBytes) / (size_of(type) + 4));
  }

  Call& call_;
  std::size_t most_room_;
  std::size_t chunk_;
  std::optional<Kernel> kernel_;
  Lists least_;
  std::size_t parts_;
  std::optional<Lists> of_parts_;
};

// Finds every exact key of a batch of queries, and selects from them.
class FullSearch {
 public:
  FullSearch(Call& call, const Task& task, std::size_t batch)
      : call_(call),
        task_(task),
        queries_per_group_(std::min<std::size_t>(takes_wide_tiles(call.info(), task, batch) ? 32 : 8,
                                                 most_queries(call.info(), task))),
        held_(queries_per_group_ <= 8 ? 1 : 2),
        selector_(call, task.references.dtype(), batch, task.count, task.k),
        score_(kernel("score")),
        write_results_(kernel("write_results")),
        keys_(scratch(task.references.dtype(), {batch, round_up(task.count, kPitchStep)})) {
    call.require_group(kGroup, 24 * core::kKiB);
    call.require_group(score_, kGroup);
  }

  const AnyArray& keys() const { return keys_; }
  const Selector& selector() const { return selector_; }

  void search(std::uint64_t first, std::size_t in_batch, const Argument& chosen = null_pointer()) const {
    const std::size_t groups = ceil_div(in_batch, queries_per_group_) * ceil_div(task_.count, kGroup * held_);
    call_.launch(score_, {.global = groups * kGroup, .local = kGroup}, out(keys_), narrow(keys_.shape()[1]),
                 in(task_.references), narrow(task_.count), in(task_.queries), first, narrow(in_batch),
                 chosen, narrow(task_.dimensions));
    selector_.select({keys_, task_.count}, in_batch, chosen);
  }

  void write_results(std::size_t first, std::size_t in_batch) const {
    const std::uint64_t count = in_batch * task_.k;
    call_.launch(write_results_, covering(call_, write_results_, count), out(task_.found.indices),
                 out(task_.found.distances), in(selector_.least().keys), in(selector_.least().indices),
                 std::uint64_t{first * task_.k}, count, int{task_.finished});
  }

 private:
  static constexpr std::size_t kGroup = 128;

  // Wide tiles read less for each sum, but need the queries to fill them and the tiles to fill the device.
  static bool takes_wide_tiles(const DeviceInfo& device, const Task& task, std::size_t batch) {
    return batch > 16 && ceil_div(batch, 32) * ceil_div(task.count, 2 * kGroup) >= device.compute_units;
  }

  // As many queries as the registers hold the sums of.
  static std::size_t most_queries(const DeviceInfo& device, const Task& task) {
    if (nvidia_architecture(device) == 90) return 32;
    const bool is_f32 = task.references.dtype() == DType::f32;
    if (has_few_registers(device)) return is_f32 ? 16 : task.metric == Metric::cosine ? 4 : 8;
    if (nvidia_architecture(device) != 0) return is_f32 && nvidia_architecture(device) != 61 ? 32 : 16;
    return task.metric == Metric::cosine ? 16 : 32;
  }

  Kernel kernel(const std::string& name) const {
    return call_.kernel("score", name,
                        with_register_defines(call_.info(), {metric_macro(task_.metric),
                                                             {"QUERIES", std::to_string(queries_per_group_)},
                                                             {"HELD", std::to_string(held_)}}));
  }

  Call& call_;
  const Task& task_;
  std::size_t queries_per_group_;
  std::size_t held_;
  Selector selector_;
  Kernel score_;
  Kernel write_results_;
  AnyArray keys_;
};

// Finds exact keys only for the candidates that an f16 product leaves, and leaves doubts to a full search.
class FilteredSearch {
 public:
  FilteredSearch(Call& call, const Task& task, const FullSearch& full, std::size_t batch)
      : call_(call),
        task_(task),
        full_(full),
        type_(task.references.dtype()),
        // Differences of coordinates then stay below 2^15.
        scale_(task.metric == Metric::cosine ? 0 : std::ldexp(1.0, 13 - std::ilogb(task.largest))),
        selector_(call, DType::f32, batch, task.count, filter_candidates(task.k)),
        find_centre_(kernel("find_centre")),
        round_points_(kernel("round_points")),
        score_candidates_(kernel("score_candidates")),
        find_doubts_(kernel("find_doubts")),
        centre_(scratch(type_, {task.metric == Metric::euclidean ? task.dimensions : 0})),
        references_(rounded(full.keys().shape()[1])),
        queries_(rounded(batch)),
        query_scales_(scratch(type_, {batch})),
        products_(type_ == DType::f32 ? full.keys() : scratch(DType::f32, full.keys().shape())),
        candidate_keys_(scratch(type_, selector_.least().keys.shape())),
        doubts_(scratch(DType::u32, {1 + batch})) {
    call.require_group(round_points_, kGroup);
    if (centre_.size() != 0) {
      call.launch(find_centre_, covering(call, find_centre_, task.dimensions), out(centre_),
                  in(task.references), narrow(task.count), narrow(task.dimensions));
    }
    round(references_, null_pointer(), task.references, 0, task.count, scale_);
  }

  void search(std::uint64_t first, std::size_t in_batch) const {
    round(queries_, out(query_scales_), task_.queries, first, in_batch,
          task_.metric == Metric::euclidean ? scale_ : 0);
    call_.run_nested([&](const CallOptions& options) {
      matmul_into(call_.device(), products_, queries_.rows, references_.rows,
                  {.alpha = -2, .transpose_b = true, .call = options});
    });
    selector_.select({.keys = products_, .length = task_.count, .biases = in(references_.biases)}, in_batch);
    const Lists& candidates = selector_.least();
    call_.launch(score_candidates_, covering(call_, score_candidates_, in_batch * candidates.length()),
                 out(candidate_keys_), out(doubts_), in(candidates.indices), narrow(candidates.length()),
                 in(task_.references), in(task_.queries), first, narrow(in_batch), narrow(task_.dimensions));
    full_.selector().select({candidate_keys_, candidates.length(), in(candidates.indices)}, in_batch);
    call_.launch(find_doubts_, covering(call_, find_doubts_, in_batch), inout(doubts_),
                 in(full_.selector().least().keys), narrow(task_.k), in(candidates.keys),
                 narrow(candidates.length()), in(queries_.biases), in(query_scales_), real(scale_),
                 narrow(in_batch), narrow(task_.dimensions));
    full_.search(first, in_batch, in(doubts_));
    if (!core::logs(LogLevel::debug)) return;
    call_.wait();
    core::log(LogLevel::debug, "the filter left {} of {} queries in doubt", doubts_.as<uint>().read()[0],
              in_batch);
  }

 private:
  static constexpr std::size_t kGroup = 256;
  static constexpr std::size_t kRowsPerGroup = 32;

  struct Rounded {
    AnyArray rows;
    AnyArray biases;
  };

  Kernel kernel(const std::string& name) const {
    return call_.kernel("filter", name, {metric_macro(task_.metric)});
  }
  Argument real(double value) const {
    return type_ == DType::f32 ? Argument(static_cast<float>(value)) : value;
  }

  Rounded rounded(std::size_t places) const {
    return {scratch(DType::f16, {places, round_up(task_.dimensions, kPitchStep)}),
            scratch(DType::f32, {places})};
  }

  void round(const Rounded& to, const Argument& scales, const AnyArray& points, std::uint64_t first,
             std::size_t count, double scale) const {
    const Shape& shape = to.rows.shape();
    call_.launch(round_points_, {.global = ceil_div(shape[0], kRowsPerGroup) * kGroup, .local = kGroup},
                 out(to.rows), out(to.biases), scales, narrow(shape[0]), narrow(shape[1]), in(points), first,
                 narrow(count), narrow(task_.dimensions), in(centre_), real(scale));
  }

  Call& call_;
  const Task& task_;
  const FullSearch& full_;
  DType type_;
  double scale_;
  Selector selector_;
  Kernel find_centre_;
  Kernel round_points_;
  Kernel score_candidates_;
  Kernel find_doubts_;
  AnyArray centre_;
  Rounded references_;
  Rounded queries_;
  AnyArray query_scales_;
  AnyArray products_;
  AnyArray candidate_keys_;
  AnyArray doubts_;
};

}  // namespace

// On random points the bounds then settle nearly every query, up to thousands of dimensions.
std::size_t filter_candidates(std::size_t k) {
  return k <= 1024 ? std::min<std::size_t>(2 * k + 44, 2048) : 2 * k;
}

std::size_t matrix_bytes_per_query(const Task& task) {
  const std::size_t key = size_of(task.references.dtype());
  const std::size_t keys_products_and_parts = key + (key == 4 ? 0 : 4) + 2;
  return round_up(task.count, kPitchStep) * keys_products_and_parts +
         (std::min(filter_candidates(task.k), task.count) + task.k) * (key + 8) +
         2 * round_up(task.dimensions, kPitchStep) + 16;
}

void search_by_matrix(Call& call, const Task& task) {
  const std::size_t queries = task.query_count();
  const std::size_t batch = ceil_div(queries, ceil_div(queries, task.batch));
  const FullSearch full(call, task, batch);
  std::optional<FilteredSearch> filtered;
  if (call.variant() == "tensor" && task.largest != 0 && filter_candidates(task.k) < task.count)
    filtered.emplace(call, task, full, batch);
  call.in_steps(queries, batch, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += batch) {
      const std::size_t in_batch = std::min(batch, end - first);
      filtered ? filtered->search(first, in_batch) : full.search(first, in_batch);
      full.write_results(first, in_batch);
    }
  });
}

}  // namespace polykern::workloads::knn
