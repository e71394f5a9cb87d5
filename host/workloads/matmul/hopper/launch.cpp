#include "host/workloads/matmul/launch.hpp"

#include <fmt/core.h>

#include "host/routine/memo.hpp"
#include "host/workloads/matmul/hopper/plan.hpp"

namespace polykern::workloads::matmul {
namespace hopper {
namespace {

constexpr std::size_t kItems = 128 + 32 * CONSUMER_WARPS;
// The first with the compiler of CUDA 12.6. Earlier ones write a tensor map's strides in another unit.
constexpr long kLeastDriver = 560;
static_assert(std::has_unique_object_representations_v<Schedule>, "a kernel's argument must have no padding");

Arithmetic arithmetic_of(const Call& call, const Task& task) {
  if (task.a.dtype() == DType::f64) return Arithmetic::f64;
  if (task.a.dtype() == DType::f16) return Arithmetic::f16;
  if (call.variant() == "dmma") return Arithmetic::f32;
  return task.math == Math::tf32x3 ? Arithmetic::tf32x3 : Arithmetic::tf32;
}

Wishes wishes_of(const Call& call) {
  return {.tile_m = call.parameter("TILE_M"),
          .tile_n = call.parameter("TILE_N"),
          .splits = call.parameter("SPLITS"),
          .helpers = call.parameter("HELPERS"),
          .loads = call.parameter("LOADS")};
}

// A plan, and how to build its kernel. Or else the reason why there is none.
struct Prepared {
  Plan plan{};
  const char* file = nullptr;
  Defines defines{};
  std::string refusal{};
};

Prepared prepare(Call& call, const Task& task, const Problem& problem) {
  if (call.info().backend == Backend::opencl &&
      std::strtol(call.info().driver_version.c_str(), nullptr, 10) < kLeastDriver)
    throw UnsupportedError(
        fmt::format("the variant {} needs NVIDIA's driver {}", call.variant(), kLeastDriver));
  const Plan plan = fastest_plan(problem);
  const Build& build = plan.build;
  Defines defines = type_defines(task, task.c.dtype());
  defines.insert(defines.end(), {{"WARP_ROWS", std::to_string(build.warp_rows)},
                                 {"WARP_COLUMNS", std::to_string(build.warp_columns)},
                                 {"C_TRANSPOSED", flag(build.swaps_operands)},
                                 {"SPLIT_TF32", flag(problem.arithmetic == Arithmetic::tf32x3)}});
  // These reach the kernel through its schedule, and must not make programs differ.
  for (const char* name : {"TILE_M", "TILE_N", "SPLITS", "HELPERS", "LOADS"}) defines.emplace_back(name, "0");
  const char* file = !problem.uses_wgmma()                   ? "hopper/dmma"
                     : problem.arithmetic == Arithmetic::f16 ? "hopper/wgmma_f16"
                                                             : "hopper/wgmma_tf32";
  return {plan, file, std::move(defines)};
}

// Weighing every plan takes longer than a small product, so the choice is remembered.
std::shared_ptr<const Prepared> prepared_for(Call& call, const Task& task) {
  const Problem problem{.sizes = task,
                        .arithmetic = arithmetic_of(call, task),
                        .output_bytes = size_of(task.c.dtype()),
                        .multiprocessors = call.info().compute_units,
                        .most_scratch_bytes = most_partial_bytes(call),
                        .wishes = wishes_of(call)};
  const Wishes& wishes = problem.wishes;
  routines::MemoKey key;
  key << call.info().id << call.info().name << static_cast<unsigned>(problem.arithmetic)
      << problem.output_bytes << problem.most_scratch_bytes << task.batch << task.m << task.n << task.k
      << wishes.tile_m << wishes.tile_n << wishes.splits << wishes.helpers << wishes.loads;
  for (const bool value : {task.a_is_batch, task.b_is_batch, task.a_along_k, task.b_along_k})
    key << flag(value);
  static auto& known = *new routines::Memo<std::shared_ptr<const Prepared>>;  // for calls during exit too
  return known.get(key, [&] {
    try {
      return std::make_shared<const Prepared>(prepare(call, task, problem));
    } catch (const UnsupportedError& error) {
      return std::make_shared<const Prepared>(Prepared{.refusal = error.what()});
    }
  });
}

void launch_plan(Call& call, const Task& task, const Kernel& kernel, const Plan& plan) {
  const AnyArray partials = plan.partials() == 0 ? AnyArray() : scratch(task.sum_type(), {plan.partials()});
  const bool swaps = plan.build.swaps_operands;
  const Range range{.global = plan.groups() * kItems,
                    .local = kItems,
                    .shared_bytes = call.info().capabilities().builds_cuda ? std::size_t{LOCAL_BYTES} : 0};
  // Steps are whole waves, so the shared tiles all fall in the last.
  const auto launch_tiles = [&](std::size_t begin, std::size_t end) {
    Schedule schedule = plan.schedule;
    schedule.first_tile = static_cast<uint>(begin);
    if (end != plan.tiles()) {
      schedule.first_shared_tile = static_cast<uint>(end);
      schedule.shared_tiles = 0;
    }
    call.launch(kernel, range, Argument(task.c, task.beta == 0 ? Access::out : Access::inout),
                in(swaps ? task.b : task.a), in(swaps ? task.a : task.b), out(partials), schedule,
                scalar(task, task.alpha), scalar(task, task.beta));
  };
  call.in_steps(plan.tiles(), plan.schedule.groups, std::cref(launch_tiles), share_of(call, task));
}

}  // namespace
}  // namespace hopper

void launch_on_hopper(Call& call, const Task& task) {
  const auto prepared = hopper::prepared_for(call, task);
  if (!prepared->refusal.empty()) throw UnsupportedError(prepared->refusal);
  hopper::launch_plan(call, task, call.kernel(prepared->file, "matmul", prepared->defines), prepared->plan);
}

}  // namespace polykern::workloads::matmul
