#include <fmt/core.h>

#include <algorithm>

#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "runtime/core/emulators.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::fractal {
namespace {

using drawing::positive;

// The pixels that one work-item does, across and down.
Extents item_pixels(const Call& call, const Scene& scene) {
  if (call.variant() != "plain") positive(call, "BATCH");
  if (call.variant() != "cpu") return {positive(call, "PIXELS"), 1};
  return {cpu_vector_bytes(call.info()) / size_of(scene.precision), positive(call, "CHAINS")};
}

void check_device(Call& call, const Scene& scene, std::size_t pixels_in_turn) {
  if (core::is_llvmpipe(call.info()) && call.variant() == "cpu")
    throw UnsupportedError(fmt::format("{} takes many minutes to compile the variant cpu", call.info().name));
  constexpr std::size_t kMostIterations = 60000;
  if (core::is_llvmpipe(call.info()) && (scene.iterations + 2ULL) * pixels_in_turn > kMostIterations) {
    throw UnsupportedError(
        fmt::format("{} cuts long loops short: iterations times PIXELS may be at most {}; use another device",
                    call.info().id, kMostIterations - 2));
  }
  if (scene.precision == DType::f32 && !call.info().f32_denormals) {
    call.note(fmt::format(
        "{} has no denormals, so a count may differ from other devices' where an orbit underflows",
        call.info().id));
  }
}

}  // namespace

Kernel kernel_for(Call& call, const Scene& scene, const std::string& file, const std::string& name,
                  Defines defines) {
  defines.emplace_back("FRACTAL", std::to_string(scene.kernel_number()));
  if (!scene.formula) return call.kernel("fractal/" + file, name, defines);
  const std::string& source = scene.formula->source;
  return call.kernel("fractal/" + file, name, defines, {source, [&] { return source; }});
}

std::vector<Argument> view_arguments(const Scene& scene, Rows rows, std::size_t offset) {
  std::vector<Argument> arguments{std::uint64_t{offset}, scene.width, rows.top, rows.count, scene.iterations};
  core::visit_type<float, double>(scene.precision, "a fractal", [&]<class T>(T) {
    const Plane<T> plane(scene);
    arguments.insert(arguments.end(),
                     {plane.middle_column, plane.middle_row, plane.spacing, plane.centre.real(),
                      plane.centre.imag(), plane.c.real(), plane.c.imag()});
  });
  return arguments;
}

void launch(Call& call, const Scene& scene, Rows rows, const EndArrays& ends) {
  const Extents item = item_pixels(call, scene);
  const Extents wanted{positive(call, "GROUP_X"), positive(call, "GROUP_Y")};
  if (call.variant() == "gpu") call.require_group(wanted[0]);
  check_device(call, scene, call.variant() == "cpu" ? 1 : item[0]);
  const Kernel kernel = kernel_for(call, scene, call.variant(), "fractal",
                                   {{"KEEPS_LAST", ends.lasts ? "1" : "0"},
                                    {"VECTOR_BYTES", std::to_string(cpu_vector_bytes(call.info()))}});
  const Extents group = drawing::fitted_group(call, kernel, wanted);

  drawing::launch_in_rows(call, rows, group[1] * item[1], [&](Rows part) {
    const Range range{.global = {round_up(ceil_div(scene.width, item[0]), group[0]),
                                 round_up(ceil_div(part.count, item[1]), group[1])},
                      .local = group};
    std::vector<Argument> arguments =
        view_arguments(scene, part, std::size_t{part.top - rows.top} * scene.width);
    arguments.insert(arguments.begin(), {out(ends.counts), ends.lasts ? out(*ends.lasts) : null_pointer()});
    call.launch_list(kernel, range, arguments);
  });
}

}  // namespace polykern::workloads::fractal
