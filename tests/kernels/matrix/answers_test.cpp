// What AMD's and Intel's GPUs are given, run on a CPU's driver. No portable kernel reads the width of a wave,
// so one that Oclgrind finds no race in is right at every width.
#include "runtime/os/process.hpp"
#include "tests/kernels/disguise.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/support/devices.hpp"

namespace polykern::test {
namespace {

void check_answers(const DeviceInfo& gpu) {
  // A worker would see the device as it is.
  const os::ScopedVariables no_trials(os::Variables{{"POLYKERN_TRIAL_SECONDS", "0"}});
  for (const Device& real : kernel_devices()) {
    INFO(real.info().name);
    if (real.info().backend == Backend::opencl) check_every_workload(disguised(real, gpu));
  }
}

TEST_CASE("answers of AMD in waves of 64") { check_answers(amd_gpu("gfx90a", 64)); }
TEST_CASE("answers of AMD in waves of 32") { check_answers(amd_gpu("gfx1100", 32)); }
TEST_CASE("answers of Intel with f64") { check_answers(intel_gpu("gen9")); }
TEST_CASE("answers of Intel without f64") { check_answers(intel_gpu("xe-hpg")); }

}  // namespace
}  // namespace polykern::test
