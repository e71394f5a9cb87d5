#pragma once

#include <polykern/kernel_job.hpp>

#include "runtime/source/signature.hpp"

namespace polykern::services {

/// What a job's sizes may name: its macros, its `let`, and the integer parameters of its kernel, which stand
/// for their arguments unless the name is taken. Each may use the others, in any order.
source::Defines names_for(const KernelJob& job, const source::KernelSignature& kernel);

}  // namespace polykern::services
