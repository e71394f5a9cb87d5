#include "host/workloads/drawing/launching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

namespace polykern::workloads::drawing {

std::size_t positive(const Call& call, const std::string& name) {
  constexpr std::size_t kLargest = 4096;  // keeps a kernel's column numbers within 32 bits
  const std::size_t value = call.parameter(name);
  if (value >= 1 && value <= kLargest) return value;
  throw UnsupportedError(fmt::format("the parameter {} must be from 1 to {}, not {}", name, kLargest, value));
}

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

void launch_in_rows(Call& call, Rows rows, std::size_t group_rows, const std::function<void(Rows)>& launch) {
  const std::size_t most_rows = 65535 * group_rows;  // CUDA's limit on groups, and some OpenCL drivers'
  call.in_steps(rows.count, group_rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += most_rows)
      launch({static_cast<std::uint32_t>(rows.top + first),
              static_cast<std::uint32_t>(std::min(most_rows, end - first))});
  });
}

Range range_for(const Call& call, const Kernel& kernel, std::size_t items) {
  const std::size_t group = call.group_size(kernel, 256);
  return {.global = round_up(items, group), .local = group};
}

}  // namespace polykern::workloads::drawing
