#include "runtime/core/sizes.hpp"

#include <fmt/format.h>

#include <array>
#include <polykern/error.hpp>

#include "runtime/core/spare_pages.hpp"

namespace polykern::core {

std::size_t checked_bytes(const Shape& shape, std::size_t element_bytes) {
  // Empty axes are left out of the check, so that strides cannot overflow either.
  std::size_t bytes = element_bytes;
  bool empty = false;
  for (const std::size_t extent : shape) {
    empty = empty || extent == 0;
    if (extent != 0 && bytes > PTRDIFF_MAX / extent) {
      throw InputError(fmt::format("the size of an array of shape {} overflows 63 bits", describe(shape)));
    }
    if (extent != 0) bytes *= extent;
  }
  return empty ? 0 : bytes;
}

void require_same_bytes(std::size_t to, std::size_t from) {
  if (to != from) throw InputError(fmt::format("{} bytes cannot be copied to a place for {}", from, to));
}

void require_host_memory(std::size_t bytes, std::string_view what) {
  if (bytes < 64 * kMiB) return;  // too small to be worth querying the system
  if (const std::uint64_t available = os::available_memory(); bytes > available) {
    if (free_spare_pages()) return require_host_memory(bytes, what);
    throw OutOfMemoryError(fmt::format("{} needs {} of memory, and this machine has {} available", what,
                                       describe_bytes(bytes), describe_bytes(available)));
  }
}

std::string describe(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace polykern::core

std::string polykern::describe_bytes(std::size_t bytes) {
  if (bytes < core::kKiB) return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / core::kKiB;
  std::size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) ++unit;
  return fmt::format("{:.{}g} {}", amount, amount >= 999.5 ? 4 : 3, kUnits.at(unit));
}
