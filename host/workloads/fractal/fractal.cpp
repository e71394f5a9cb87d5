#include <fmt/core.h>

#include <array>

#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/zoom/zoom.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

// In the order of Fractal.
constexpr std::array<double, 6> kOperationsPerStep{8, 8, 8, 64, 32, 36};
// A multiple of every usual tile's height.
constexpr std::size_t kPieceGrainRows = 16;

}  // namespace

namespace workloads::fractal {

const Routine& routine_for(const Scene& scene) {
  return scene.reference ? builtin_routine("zoom") : scene.formula ? builtin_routine("formula") : routine();
}

std::vector<std::string> traits_for(const Scene& scene) {
  if (scene.reference || scene.formula) return {};
  return {std::string(name_of(scene.fractal))};
}

Job counting_job(const Scene& scene, Rows rows, const AnyArray& result, std::size_t samples) {
  // As if no orbit escaped: a launch sized by a lower estimate could trigger a watchdog.
  const double steps = static_cast<double>(rows.count * samples) * scene.width * (scene.iterations + 1.0);
  const double each = scene.formula ? scene.formula->operations
                                    : kOperationsPerStep.at(static_cast<std::size_t>(scene.fractal));
  std::vector<Operand> operands{out(result, result.size() / rows.count)};
  if (scene.reference)
    operands.insert(operands.end(),
                    {in(scene.reference->prepare().orbit), in(scene.reference->prepare().skips)});
  return {.type = scene.precision,
          .traits = traits_for(scene),
          .operations = steps * each,
          .units = rows.count,
          .grain = ceil_div(kPieceGrainRows, samples),
          .operands = operands};
}

void count_piece(Call& call, const Scene& scene, Rows rows, const EndArrays& ends) {
  if (!scene.precision_note.empty()) call.note(scene.precision_note);
  // On the host, "cpu" is a kernel too, and so is a formula's "plain".
  const bool is_kernel = call.variant() == "cpu" || (scene.formula && call.variant() == "plain");
  const bool is_host_code = call.info().capabilities().runs_host_code && !is_kernel;
  (is_host_code ? run_on_host : scene.reference ? zoom::launch : launch)(call, scene, rows, ends);
}

void count_rows(const Team& team, const Scene& scene, Rows rows, const AnyArray& counts,
                const CallOptions& options) {
  if (scene.reference) scene.reference->prepare(options.stop);
  const Job job = counting_job(scene, rows, counts);
  routine_for(scene).run(team, job, options, [&](Call& call, const Piece& piece) {
    const Rows part{static_cast<std::uint32_t>(rows.top + piece.begin),
                    static_cast<std::uint32_t>(piece.size())};
    count_piece(call, scene, part, {piece[0]});
  });
}

}  // namespace workloads::fractal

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
