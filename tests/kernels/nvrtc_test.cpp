#include "runtime/cuda/nvrtc.hpp"

#include <doctest/doctest.h>

#include "host/workloads/builtin.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {

TEST_CASE("every CUDA kernel compiles with NVRTC, native or mapped") {
  if (!cuda::nvrtc_error().empty()) return skip(cuda::nvrtc_error());
  const DeviceInfo h100{.id = "cuda:0",
                        .name = "a make-believe H100",
                        .backend = Backend::cuda,
                        .type = DeviceType::gpu,
                        .vendor = "NVIDIA",
                        .architecture = "sm_90",
                        .warp_width = 32,
                        .local_memory_bytes = 227 * 1024,
                        .max_group_size = 1024};
  const std::set<std::string> built = build_every_kernel(
      h100, true, [](const core::BuildRequest& request) { cuda::compile_image(request, {"sm_90"}); });
  for (const core::EmbeddedFile& file : workload_files()) {
    if (file.path.ends_with(".cu"))
      CHECK_MESSAGE(built.contains(std::string(file.path)), std::string(file.path), " was never built");
  }
}

}  // namespace polykern::test
