#include "runtime/cuda/nvrtc.hpp"

#include <doctest/doctest.h>

#include <polykern/error.hpp>

#include "host/workloads/builtin.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {

TEST_CASE("every CUDA kernel compiles with NVRTC, native or translated") {
  if (!cuda::nvrtc_error().empty()) return skip(cuda::nvrtc_error());
  const DeviceInfo h100{.id = "cuda:0",
                        .name = "a make-believe H100",
                        .backend = Backend::cuda,
                        .type = DeviceType::gpu,
                        .vendor = "NVIDIA",
                        .architecture = "sm_90",
                        .warp_width = 32,
                        .local_memory_bytes = 227 * 1024,
                        .max_group_size = 1024,
                        .f64 = true};
  const std::set<std::string> built =
      build_every_kernel(h100, Coverage::every_variant,
                         [](const core::BuildRequest& request) { cuda::compile_image(request, {"sm_90"}); });
  for (const core::EmbeddedFile& file : workload_files()) {
    if (file.path.ends_with(".cu"))
      CHECK_MESSAGE(built.contains(std::string(file.path)), std::string(file.path), " was never built");
  }
}

TEST_CASE("an image knows what its kernels need, and keeps that when it is stored") {
  if (!cuda::nvrtc_error().empty()) return skip(cuda::nvrtc_error());
  const core::BuildRequest request{
      .name = "k.cu",
      .text = R"(
      __global__ void light(float* p) { *p = 1; }
      __global__ void __launch_bounds__(1024, 2) heavy(float* p) {
        int idle;
        __shared__ float tile[64];
        float held[64];
        tile[threadIdx.x] = p[0];
        for (int i = 0; i < 64; ++i) held[i] = p[i * threadIdx.x];
        __syncthreads();
        for (int i = 0; i < 64; ++i) p[i] = held[i] * held[63 - i] + tile[i];
      })",
      .options = {.language = Language::cuda, .instantiations = {"light", "heavy"}}};
  cuda::Image image = cuda::compile_image(request, {"sm_90"});
  const core::Resources heavy = image.functions.at("heavy").resources;
  CHECK(heavy.registers == 32);
  CHECK(heavy.shared_bytes == 256);
  CHECK(heavy.spilled_bytes > 0);
  CHECK(heavy.stack_bytes > 0);
  CHECK(image.functions.at("light").resources.registers > 0);
  CHECK(image.functions.at("light").resources.spilled_bytes == 0);
  CHECK(image.warnings.find("\"idle\"") != std::string::npos);
  CHECK(image.warnings.find("ptxas") == std::string::npos);

  image.functions["piped"].refusal = "k.cl:3:\tpipes\nare not supported";
  const std::string bytes = image.serialized();
  const cuda::Image loaded = cuda::Image::deserialized(bytes);
  CHECK(loaded.code == image.code);
  CHECK(loaded.functions.at("heavy").resources == heavy);
  CHECK(loaded.functions.at("piped").refusal == image.functions.at("piped").refusal);
  CHECK_THROWS_AS(cuda::Image::deserialized(bytes.substr(0, 40)), BuildError);
}

}  // namespace polykern::test
