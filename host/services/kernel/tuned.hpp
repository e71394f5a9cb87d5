#pragma once

#include <polykern/kernel_job.hpp>

#include "runtime/source/preprocess.hpp"

namespace polykern::services {

/// Gives the job what `tune` stored for its source on that device, wherever it has no value itself. A notice
/// tells what was taken, or why nothing was. Returns the tuned macros as the job now has them, if any are
/// stored.
std::optional<source::Defines> take_tuned_values(const Device& device, KernelJob& job,
                                                 const std::function<void(std::string_view)>& on_notice);

/// As the report's parameters, which are whole numbers, and as text in the details.
void record_tuned_values(const source::Defines& macros, const Extents& local, Result& result);

}  // namespace polykern::services
