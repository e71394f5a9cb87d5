#include "host/workloads/knn/slices.hpp"

#include <algorithm>
#include <future>

#include "host/workloads/knn/definition.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::knn {
namespace {

// Kernels count references in 32 bits.
constexpr std::size_t kMostInSlice = std::size_t{1} << 30;
// A slice, the next one, a packed copy for each of three pieces in flight, and room for keys and results.
constexpr std::size_t kRoomPerSlice = 8;

// Keys beyond a gibibyte gain nothing, once a batch has enough queries to pay for reading the references.
std::size_t batch_for(const Team& team, const Task& task) {
  constexpr std::size_t kEnoughQueries = 256;
  const std::size_t bytes = matrix_bytes_per_query(task);
  std::size_t batch = std::max(kEnoughQueries, core::kGiB / bytes);
  for (const Device& device : team.members()) {
    if (device.info().capabilities().has_buffers)
      batch = std::min(batch, std::min(device.memory_limit() / 16, device.largest_buffer()) / bytes);
  }
  return std::max<std::size_t>(batch, 1);
}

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

// Sends the next slice while this one is searched. A failure is left for the search of that slice to meet.
std::future<void> upload_after(const Team& team, const Task& task, const AnyArray& slice,
                               const AnyArray& next) {
  Task part = task;
  part.references = slice;
  part.count = slice.shape()[0];
  part.batch = batch_for(team, part);
  std::vector<Device> devices = routine().members(team, job_for(part), {});
  std::erase_if(devices, [](const Device& device) { return !device.info().capabilities().has_buffers; });
  if (devices.empty() || next.size() == 0) return {};
  return std::async(std::launch::async, [devices, slice, next] {
    for (const AnyArray& references : {slice, next}) {
      for (const Device& device : devices) references.prefetch(device);
    }
  });
}

void search_in_slices(const Team& team, const Task& task, std::size_t length, const CallOptions& options) {
  require_access(job_for(task).operands);
  const double start = core::now();
  const auto bytes = task.references.read_bytes();
  const std::size_t row_bytes = bytes.size() / task.count;
  const auto slice_at = [&](std::size_t first) {
    const std::size_t rows = std::min(length, task.count - first);
    AnyArray slice;
    visit_real_type(task.references.dtype(), [&]<class T>(T) {
      const auto part = bytes.subview(first * row_bytes, rows * row_bytes).as<const T>();
      slice = Array<T>::borrow(part, {rows, task.dimensions});
    });
    return slice;
  };
  Found nearest;
  Report total;
  AnyArray next = slice_at(0);
  for (std::size_t first = 0; first < task.count; first += length) {
    const AnyArray slice = std::exchange(next, slice_at(std::min(first + length, task.count)));
    const std::size_t rows = slice.shape()[0];
    const std::future<void> upload = upload_after(team, task, slice, next);
    Report report;
    const auto progress = [&](double fraction) {
      if (!options.progress) return;
      options.progress((static_cast<double>(first) + fraction * static_cast<double>(rows)) /
                       static_cast<double>(task.count));
    };
    const Found part = search_part(team, slice, first, task.queries, task,
                                   {options.variant, options.parameters, options.stop, progress,
                                    options.report == nullptr ? nullptr : &report});
    nearest = first == 0 ? part : merge(nearest, part, task.k);
    accumulate(total, report);
    progress(1);
  }
  if (task.finished) {
    finish(task.found, nearest, task.metric);
  } else {
    std::ranges::copy(nearest.indices.read_bytes(), overwrite_bytes(task.found.indices).begin());
    std::ranges::copy(nearest.distances.read_bytes(), overwrite_bytes(task.found.distances).begin());
  }
  total.total_seconds = core::now() - start;
  if (options.report != nullptr) *options.report = std::move(total);
}

}  // namespace

Found search_part(const Team& team, const AnyArray& references, std::size_t first_index,
                  const AnyArray& queries, const Search& wanted, const CallOptions& options) {
  const std::size_t count = references.shape()[0];
  const Shape shape{queries.shape()[0], std::min(wanted.k, count)};
  Found found{AnyArray(DType::i64, shape), AnyArray(queries.dtype(), shape)};
  if (count != 0)
    search(team,
           {{shape[1], wanted.metric, wanted.largest},
            found,
            references,
            queries,
            count,
            queries.shape()[1],
            false},
           options);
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

void finish(const Found& outputs, const Found& merged, Metric metric) {
  std::ranges::copy(merged.indices.read_bytes(), overwrite_bytes(outputs.indices).begin());
  visit_search<Definition>(
      merged.distances.dtype(), metric, [&]<class T, int kMetric>(Definition<T, kMetric>) {
        std::ranges::transform(merged.distances.as<T>().read(), overwrite<T>(outputs.distances).begin(),
                               Definition<T, kMetric>::result_of);
      });
}

void search(const Team& team, Task task, const CallOptions& options) {
  task.batch = batch_for(team, task);
  const std::size_t length = slice_length(team, task);
  length >= task.count ? search_whole(team, task, options) : search_in_slices(team, task, length, options);
}

}  // namespace polykern::workloads::knn
