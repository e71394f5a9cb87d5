#include <bit>
#include <cmath>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/knn/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::knn {
namespace {

// The stages of kernels_cl/knn/gpu.cl.
class StagedSearch {
 public:
  StagedSearch(Call& call, const Task& task)
      : call_(call),
        task_(task),
        type_(task.references.dtype()),
        tile_(has_few_registers(call.info()) ? 64 : 512 / size_of(type_)),
        slabs_(narrow(ceil_div(task.dimensions, kDepth))),
        room_(list_length(task.k)),
        pack_rows_(kernel("pack_rows")),
        filter_(kernel("filter")),
        keep_nearest_(kernel("keep_nearest")),
        write_results_(kernel("write_results")) {
    call.require_group(filter_, kGroup);
    call.require_group(keep_nearest_, call.parameter("SORTERS"));
  }

  static void require_room(const Call& call, const Task& task) {
    if (call.parameter("GROWTH") < 2 || call.parameter("SPAN") == 0 || call.parameter("SPAN") > 1024)
      throw UnsupportedError("GROWTH must be at least 2, and SPAN from 1 to 1024");
    call.require_group(kGroup, 30 * core::kKiB);
    call.require_group(call.parameter("SORTERS"),
                       list_length(task.k) * (size_of(task.references.dtype()) + 4));
  }

  void run() {
    const Packed references =
        pack(task_.references, 0, task_.count, scattering_stride(task_.count), INFINITY);
    call_.in_steps(task_.query_count(), tile_, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += batch_size(task_.k))
        search(references, first, std::min(batch_size(task_.k), end - first));
    });
  }

 private:
  static constexpr std::size_t kGroup = 256;
  static constexpr std::size_t kDepth = 8;

  struct Packed {
    AnyArray rows;
    AnyArray order;
  };

  Kernel kernel(const std::string& name) {
    return call_.kernel("gpu", name,
                        with_register_defines(call_.info(), {{"ROOM", std::to_string(room_)},
                                                             {"KEPT", std::to_string(std::bit_ceil(task_.k))},
                                                             {"ONE_SLAB", slabs_ == 1 ? "1" : "0"}}));
  }

  Packed pack(const AnyArray& rows, std::uint64_t first, std::size_t count, std::size_t stride,
              double filler) {
    const std::size_t places = round_up(count, tile_);
    Packed packed{scratch(type_, {places, slabs_ * kDepth}), scratch(DType::u32, {places})};
    visit_real_type(type_, [&]<class T>(T) {
      call_.launch(pack_rows_, {.global = places * slabs_, .local = tile_}, out(packed.rows),
                   out(packed.order), in(rows), first, narrow(count), narrow(task_.dimensions),
                   narrow(stride), static_cast<T>(filler));
    });
    return packed;
  }

  // Long spans amortise a work-group's start-up, as long as there are enough work-groups to fill every
  // compute unit and no queue overflows. After `seen` tiles, a tile has k / seen hits for each query, and the
  // queue holds 12.
  std::size_t span_for(std::size_t tile_pairs, std::size_t seen) const {
    const std::size_t busy = tile_pairs / (16 * std::max(call_.info().compute_units, 1U));
    return std::max<std::size_t>(
        1, std::min({busy, 10 * seen / task_.k, ceil_div(call_.parameter("SPAN"), slabs_)}));
  }

  void search(const Packed& references, std::uint64_t first, std::size_t count) {
    const Packed queries = pack(task_.queries, first, count, 1, 0);
    const std::size_t lists = queries.order.size();
    const AnyArray distances = scratch(type_, {lists, room_});
    const AnyArray indices = scratch(DType::u32, {lists, room_});
    const AnyArray lengths = scratch(DType::u32, {lists});
    const std::size_t query_tiles = lists / tile_;
    const std::size_t tiles = ceil_div(task_.count, tile_);
    const std::size_t sorters = call_.parameter("SORTERS");
    for (std::size_t begin = 0, end = 0; begin < tiles; begin = end) {
      end = std::min(tiles, begin == 0 ? room_ / tile_ : begin * call_.parameter("GROWTH"));
      const std::size_t span = span_for(query_tiles * (end - begin), begin);
      call_.launch(filter_, {.global = query_tiles * ceil_div(end - begin, span) * kGroup, .local = kGroup},
                   out(distances), out(indices), out(lengths), in(references.rows), in(references.order),
                   in(queries.rows), narrow(query_tiles), slabs_, narrow(task_.k), narrow(begin), narrow(end),
                   narrow(span));
      call_.launch(keep_nearest_, {.global = lists * sorters, .local = sorters}, inout(distances),
                   inout(indices), inout(lengths), in(references.rows), in(references.order),
                   in(queries.rows), slabs_, narrow(task_.k), narrow(begin * tile_), narrow(end * tile_));
    }
    call_.launch(write_results_, covering(call_, write_results_, count * task_.k), out(task_.found.indices),
                 out(task_.found.distances), in(distances), in(indices), first, narrow(count),
                 narrow(task_.k), int{task_.finished});
  }

  Call& call_;
  const Task& task_;
  DType type_;
  std::size_t tile_;
  std::uint32_t slabs_;
  std::size_t room_;
  Kernel pack_rows_;
  Kernel filter_;
  Kernel keep_nearest_;
  Kernel write_results_;
};

