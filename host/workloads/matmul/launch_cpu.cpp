#include "host/workloads/matmul/cores.hpp"
#include "host/workloads/matmul/launch.hpp"

namespace polykern::workloads::matmul {

static_assert(std::has_unique_object_representations_v<CpuBlocking>,
              "a kernel's argument must have no padding");

void launch_on_cores(Call& call, const Task& task) {
  const CorePlan plan = plan_for_cores(call, task, cpu_vector_bytes(call.info()));
  const uint splits = plan.grid.layout.splits;
  const AnyArray target = target_of(task, plan.grid);
  const double alpha = splits > 1 ? 1 : task.alpha;
  const double beta = splits > 1 ? 0 : task.beta;

  Defines defines = type_defines(task, target.dtype());
  defines.insert(defines.end(), {{"METHOD", std::to_string(plan.blocking.method)},
                                 {"COPIES_A", flag(plan.blocking.copies_a != 0)},
                                 {"PACKS_B", flag(plan.blocking.packs_b != 0)}});
  const Kernel kernel = call.kernel("cpu", "matmul", defines);
  const Step add_slabs = splits > 1 ? finish(call, task, target, splits, 0) : Step();

  const auto launch_groups = [&](std::size_t begin, std::size_t end) {
    Layout layout = plan.grid.layout;
    layout.first_group = static_cast<uint>(begin);
    call.launch(kernel, {.global = end - begin, .local = 1},
                Argument(target, beta == 0 ? Access::out : Access::inout), in(task.a), in(task.b), layout,
                scalar(task, alpha), scalar(task, beta), plan.blocking);
  };
  call.in_steps(plan.grid.groups, plan.threads, launch_groups, share_of(call, task));
  if (add_slabs) add_slabs();
}

}  // namespace polykern::workloads::matmul
