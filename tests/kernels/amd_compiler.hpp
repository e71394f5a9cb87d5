// AMD's compiler, which is clang with ROCm's device libraries.
#pragma once

#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"
#include "tests/kernels/clang.hpp"

namespace polykern::test {

/// POLYKERN_TEST_ROCM_LIBRARIES, or else Debian's, which end at gfx1036.
inline std::string rocm_libraries() {
  const std::string chosen = os::environment("POLYKERN_TEST_ROCM_LIBRARIES");
  return chosen.empty() ? "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode" : chosen;
}

/// Compiles a program, and returns the metadata's lines that tell of spilled registers, vector or scalar.
inline std::string spills_on_amd(const core::BuildRequest& request, const DeviceInfo& gpu) {
  const std::string assembly = compile_with_clang(
      request,
      {"-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + gpu.architecture,
       gpu.warp_width == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64",
       "--rocm-device-lib-path=" + rocm_libraries(), "-cl-fp32-correctly-rounded-divide-sqrt", "-O3"});
  CHECK(core::contains(assembly, ".wavefront_size: " + std::to_string(gpu.warp_width)));
  std::string spills;
  std::string kernel;
  bool counted = false;
  for (const std::string& line : core::split(assembly, '\n')) {
    if (line.starts_with(".name:")) kernel = line;
    if (line.starts_with(".group_segment_fixed_size:"))
      CHECK(std::stoull(core::words(line).back()) <= gpu.local_memory_bytes);
    if (!core::contains(line, "gpr_spill_count:")) continue;
    counted = true;
    if (!line.ends_with(" 0")) spills += kernel + ' ' + line + '\n';
  }
  CHECK_MESSAGE(counted, "the assembly has no count of spills");
  return spills;
}

}  // namespace polykern::test