void search_plainly(Call& call, const Task& task) {
  const Kernel kernel = call.kernel("plain", "search", {metric_macro(task.metric)});
  const std::size_t group = call.group_size(kernel, 64);
  call.in_steps(
      task.query_count(), group * call.info().compute_units, [&](std::uint64_t begin, std::uint64_t end) {
        call.launch(kernel, {.global = round_up(end - begin, group), .local = group}, out(task.found.indices),
                    out(task.found.distances), in(task.references), in(task.queries), task.count,
                    task.dimensions, task.k, int{task.finished}, begin, end);
      });
}

// The blocks of kernels_cl/knn/blocks.h.
void search_blocks(Call& call, const Task& task) {
  const Kernel kernel = call.kernel("cpu", "search", {metric_macro(task.metric)});
  const std::size_t vector_bytes = cpu_vector_bytes(call.info());
  const std::size_t width = (vector_bytes == 64 ? 4 : 2) * vector_bytes / size_of(task.queries.dtype());
  const std::size_t stride = scattering_stride(ceil_div(task.count, kRun));
  const Kernel merge = call.kernel("cpu", "merge", {metric_macro(task.metric)});
  const std::uint64_t parts = parts_for(call, task, width);
  const Found heaps = heaps_for(task, parts);
  call.in_steps(task.query_count(), width * call.info().compute_units,
                [&](std::uint64_t begin, std::uint64_t end) {
                  const std::size_t tasks = ceil_div(end - begin, width) * parts;
                  call.launch(kernel, {.global = tasks, .local = 1}, out(heaps.indices), out(heaps.distances),
                              in(task.references), in(task.queries),
                              out(scratch(task.queries.dtype(), {tasks, task.dimensions, width})), task.count,
                              task.dimensions, task.k, int{task.finished}, begin, end, stride, parts);
                });
  if (parts == 1) return;
  call.launch(merge, {.global = task.query_count(), .local = 1}, out(task.found.indices),
              out(task.found.distances), in(heaps.indices), in(heaps.distances), task.k, int{task.finished},
              parts);
}

}  // namespace

Range covering(const Call& call, const Kernel& kernel, std::size_t count) {
  const std::size_t group = call.group_size(kernel, 128);
  return {.global = round_up(count, group), .local = group};
}

void launch(Call& call, const Task& task) {
  require_short_loops(call, task.count * (task.dimensions + 1 + std::bit_width(task.k)));
  if (call.variant() == "plain") return search_plainly(call, task);
  if (call.variant() == "cpu") return search_blocks(call, task);
  if (call.variant() != "gpu") return search_by_matrix(call, task);
  StagedSearch::require_room(call, task);
  StagedSearch(call, task).run();
}

}  // namespace polykern::workloads::knn
