#include "runtime/backends.hpp"

#include <tuple>

#include "runtime/core/emulators.hpp"
#include "runtime/core/ranking.hpp"
#include "runtime/cpu/discovery.hpp"
#include "runtime/cuda/discovery.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/opencl/registry.hpp"

namespace polykern {
namespace {

constexpr int kEmulatorTier = 1;

// OpenCL is first so that it wins the tie with CUDA on one card: it needs no toolkit.
constexpr std::array<BackendTraits, 4> kBackends{{
    {.name = "opencl",
     .capabilities = {.builds_programs = true, .has_buffers = true, .is_asynchronous = true},
     .tier = 3,
     .discover = [](const RuntimeOptions&) { return opencl::discover(); },
     .screen = opencl::screen},
    {.name = "cuda",
     .capabilities =
         {.builds_programs = true, .builds_cuda = true, .has_buffers = true, .is_asynchronous = true},
     .tier = 3,
     .discover = [](const RuntimeOptions&) { return cuda::discover(); },
     .screen = [](const core::Prober& prober) { return prober.screen_whole("cuda", cuda::driver_file()); }},
    {.name = "openmp",
     .capabilities = {.builds_programs = true, .runs_host_code = true},
     .tier = 2,
     .discover = [](const RuntimeOptions& options) { return cpu::discover_openmp(options.threads); }},
    {.name = "serial",
     .capabilities = {.builds_programs = true, .runs_host_code = true, .is_reference = true},
     .tier = 0,
     .discover = [](const RuntimeOptions&) { return cpu::discover_serial(); }},
}};

const BackendTraits& traits_of(Backend backend) { return kBackends.at(static_cast<std::size_t>(backend)); }

int tier_of(const DeviceInfo& info) {
  if (core::is_emulated(info)) return kEmulatorTier;
  const bool is_discrete_gpu = info.type == DeviceType::gpu && !info.unified_memory;
  return traits_of(info.backend).tier + (is_discrete_gpu ? 2 : info.type == DeviceType::cpu ? 0 : 1);
}

}  // namespace

std::span<const BackendTraits> backends() { return kBackends; }

std::string_view name_of(Backend backend) { return traits_of(backend).name; }

const Capabilities& DeviceInfo::capabilities() const { return traits_of(backend).capabilities; }

bool preferred(const DeviceInfo& first, const DeviceInfo& second) {
  return std::tuple(tier_of(first), core::nominal_rate(first), second.backend) >
         std::tuple(tier_of(second), core::nominal_rate(second), first.backend);
}

}  // namespace polykern
