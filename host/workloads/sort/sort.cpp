#include <fmt/core.h>

#include "host/workloads/sort/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace workloads::sort {
namespace {

void copy_keys(Call& call, const AnyArray& to, const AnyArray& from) {
  if (!call.info().capabilities().builds_programs)
    return call.on_host([&] { std::ranges::copy(from.read_bytes(), overwrite_bytes(to).begin()); });
  const Kernel copy = call.kernel("copy", "copy_keys");
  const std::size_t group = call.group_size(copy, 256);
  call.launch(copy, {.global = round_up(from.size(), group), .local = group}, out(to), in(from),
              std::uint64_t{from.size()});
}

}  // namespace

void in_passes(Call& call, const Task& task, std::size_t passes,
               const std::function<void(std::size_t, const Columns&, const Columns&)>& step) {
  Columns spare{scratch(task.keys.dtype(), {task.count()})};
  if (task.sorted.indices) spare.indices = scratch(DType::i64, {task.count()});
  const bool would_overwrite_keys = passes % 2 == 1 && same_array(task.keys, task.sorted.keys);
  if (would_overwrite_keys) copy_keys(call, spare.keys, task.keys);
  const auto target_of = [&](std::size_t pass) -> const Columns& {
    return (passes - pass) % 2 == 1 ? task.sorted : spare;
  };
  const Columns source{would_overwrite_keys ? spare.keys : task.keys, target_of(0).indices};
  call.in_steps(passes, 1, [&](std::size_t first, std::size_t last) {
    for (std::size_t pass = first; pass < last; ++pass)
      step(pass, target_of(pass), pass == 0 ? source : target_of(pass - 1));
  });
}

std::size_t blocks_for(const Call& call, const Task& task) {
  constexpr std::size_t kLeastKeys = 32768;
  return std::clamp<std::size_t>(task.count() / kLeastKeys, 1, std::max(call.info().compute_units, 1U));
}

std::vector<std::string> traits_of(const Task& task) {
  return {task.sorted.indices ? "indexed" : "keys", size_of(task.keys.dtype()) <= 4 ? "narrow" : "wide",
          task.count() < 700000 ? "short" : "long"};
}

}  // namespace workloads::sort

void sort_into(const Team& team, const AnyArray& sorted, const AnyArray& keys, const SortOptions& options) {
  workloads::sort::visit_key_type(keys.dtype(), [](auto) {});
  if (keys.shape().size() != 1)
    throw InputError(fmt::format("sort takes one dimension, not the shape {}", core::describe(keys.shape())));
  if (sorted.dtype() != keys.dtype())
    throw InputError(fmt::format("sort cannot put {} keys in an array of {}", name_of(keys.dtype()),
                                 name_of(sorted.dtype())));
  if (overlap(sorted, keys) && !same_array(sorted, keys))
    throw InputError(
        "the result of sort borrows memory that the keys borrow too: pass the same array for both");

  workloads::sort::Task task{{sorted}, keys, options.descending};
  Job job{.type = keys.dtype(),
          .operations = 64 * static_cast<double>(keys.size_bytes()),
          .units = keys.size() == 0 ? 0U : 1U,
          .operands = {{sorted, Access::out}},
          .scratch_bytes = keys.size_bytes() + keys.size() / 2,  // a spare copy, and the digits' counts
          .streams = false};
  if (options.indices) {
    if (overlap(*options.indices, keys) || overlap(*options.indices, sorted))
      throw InputError("the indices of sort cannot share memory with its keys");
    task.sorted.indices = *options.indices;
    job.operands.push_back({*options.indices, Access::out});
    job.scratch_bytes += options.indices->size_bytes();
  }
  for (const Operand& output : job.operands) {
    if (output.array.shape() == keys.shape()) continue;
    throw InputError(fmt::format("sort needs arrays of one shape, not {} and {}",
                                 core::describe(keys.shape()), core::describe(output.array.shape())));
  }
  job.operands.push_back({keys, Access::in});
  job.traits = workloads::sort::traits_of(task);
  workloads::sort::routine().run(team, job, options.call, [&](Call& call, const Piece&) {
    if (call.info().capabilities().builds_programs) return workloads::sort::launch(call, task);
    call.variant() == "plain" ? workloads::sort::run_plain(call, task)
                              : workloads::sort::run_radix(call, task);
  });
}

}  // namespace polykern
