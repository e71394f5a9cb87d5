#pragma once

#include <polykern/workload.hpp>

namespace polykern::workloads::fractal {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);

/// For `bench`: an escape-time fractal's counts, or its picture. Its size, iterations and precision follow
/// `parameters`.
Case escape_case(const Settings& recipe, bool is_picture, Fields parameters);

}  // namespace polykern::workloads::fractal
