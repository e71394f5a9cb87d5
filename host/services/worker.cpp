#include "runtime/core/worker.hpp"

#include <polykern/process.hpp>

#include "host/services/tasks.hpp"
#include "runtime/backends.hpp"
#include "runtime/opencl/lone_driver.hpp"
#include "runtime/opencl/registry.hpp"

namespace polykern {

void serve_worker(const std::filesystem::path& folder) {
  core::serve(folder, [](const core::Task& task) -> core::Json {
    for (const BackendTraits& backend : backends())
      if (task.name == backend.name) return core::probe_task(task, backend.discover(task.options));
    if (task.name == opencl::kLoneDriverTask)
      return core::probe_task(task, opencl::discover_alone(task.input.at(0)));
    if (task.name == "build") return services::build_task(task);
    if (task.name == "doctor") return services::doctor_task(task);
    if (task.name == "kernel") return services::kernel_task(task);
    if (task.name == "trial") return services::trial_task(task);
    if (task.name == "tune") return services::tune_task(task);
    throw InputError("the worker has no task " + task.name);
  });
}

}  // namespace polykern
