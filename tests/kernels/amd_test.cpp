// The quick check. matrix/amd_test.cpp has every variant on every architecture.
#include <doctest/doctest.h>

#include "runtime/os/process.hpp"
#include "tests/kernels/amd_compiler.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/kernels/hungry_kernel.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

bool can_compile() {
  const bool can = !os::find_program(kClang).empty() && std::filesystem::exists(rocm_libraries());
  if (!can) skip("clang-19 or rocm-device-libs is not installed");
  return can;
}

std::set<std::string> build_for_amd(const DeviceInfo& gpu, Coverage coverage) {
  return build_without_spills(gpu, coverage,
                              [&](const core::BuildRequest& request) { return spills_on_amd(request, gpu); });
}

TEST_CASE("every portable kernel compiles for gfx90a, and spills nothing") {
  if (can_compile())
    check_has_every_portable_kernel(build_for_amd(amd_gpu("gfx90a", 64), Coverage::every_variant));
}

TEST_CASE("the default kernels compile for gfx1030, and spill nothing") {
  if (can_compile())
    CHECK(build_for_amd(amd_gpu("gfx1030", 32), Coverage::defaults).contains("kernels_cl/matmul/gpu.cl"));
}

TEST_CASE("a kernel that spills is noticed") {
  if (can_compile()) CHECK(core::contains(spills_on_amd(hungry_kernel(), amd_gpu("gfx1030", 32)), "hungry"));
}

}  // namespace
}  // namespace polykern::test
