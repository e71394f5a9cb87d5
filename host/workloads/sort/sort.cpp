#include <fmt/core.h>

#include <mutex>
#include <set>

#include "host/workloads/sort/backends.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace workloads::sort {
namespace {

void copy_keys(Call& call, const AnyArray& to, const AnyArray& from) {
  if (call.info().capabilities().runs_host_code)
    return call.on_host([&] { std::ranges::copy(from.read_bytes(), overwrite_bytes(to).begin()); });
  const Kernel copy = call.kernel("copy", "copy_keys");
  const std::size_t group = call.group_size(copy, 256);
  call.launch(copy, {.global = round_up(from.size(), group), .local = group}, out(to), in(from),
              std::uint64_t{from.size()});
}

void launch_in_cache(Call& call, const Task& task) {
  require_short_loops(call, task.count());
  const std::optional<AnyArray>& indices = task.sorted.indices;
  call.launch(call.kernel("cached", "sort_all", defines_of(task)), {.global = 1, .local = 1},
              out(task.sorted.keys), in(task.keys), out(scratch(task.keys.dtype(), {task.count()})),
              indices ? out(*indices) : null_pointer(),
              indices ? out(scratch(DType::i64, {task.count()})) : null_pointer(),
              static_cast<std::uint32_t>(task.count()));
}

void sort_piece(Call& call, const Task& task) {
  if (call.info().capabilities().runs_host_code)
    return call.variant() == "plain" ? run_plain(call, task) : run_radix(call, task);
  call.variant() == "cpu" && suits_one_core(call, task) ? launch_in_cache(call, task) : launch(call, task);
}

// Its operands are the sorted keys, the keys, and perhaps the indices.
Job job_for(const Task& task, bool divides) {
  constexpr std::size_t kShortestRun = 1024;
  const std::size_t unit = divides ? kShortestRun : std::max<std::size_t>(task.count(), 1);
  const std::size_t spare_bytes =
      size_of(task.keys.dtype()) + (task.sorted.indices ? sizeof(std::int64_t) : 0);
  Job job{.type = task.keys.dtype(),
          .traits = traits_of(task),
          .operations = 64 * static_cast<double>(task.keys.size_bytes()),
          .units = ceil_div(task.count(), unit),
          .operands = {out(task.sorted.keys, unit), in(task.keys, unit)},
          // A spare copy, and the digits' counts.
          .scratch_bytes = 16 * core::kKiB,
          .scratch_bytes_per_unit = unit * spare_bytes + unit / 2,
          .ragged = true};
  if (task.sorted.indices) job.operands.push_back(out(*task.sorted.indices, unit));
  return job;
}

// Each piece of a divided job becomes a sorted run.
void run(const Team& team, const Task& task, const CallOptions& options) {
  // Merging costs more than a team gains, so a member that can hold all the keys sorts them alone.
  const bool goes_to_one =
      team.members().size() > 1 && std::ranges::any_of(team.members(), [&](const Device& device) {
        return fits(device, job_for(task, false));
      });
  const Job job = job_for(task, !goes_to_one);
  std::mutex mutex;
  std::set<std::size_t> run_begins;
  routine().run(team, job, options, [&](Call& call, const Piece& piece) {
    sort_piece(call, {{piece[0], task.sorted.indices ? std::optional(piece[2]) : std::nullopt},
                      piece[1],
                      task.descending});
    if (piece.size() == job.units) return;
    const std::scoped_lock lock(mutex);
    run_begins.insert(piece.begin * job.operands[0].per_unit);  // if it fails, another piece will begin here
  });
  if (run_begins.empty()) return;

  std::vector<std::size_t> bounds(run_begins.begin(), run_begins.end());
  bounds.push_back(task.count());
  const double seconds = core::seconds_of([&] { merge_sorted_runs(task, bounds, options.stop); });
  if (options.report == nullptr) return;
  options.report->kernel_seconds += seconds;
  options.report->total_seconds += seconds;
  options.report->notes.push_back(fmt::format("{} sorted runs were merged on the host", run_begins.size()));
}

}  // namespace

Defines defines_of(const Task& task) {
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  return {{"IS_SIGNED", flag(!name_of(task.keys.dtype()).starts_with('u'))},
          {"DESCENDING", flag(task.descending)},
          {"INDEXED", flag(task.sorted.indices.has_value())}};
}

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
  constexpr std::size_t kLeastKeys = 4096;
  return std::clamp<std::size_t>(task.count() / kLeastKeys, 1, std::max(call.info().compute_units, 1U));
}

// Threads wait at two barriers in each pass. The more cores there are, the fewer keys make up for that.
bool suits_one_core(const Call& call, const Task& task) {
  return task.count() <= std::clamp(131072 / std::max(call.info().compute_units, 1U), 16384U, 65536U);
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
  if (options.indices) {
    if (overlap(*options.indices, keys) || overlap(*options.indices, sorted))
      throw InputError("the indices of sort cannot share memory with its keys");
    task.sorted.indices = *options.indices;
  }
  for (const Shape* shape : {&sorted.shape(), options.indices ? &options.indices->shape() : &keys.shape()}) {
    if (*shape == keys.shape()) continue;
    throw InputError(fmt::format("sort needs arrays of one shape, not {} and {}",
                                 core::describe(keys.shape()), core::describe(*shape)));
  }
  workloads::sort::run(team, task, options.call);
}

}  // namespace polykern
