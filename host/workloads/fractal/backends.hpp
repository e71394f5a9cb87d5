#pragma once

#include "host/workloads/builtin.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::workloads::fractal {

inline const Routine& routine() { return builtin_routine("fractal"); }
/// A formula and a deep zoom have variants of their own.
const Routine& routine_for(const Scene& scene);
std::vector<std::string> traits_for(const Scene& scene);

/// As `Ends`, wherever they are resident.
struct EndArrays {
  AnyArray counts;
  std::optional<AnyArray> lasts{};
};

/// Fills `counts`, which has just those rows, on a device or a team.
void count_rows(const Team& team, const Scene& scene, Rows rows, const AnyArray& counts,
                const CallOptions& options);
/// Its job, whose first operand is `result`. Each of `rows` is `samples` rows of the scene.
Job counting_job(const Scene& scene, Rows rows, const AnyArray& result, std::size_t samples = 1);
/// One piece of it, by the call's variant.
void count_piece(Call& call, const Scene& scene, Rows rows, const EndArrays& ends);

/// One piece, by a kernel.
void launch(Call& call, const Scene& scene, Rows rows, const EndArrays& ends);
/// One piece, by host code on `openmp` or `serial`.
void run_on_host(Call& call, const Scene& scene, Rows rows, const EndArrays& ends);

/// A kernel of kernels_cl/fractal/FILE.cl, built for the scene's formula.
Kernel kernel_for(Call& call, const Scene& scene, const std::string& file, const std::string& name,
                  Defines defines = {});
/// What kernels_cl/fractal/view.h lists.
std::vector<Argument> view_arguments(const Scene& scene, Rows rows, std::size_t offset);

}  // namespace polykern::workloads::fractal
