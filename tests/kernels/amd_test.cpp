#include <doctest/doctest.h>

#include <algorithm>

#include "host/workloads/builtin.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/kernels/clang.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr const char* kDeviceLibraries = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";

bool can_compile() {
  const bool can = !os::find_program(kClang).empty() && std::filesystem::exists(kDeviceLibraries);
  if (!can) skip("clang-15 or rocm-device-libs is not installed");
  return can;
}

std::string assembly_of(const core::BuildRequest& request, const std::string& architecture) {
  return compile_with_clang(request,
                            {"-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + architecture,
                             std::string("--rocm-device-lib-path=") + kDeviceLibraries,
                             "-cl-fp32-correctly-rounded-divide-sqrt", "-O3"});
}

// The metadata's lines that tell of spilled registers, vector or scalar.
std::string spills_in(const std::string& assembly) {
  std::string spills;
  std::string kernel;
  bool counted = false;
  for (const std::string& line : core::split(assembly, '\n')) {
    if (core::contains(line, ".symbol:")) kernel = line;
    if (!core::contains(line, "gpr_spill_count:")) continue;
    counted = true;
    if (!line.ends_with(" 0")) spills += kernel + line + '\n';
  }
  CHECK_MESSAGE(counted, "the assembly has no count of spills");
  return spills;
}

void check_every_kernel(const std::string& architecture, unsigned warp_width) {
  if (!can_compile()) return;
  const DeviceInfo gpu{.id = "opencl:0",
                       .name = "a make-believe " + architecture,
                       .backend = Backend::opencl,
                       .type = DeviceType::gpu,
                       .vendor = "Advanced Micro Devices, Inc.",
                       .architecture = architecture,
                       .warp_width = warp_width,
                       .local_memory_bytes = 64 * 1024,
                       .max_group_size = 256};
  std::set<std::string> seen;
  const auto is_new = [&](const core::BuildRequest& request) {
    return seen.insert(request.name + source::define_lines(request.options.defines)).second;
  };
  const std::set<std::string> defaults =
      build_every_kernel(gpu, false, [&](const core::BuildRequest& request) {
        if (!is_new(request)) return;
        const std::string spills = spills_in(assembly_of(request, architecture));
        CHECK_MESSAGE(spills.empty(), source::define_lines(request.options.defines), spills);
      });
  CHECK_MESSAGE(
      std::ranges::none_of(defaults, [](const std::string& path) { return path.ends_with("plain.cl"); }),
      "a default fell back to the plain variant");

  std::set<std::string> built = build_every_kernel(gpu, true, [&](const core::BuildRequest& request) {
    if (is_new(request)) assembly_of(request, architecture);
  });
  const std::string peak = "kernels_cl/peak/peak.cl";  // which is no workload
  for (const source::Defines& defines :
       {source::Defines{{"V", "uint4"}, {"RUN", "2"}},
        {{"T", "double"}, {"V", "double"}, {"CHAINS", "8"}, {"UNROLL", "32"}, {"IS_FLOAT", "1"}}}) {
    const core::BuildRequest request{peak, std::string(embedded_text(peak)), {.defines = defines}};
    CHECK(spills_in(assembly_of(request, architecture)).empty());
    built.insert(peak);
  }
  for (const core::EmbeddedFile& file : workload_files()) {
    const std::string path(file.path);
    const auto has = [&](std::string_view part) { return core::contains(path, part); };
    const bool for_other_hardware =
        has("/cpu.") || has("/cached.") || has("/warp.") || has("/chained.") || has("mma") || has("/repack.");
    if (path.ends_with(".cl") && !for_other_hardware)
      CHECK_MESSAGE(built.contains(path), path, " was never built");
  }
}

TEST_CASE("every portable kernel compiles for gfx90a, and the defaults spill nothing") {
  check_every_kernel("gfx90a", 64);
}

TEST_CASE("every portable kernel compiles for gfx1030, and the defaults spill nothing") {
  check_every_kernel("gfx1030", 32);
}

TEST_CASE("a kernel that spills is noticed") {
  if (!can_compile()) return;
  const core::BuildRequest hungry{.text = R"(
      __kernel void hungry(volatile __global float* x) {
        float held[400];
        _Pragma("unroll") for (int i = 0; i < 400; ++i) held[i] = x[get_global_id(0)];
        _Pragma("unroll") for (int i = 0; i < 400; ++i) x[get_global_id(0)] = held[i];
      })"};
  CHECK(core::contains(spills_in(assembly_of(hungry, "gfx1030")), "hungry"));
}

}  // namespace
}  // namespace polykern::test
