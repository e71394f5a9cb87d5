#include "runtime/core/worker.hpp"

#include <polykern/process.hpp>

#include "host/services/tasks.hpp"
#include "runtime/core/probe.hpp"
#include "runtime/cuda/discovery.hpp"
#include "runtime/opencl/discovery.hpp"

namespace polykern {

void serve_worker(const std::filesystem::path& folder) {
  core::serve(folder, [](const core::Task& task) -> core::Json {
    if (task.name == "opencl") return core::probe_task(task, opencl::discover());
    if (task.name == "cuda") return core::probe_task(task, cuda::discover());
    if (task.name == "doctor") return services::doctor_task(task);
    if (task.name == "kernel") return services::kernel_task(task);
    if (task.name == "tune") return services::tune_task(task);
    throw InputError("the worker has no task " + task.name);
  });
}

}  // namespace polykern
