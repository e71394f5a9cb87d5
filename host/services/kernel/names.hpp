#pragma once

#include <polykern/kernel_job.hpp>

#include "runtime/source/signature.hpp"

namespace polykern::services {

bool has_name(const source::Defines& names, const std::string& name);

/// Throws InputError unless each `let` has a name of its own, which no -D has.
void check_lets(const KernelJob& job);

/// What a job's sizes may name: its macros, its `let`, and the integer parameters of its kernel, which stand
/// for their arguments unless the name is taken. A `let` hides a macro. Each may use the others, in any
/// order.
source::Defines names_for(const KernelJob& job, const source::KernelSignature& kernel);

}  // namespace polykern::services
