// PoCL 5 builds as OpenCL C 3.0, where a bare pointer is generic, and it crashes on inline assembly.
#include <doctest/doctest.h>

#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/kernels/clang.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {

TEST_CASE("a CPU's kernels compile with generic pointers, and have no inline assembly") {
  if (os::find_program(kClang).empty()) return skip("clang-19 is not installed");
  const DeviceInfo cpu{.id = "opencl:0",
                       .name = "a make-believe CPU",
                       .backend = Backend::opencl,
                       .type = DeviceType::cpu,
                       .local_memory_bytes = 1024 * 1024,
                       .max_group_size = 4096,
                       .f64 = true};
  const std::set<std::string> built =
      build_every_kernel(cpu, Coverage::defaults, [](const core::BuildRequest& request) {
        CHECK_FALSE(
            core::contains(compile_with_clang(request, {"-cl-std=CL3.0", "-O0", "-emit-llvm"}), " asm "));
      });
  CHECK(built.contains("kernels_cl/matmul/cpu.cl"));
  CHECK(built.contains("kernels_cl/sort/cpu.cl"));
}

}  // namespace polykern::test
