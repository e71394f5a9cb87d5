#include <fmt/core.h>

#include <array>

#include "host/workloads/fractal/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

// In the order of Fractal.
constexpr std::array<double, 6> kOperationsPerStep{8, 8, 8, 64, 32, 36};
// A multiple of every usual tile's height.
constexpr std::size_t kPieceGrainRows = 16;

}  // namespace

void workloads::fractal::count_rows(const Team& team, const Scene& scene, Rows rows, const AnyArray& counts,
                                    const CallOptions& options) {
  // As if no orbit escaped: a launch sized by a lower estimate could trigger a watchdog.
  const double steps = static_cast<double>(counts.size()) * (scene.iterations + 1.0);
  const Job job{.type = scene.precision,
                .traits = {std::string(name_of(scene.fractal))},
                .operations = steps * kOperationsPerStep.at(static_cast<std::size_t>(scene.fractal)),
                .units = rows.count,
                .grain = kPieceGrainRows,
                .operands = {out(counts, scene.width)}};
  routine().run(team, job, options, [&](Call& call, const Piece& piece) {
    if (!scene.precision_note.empty()) call.note(scene.precision_note);
    const Rows part{static_cast<std::uint32_t>(rows.top + piece.begin),
                    static_cast<std::uint32_t>(piece.size())};
    (call.info().runs_kernels() ? launch : run_on_host)(call, scene, part, piece[0]);
  });
}

void fractal_into(const Team& team, const Array<std::uint32_t>& counts, const FractalView& view,
                  const CallOptions& options) {
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(view);
  if (const Shape shape{view.height, view.width}; counts.shape() != shape) {
    throw InputError(fmt::format("this view's counts need the shape {}, not {}", core::describe(shape),
                                 core::describe(counts.shape())));
  }
  workloads::fractal::count_rows(team, scene, {0, scene.height}, counts, options);
}

Array<std::uint32_t> fractal(const Team& team, const FractalView& view, const CallOptions& options) {
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(view);
  Array<std::uint32_t> counts({view.height, view.width});
  workloads::fractal::count_rows(team, scene, {0, scene.height}, counts, options);
  return counts;
}

}  // namespace polykern
