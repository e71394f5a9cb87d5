#pragma once

#include "host/dispatch/call.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::fractals {

/// Fills `counts`, which has just those rows, on a device or a team.
void count_rows(const Team& team, const Scene& scene, Rows rows, const AnyArray& counts,
                const CallOptions& options);

/// One piece, on an OpenCL or CUDA device.
void launch(dispatch::Call& call, const Scene& scene, Rows rows, const AnyArray& counts);
/// One piece, on `openmp` or `serial`.
void run_on_host(dispatch::Call& call, const Scene& scene, Rows rows, const AnyArray& counts);

}  // namespace polykern::fractals
