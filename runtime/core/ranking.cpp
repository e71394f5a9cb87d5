#include "runtime/core/ranking.hpp"

#include <algorithm>

#include "runtime/core/emulators.hpp"
#include "runtime/core/text.hpp"

namespace polykern::core {

double nominal_rate(const DeviceInfo& info) {
  const double cycles = 1e6 * std::max(info.clock_mhz, 1000U) * std::max(info.compute_units, 1U);
  if (info.capabilities().is_reference || is_emulated(info)) return cycles;
  if (info.type == DeviceType::cpu) return cycles * std::max(info.vector_bytes / 2, 2U);
  // Intel counts each execution unit; the others count whole multiprocessors.
  return cycles * (contains(info.vendor, "Intel") ? 8 : 128);
}

}  // namespace polykern::core
