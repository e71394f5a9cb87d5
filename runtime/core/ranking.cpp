#include "runtime/core/ranking.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/core/emulators.hpp"
#include "runtime/core/text.hpp"

namespace polykern::core {
namespace {

// Simulators and software renderers exist for debugging.
bool is_emulated(const DeviceInfo& info) {
  return info.type == DeviceType::other || is_llvmpipe(info) || contains(info.name, "Oclgrind");
}

int tier(const DeviceInfo& info) {
  if (info.backend == Backend::serial) return 0;
  if (is_emulated(info)) return 1;
  if (info.backend == Backend::openmp) return 2;
  if (info.type == DeviceType::cpu) return 3;
  return info.type == DeviceType::gpu && !info.unified_memory ? 5 : 4;
}

}  // namespace

double nominal_rate(const DeviceInfo& info) {
  const double cycles = 1e6 * std::max(info.clock_mhz, 1000U) * std::max(info.compute_units, 1U);
  if (info.backend == Backend::serial || is_emulated(info)) return cycles;
  if (info.type == DeviceType::cpu) return cycles * std::max(info.vector_bytes / 2, 2U);
  // Intel counts each execution unit; the others count whole multiprocessors.
  return cycles * (contains(info.vendor, "Intel") ? 8 : 128);
}

bool preferred(const DeviceInfo& first, const DeviceInfo& second) {
  // On one card OpenCL wins the tie, since it needs no toolkit.
  const auto key = [](const DeviceInfo& info) {
    return std::tuple(tier(info), nominal_rate(info), info.backend == Backend::opencl);
  };
  return key(first) > key(second);
}

}  // namespace polykern::core
