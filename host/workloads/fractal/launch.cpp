#include <fmt/core.h>

#include <algorithm>

#include "host/workloads/fractal/backends.hpp"
#include "runtime/core/emulators.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::fractal {
namespace {

std::size_t positive(const Call& call, const std::string& name) {
  constexpr std::size_t kLargest = 4096;  // keeps a kernel's column numbers within 32 bits
  const std::size_t value = call.parameter(name);
  if (value >= 1 && value <= kLargest) return value;
  throw UnsupportedError(fmt::format("the parameter {} must be from 1 to {}, not {}", name, kLargest, value));
}

// The pixels that one work-item does, across and down.
Extents item_pixels(const Call& call, const Scene& scene) {
  if (call.variant() != "plain") positive(call, "BATCH");
  if (call.variant() != "cpu") return {positive(call, "PIXELS"), 1};
  return {cpu_vector_bytes(call.info()) / size_of(scene.precision), positive(call, "CHAINS")};
}

// A work-group shrinks to what the device allows, except that "gpu" is compiled for its width.
Extents fitted_group(Call& call, const Kernel& kernel, const Extents& wanted) {
  const auto& extents = call.info().max_group_extents;
  const std::size_t across = std::min({wanted[0], extents[0], kernel.info().max_group_size});
  if (call.variant() == "gpu" && across != wanted[0]) {
    throw UnsupportedError(fmt::format("the variant gpu needs work-groups {} wide, and {} allows {}",
                                       wanted[0], call.info().id, across));
  }
  const Extents group{across, std::min({wanted[1], extents[1], kernel.info().max_group_size / across})};
  if (group != wanted) {
    call.note(fmt::format("{} cannot run work-groups of {}x{}, so they are {}x{}", call.info().id, wanted[0],
                          wanted[1], group[0], group[1]));
  }
  return group;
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

void launch(Call& call, const Scene& scene, Rows rows, const AnyArray& counts) {
  const Extents item = item_pixels(call, scene);
  const Extents wanted{positive(call, "GROUP_X"), positive(call, "GROUP_Y")};
  if (call.variant() == "gpu") call.require_group(wanted[0]);
  check_device(call, scene, call.variant() == "cpu" ? 1 : item[0]);
  const Kernel kernel = call.kernel(call.variant(), "fractal",
                                    {{"FRACTAL", std::to_string(static_cast<int>(scene.fractal))},
                                     {"VECTOR_BYTES", std::to_string(cpu_vector_bytes(call.info()))}});
  const Extents group = fitted_group(call, kernel, wanted);

  const auto launch_rows = [&](std::size_t first, std::size_t count) {
    const Range range{.global = {round_up(ceil_div(scene.width, item[0]), group[0]),
                                 round_up(ceil_div(count, item[1]), group[1])},
                      .local = group};
    core::visit_type<float, double>(scene.precision, "a fractal", [&]<class T>(T) {
      const Plane<T> plane(scene);
      call.launch(kernel, range, out(counts), std::uint64_t{first * scene.width}, scene.width,
                  static_cast<std::uint32_t>(rows.top + first), static_cast<std::uint32_t>(count),
                  scene.iterations, plane.middle_column, plane.middle_row, plane.spacing, plane.centre.real(),
                  plane.centre.imag(), plane.c.real(), plane.c.imag());
    });
  };
  constexpr std::size_t kMostGroupsDown = 65535;  // CUDA's limit, and some OpenCL drivers'
  const std::size_t group_rows = group[1] * item[1];
  call.in_steps(rows.count, group_rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kMostGroupsDown * group_rows) {
      launch_rows(first, std::min(kMostGroupsDown * group_rows, end - first));
    }
  });
}

}  // namespace polykern::workloads::fractal
