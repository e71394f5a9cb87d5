#pragma once

#include "host/workloads/builtin.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::workloads::fractal {

inline const Routine& routine() { return builtin_routine("fractal"); }

/// Fills `counts`, which has just those rows, on a device or a team.
void count_rows(const Team& team, const Scene& scene, Rows rows, const AnyArray& counts,
                const CallOptions& options);

/// One piece, on an OpenCL or CUDA device.
void launch(Call& call, const Scene& scene, Rows rows, const AnyArray& counts);
/// One piece, on `openmp` or `serial`.
void run_on_host(Call& call, const Scene& scene, Rows rows, const AnyArray& counts);

}  // namespace polykern::workloads::fractal
