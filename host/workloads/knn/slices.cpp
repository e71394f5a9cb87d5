#include "host/workloads/knn/slices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <atomic>
#include "host/workloads/knn/exact.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::knn {
namespace {

// Kernels count references in 32 bits.
constexpr std::size_t kMostInSlice = std::size_t{1} << 30;
// A slice, a packed copy of it for each of three pieces in flight, and as much again for queries and results.
constexpr std::size_t kRoomPerSlice = 8;

std::size_t slice_length(const Team& team, const Task& task) {
  const std::size_t row_bytes = (round_up(task.dimensions, 8) + 1) * size_of(task.references.dtype());
  std::size_t length = kMostInSlice;
  for (const Device& device : team.members()) {
    if (fits(device, job_for(task))) continue;
    length = std::min(
        length, std::min(device.memory_limit() / kRoomPerSlice, device.largest_buffer() / 2) / row_bytes);
  }
  return std::max<std::size_t>(length, 1);
}

void search_in_slices(const Team& team, const Task& task, std::size_t length, const CallOptions& options) {
  require_access(job_for(task).operands);
  const double start = core::now();
  const auto bytes = task.references.read_bytes();
  const std::size_t row_bytes = bytes.size() / task.count;
  Found nearest;
  Report total;
  for (std::size_t first = 0; first < task.count; first += length) {
    const std::size_t rows = std::min(length, task.count - first);
    AnyArray slice;
    visit_real_type(task.references.dtype(), [&]<class T>(T) {
      const auto part = bytes.subview(first * row_bytes, rows * row_bytes).as<const T>();
      slice = Array<T>::borrow(part, {rows, task.dimensions});
    });
    Report report;
    const auto progress = [&](double fraction) {
      if (!options.progress) return;
      options.progress((static_cast<double>(first) + fraction * static_cast<double>(rows)) /
                       static_cast<double>(task.count));
    };
    const Found part = search_part(team, slice, first, task.queries, task.k,
                                   {options.variant, options.parameters, options.stop, progress,
                                    options.report == nullptr ? nullptr : &report});
    nearest = first == 0 ? part : merge(nearest, part, task.k);
    accumulate(total, report);
    progress(1);
  }
  if (task.roots) {
    finish(task.found, nearest);
  } else {
    std::ranges::copy(nearest.indices.read_bytes(), overwrite_bytes(task.found.indices).begin());
    std::ranges::copy(nearest.distances.read_bytes(), overwrite_bytes(task.found.distances).begin());
  }
  total.total_seconds = core::now() - start;
  if (options.report != nullptr) *options.report = std::move(total);
}

}  // namespace

bool check_points(const AnyArray& points, std::string_view what, std::size_t first_row) {
  std::atomic<bool> extreme{false};
  visit_real_type(points.dtype(), [&]<class T>(T) {
    const auto values = points.as<T>().read();
    const T most_safe = std::sqrt(std::numeric_limits<T>::max() / static_cast<T>(points.shape()[1])) / 4;
    cpu::share_loop(values.size(), {.parallel = values.size() > core::kMiB}, [&](cpu::Turns& turns) {
      for (std::size_t begin = 0, end = 0; turns.take(begin, end);) {
        int any = 0;
#pragma omp simd reduction(| : any)
        for (std::size_t i = begin; i < end; ++i) {
          const T size = std::abs(values[i]);
          any |= (size <= most_safe ? 0 : 1) | ((size < kLeastSafe<T> ? 1 : 0) & (size > 0 ? 1 : 0));
        }
        if (any != 0) extreme = true;
      }
    });
    if (!extreme) return;
    const T* bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
    if (bad == values.end()) return;
    throw InputError(
        fmt::format("row {} of the {} (counting from 0) has {}, which has no distance to anything",
                    first_row + static_cast<std::size_t>(bad - values.data()) / points.shape()[1], what,
                    std::isnan(*bad) ? "a NaN" : "an infinity"));
  });
  return extreme;
}

Found search_part(const Team& team, const AnyArray& references, std::size_t first_index,
                  const AnyArray& queries, std::size_t k, const CallOptions& options) {
  const std::size_t count = references.shape()[0];
  const Shape shape{queries.shape()[0], std::min(k, count)};
  Found found{AnyArray(DType::i64, shape), AnyArray(queries.dtype(), shape)};
  if (count != 0)
    search(team, {found, references, queries, count, queries.shape()[1], shape[1], false}, options);
  for (std::int64_t& index : found.indices.as<std::int64_t>().write())
    index += static_cast<std::int64_t>(first_index);
  return found;
}

Found merge(const Found& first, const Found& second, std::size_t k) {
  const std::size_t a_size = first.indices.shape()[1];
  const std::size_t b_size = second.indices.shape()[1];
  const Shape shape{first.indices.shape()[0], std::min(k, a_size + b_size)};
  Found merged{AnyArray(DType::i64, shape), AnyArray(first.distances.dtype(), shape)};
  visit_real_type(merged.distances.dtype(), [&]<class T>(T) {
    const auto a_distances = first.distances.as<T>().read();
    const auto b_distances = second.distances.as<T>().read();
    const auto a_indices = first.indices.as<std::int64_t>().read();
    const auto b_indices = second.indices.as<std::int64_t>().read();
    const auto distances = merged.distances.as<T>().write();
    const auto indices = merged.indices.as<std::int64_t>().write();
    for (std::size_t query = 0; query < shape[0]; ++query) {
      for (std::size_t a = query * a_size, b = query * b_size, to = query * shape[1];
           to < (query + 1) * shape[1]; ++to) {
        const bool takes_a = b == (query + 1) * b_size ||
                             (a != (query + 1) * a_size && std::pair(a_distances[a], a_indices[a]) <
                                                               std::pair(b_distances[b], b_indices[b]));
        distances[to] = takes_a ? a_distances[a] : b_distances[b];
        indices[to] = takes_a ? a_indices[a++] : b_indices[b++];
      }
    }
  });
  return merged;
}

void finish(const Found& outputs, const Found& merged) {
  std::ranges::copy(merged.indices.read_bytes(), overwrite_bytes(outputs.indices).begin());
  visit_real_type(merged.distances.dtype(), [&]<class T>(T) {
    std::ranges::transform(merged.distances.as<T>().read(), overwrite<T>(outputs.distances).begin(),
                           [](T square) { return std::sqrt(square); });
  });
}

void search(const Team& team, const Task& task, const CallOptions& options) {
  const std::size_t length = slice_length(team, task);
  length >= task.count ? search_whole(team, task, options) : search_in_slices(team, task, length, options);
}

}  // namespace polykern::workloads::knn
