#pragma once

#include "runtime/core/worker.hpp"

// What the services run in a worker process.

namespace polykern::services {

core::Json build_task(const core::Task& task);
core::Json doctor_task(const core::Task& task);
core::Json kernel_task(const core::Task& task);
core::Json trial_task(const core::Task& task);
core::Json tune_task(const core::Task& task);

}  // namespace polykern::services
