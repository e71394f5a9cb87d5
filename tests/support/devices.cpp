#include "tests/support/devices.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/vectors.hpp"
#include "runtime/os/system.hpp"
#include "tests/support/required_variants.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr std::size_t kGuardBytes = 256;
constexpr std::byte kGarbage{0xff};

// As under an emulator, where an OpenCL compiler is too slow for most tests.
bool chose_host_alone() {
  return !os::environment("POLYKERN_TEST_DEVICES").empty() &&
         std::ranges::none_of(devices(), [](const Device& device) { return device.info().runs_kernels(); });
}

}  // namespace

const Runtime& guarded_runtime() {
  static const Runtime runtime({.guard_zones = true});
  return runtime;
}

std::vector<Device> devices(const Runtime& runtime) {
  const std::string chosen = os::environment("POLYKERN_TEST_DEVICES");
  return runtime.devices(chosen.empty() ? "all" : chosen);
}

std::vector<Device> kernel_devices(const Runtime& runtime) {
  std::vector<Device> found = chose_host_alone() ? runtime.devices() : devices(runtime);
  std::erase_if(found, [](const Device& device) { return !device.info().runs_kernels(); });
  REQUIRE_MESSAGE(!found.empty(), "no OpenCL device: install pocl-opencl-icd");
  return found;
}

std::vector<Device> program_devices(const Runtime& runtime) {
  std::vector<Device> found = chose_host_alone() ? std::vector<Device>() : kernel_devices(runtime);
  std::ranges::copy_if(devices(runtime), std::back_inserter(found),
                       [](const Device& device) { return device.info().backend == Backend::openmp; });
  return found;
}

bool small_only() { return !os::environment("POLYKERN_TEST_SMALL").empty(); }

std::uint64_t test_seed(std::uint64_t usual) {
  const std::string seed = os::environment("POLYKERN_TEST_SEED");
  return seed.empty() ? usual : std::stoull(seed);
}

bool skip_on_simulator() {
  if (small_only()) skip("too long for a simulator");
  return small_only();
}

void on_every_variant(const std::string& routine, const std::vector<std::string>& traits,
                      const std::function<void(const Device&, const CallOptions&)>& body) {
  bool opencl_ran = false;
  bool opencl_lacks_type = false;
  for (const Device& device : devices()) {
    const DeviceInfo& info = device.info();
    const std::vector<std::string> required = required_variants(info, routine, traits);
    const std::vector<Variant> variants = builtin_routine(routine).variants(info, traits);
    for (const std::string& name : required) {
      CHECK_MESSAGE(std::ranges::count(variants, name, &Variant::name) == 1, info.id,
                    " is not offered the variant ", name, " of ", routine);
    }
    for (const Variant& variant : variants) {
      INFO(info.id, " (", info.name, "), variant ", variant.name);
      Report report;
      try {
        body(device, {.variant = variant.name, .report = &report});
      } catch (const UnsupportedError& error) {
        CHECK_MESSAGE(std::ranges::count(required, variant.name) == 0,
                      "it must run, but: ", std::string(error.what()));
        skip(error.what());
        opencl_lacks_type = opencl_lacks_type || (info.backend == Backend::opencl && !info.f64 &&
                                                  std::ranges::count(traits, "f64") != 0);
        continue;
      }
      CHECK(report.device == info.id);
      CHECK(report.variant == variant.name);
      for (const Share& share : report.shares) CHECK(share.variant == variant.name);
      opencl_ran = opencl_ran || info.backend == Backend::opencl;
    }
  }
  if (chose_host_alone()) return skip("POLYKERN_TEST_DEVICES names only the host");
  CHECK_MESSAGE((opencl_ran || opencl_lacks_type), "no OpenCL device ran: install pocl-opencl-icd");
}

void on_every_instruction_set(const std::function<void()>& body) {
  const std::shared_ptr<void> restore(nullptr, [](void*) { hwy::SetSupportedTargetsForTest(0); });
  std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  if (targets.empty()) targets.push_back(HWY_STATIC_TARGET);  // NEON, on a CPU without AES
  if (cpu::sve_bits() != 0) targets.push_back(HWY_SVE);
  for (const auto target : targets) {
    INFO("instruction set ", std::string(hwy::TargetName(target)));
    hwy::SetSupportedTargetsForTest(target);
    REQUIRE(std::string(cpu::best_vectors().target) == hwy::TargetName(target));
    body();
  }
}

GuardedOutput::GuardedOutput(DType type, const Shape& shape)
    : memory_(core::checked_bytes(shape, size_of(type)) + 2 * kGuardBytes, kGarbage),
      array_(core::Internals::borrow_like(
          AnyArray(type, {}), shape,
          std::span(memory_).subspan(kGuardBytes, memory_.size() - 2 * kGuardBytes), true)) {}

GuardedOutput::~GuardedOutput() {
  array_ = AnyArray();
  const auto untouched = [](std::byte byte) { return byte == kGarbage; };
  CHECK_MESSAGE(std::all_of(memory_.begin(), memory_.begin() + kGuardBytes, untouched),
                "written before the output");
  CHECK_MESSAGE(std::all_of(memory_.end() - kGuardBytes, memory_.end(), untouched),
                "written past the output");
}

}  // namespace polykern::test
