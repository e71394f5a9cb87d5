// PoCL 5 builds as OpenCL C 3.0, where a bare pointer is generic, and it crashes on inline assembly.
#include <doctest/doctest.h>

#include "runtime/core/program.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

TEST_CASE("a CPU's kernels compile with generic pointers, and have no inline assembly") {
  if (os::find_program("clang-15").empty()) {
    MESSAGE("skipped: install clang-15");
    return;
  }
  const DeviceInfo cpu{.id = "opencl:0",
                       .name = "a make-believe CPU",
                       .backend = Backend::opencl,
                       .type = DeviceType::cpu,
                       .local_memory_bytes = 1024 * 1024,
                       .max_group_size = 4096};
  const std::set<std::string> built = build_every_kernel(cpu, false, [](const core::BuildRequest& request) {
    const TemporaryFolder folder;
    folder.write("kernel.cl", core::define_lines(request) + request.text);
    const Outcome outcome =
        run_program({"clang-15", "-cl-std=CL3.0", "-O0", "-w", "-S", "-emit-llvm", "kernel.cl", "-o", "-"},
                    folder.path());
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
    CHECK_FALSE(core::contains(outcome.output, " asm "));
  });
  CHECK(built.contains("kernels_cl/matmul/cpu.cl"));
  CHECK(built.contains("kernels_cl/sort/cpu.cl"));
}

}  // namespace polykern::test
