// Reads host/workloads/known_gpus.json. Each GPU that the tests have passed on has:
//   name              part of its name
//   compilers         part of Driver::compiler_identity, for each that they passed with: NVIDIA's OpenCL
//                     gives its driver's version, and CUDA that and NVRTC's
//   tied_to_compiler  the variants that are tried all the same with any other compiler
#include "host/services/trial/trial.hpp"
#include "host/workloads/builtin.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/json.hpp"

namespace polykern::services {
namespace {

struct KnownGpu {
  std::string name;
  std::vector<std::string> compilers;
  std::vector<std::string> tied_to_compiler;
};
POLYKERN_JSON(KnownGpu, name, compilers, tied_to_compiler)

const KnownGpu* known_gpu(const DeviceInfo& device) {
  constexpr const char* kPath = "host/workloads/known_gpus.json";
  static const auto& all =  // never destroyed, so that a call can run during exit
      *new std::vector(core::parse_json(embedded_text(kPath), kPath).at("gpus").get<std::vector<KnownGpu>>());
  const auto found =
      std::ranges::find_if(all, [&](const KnownGpu& gpu) { return core::contains(device.name, gpu.name); });
  return found == all.end() ? nullptr : &*found;
}

bool is_real_gpu(const DeviceInfo& device) {
  return device.type != DeviceType::cpu && !core::is_emulated(device);
}

}  // namespace

bool is_unknown_gpu(const DeviceInfo& device) { return is_real_gpu(device) && known_gpu(device) == nullptr; }

bool needs_trial(const Device& device, const std::string& variant) {
  if (!is_real_gpu(device.info()) || variant == "plain") return false;
  const KnownGpu* const gpu = known_gpu(device.info());
  if (gpu == nullptr) return true;
  if (std::ranges::count(gpu->tied_to_compiler, variant) == 0) return false;
  const std::string identity = core::state_of(device).driver().compiler_identity();
  return std::ranges::none_of(gpu->compilers,
                              [&](const std::string& part) { return core::contains(identity, part); });
}

}  // namespace polykern::services
