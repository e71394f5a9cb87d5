#pragma once

#include <polykern/workload.hpp>

namespace polykern::workloads::drawing {

/// The subcommand `fractal`, which draws every kind.
FileOperation on_files();

}  // namespace polykern::workloads::drawing
