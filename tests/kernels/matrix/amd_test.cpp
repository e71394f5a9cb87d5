#include <doctest/doctest.h>

#include "tests/kernels/amd_compiler.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/kernels/hungry_kernel.hpp"

namespace polykern::test {
namespace {

void check_amd(const std::string& architecture, unsigned wave_width) {
  const DeviceInfo gpu = amd_gpu(architecture, wave_width);
  const auto spills_of = [&](const core::BuildRequest& request) { return spills_on_amd(request, gpu); };
  CHECK(core::contains(spills_of(hungry_kernel()), "hungry"));
  check_has_every_portable_kernel(build_without_spills(gpu, Coverage::every_shape, spills_of));
}

TEST_CASE("AMD gfx90a") { check_amd("gfx90a", 64); }
TEST_CASE("AMD gfx942") { check_amd("gfx942", 64); }
TEST_CASE("AMD gfx1030") { check_amd("gfx1030", 32); }
TEST_CASE("AMD gfx1100") { check_amd("gfx1100", 32); }
TEST_CASE("AMD gfx1201") { check_amd("gfx1201", 32); }
TEST_CASE("AMD gfx1030 in waves of 64") { check_amd("gfx1030", 64); }
TEST_CASE("AMD gfx1100 in waves of 64") { check_amd("gfx1100", 64); }
TEST_CASE("AMD gfx1201 in waves of 64") { check_amd("gfx1201", 64); }

}  // namespace
}  // namespace polykern::test
