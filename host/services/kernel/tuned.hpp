#pragma once

#include <polykern/kernel_job.hpp>

namespace polykern::services {

/// The job with what `tune` stored for its source on that device, wherever it gives no value itself. A notice
/// tells what was taken, or why nothing was.
KernelJob with_tuned_values(const Device& device, const KernelJob& job,
                            const std::function<void(std::string_view)>& on_notice);

}  // namespace polykern::services
