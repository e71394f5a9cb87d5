// NVIDIA's OpenCL compiler needs a card. What it would be given goes to clang for its local memory, and to
// NVRTC for its registers.
#include <doctest/doctest.h>

#include "runtime/core/text.hpp"
#include "runtime/cuda/architecture.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "tests/kernels/clang.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/kernels/hungry_kernel.hpp"

namespace polykern::test {
namespace {

// The assembler refuses more than 48 KiB of static shared memory, and the dry device's launches check the
// dynamic.
std::string spills_on_nvidia(core::BuildRequest request, const std::string& architecture) {
  const bool is_native = request.options.language == Language::cuda;
  if (is_native) request.options.cuda_options = "-Xptxas=--warn-on-spills";
  const cuda::Image image = cuda::compile_image(request, {architecture});
  if (is_native) return core::contains(image.warnings, "spilled") ? image.warnings : "";
  std::string spills;
  for (const auto& [name, function] : image.functions) {
    CHECK_MESSAGE(function.resources.registers > 0, name, " was not assembled ", function.refusal);
    if (function.resources.spilled_bytes != 0)
      spills += name + ": " + std::to_string(function.resources.spilled_bytes) + " bytes\n";
  }
  return spills;
}

// That of the kernel with most.
std::size_t local_bytes_in_opencl(const core::BuildRequest& request) {
  const std::string ptx =
      compile_with_clang(request, {"-cl-std=CL1.2", "-target", "nvptx64-nvidia-nvcl", "-march=sm_80", "-O1"});
  std::size_t most = 0;
  std::size_t bytes = 0;
  for (const std::string& line : core::split(ptx, '\n')) {
    if (core::contains(line, ".entry ")) bytes = 0;
    if (!line.starts_with(".shared .align")) continue;
    const std::size_t bracket = line.find('[');
    bytes = round_up(bytes, std::stoull(core::words(line).at(2))) +
            (bracket == std::string::npos ? sizeof(double) : std::stoull(line.substr(bracket + 1)));
    most = std::max(most, bytes);
  }
  return most;
}

// The same for both APIs, if they get the same file and values.
std::string program_key(const core::BuildRequest& request) {
  source::Defines defines = request.options.defines;
  std::erase_if(defines, [](const auto& define) { return define.first.ends_with("_CUDA"); });
  return source::define_lines(defines) + request.text;
}

// The translator refuses mma.cl's addresses of local memory, but the file is CUDA too.
core::BuildRequest as_nvrtc_takes(core::BuildRequest request) {
  if (!request.name.ends_with("/mma.cl")) return request;
  request.options.language = Language::cuda;
  for (auto& [name, value] : request.options.defines) value = name.ends_with("_CUDA") ? "1" : value;
  return request;
}

void check_nvidia(int number) {
  const std::string architecture = "sm_" + std::to_string(number);
  REQUIRE_FALSE(cuda::toolchain_for({architecture}).makes_ptx);
  const std::size_t shared_kib = cuda::architecture_named(architecture).local_memory_bytes / core::kKiB;
  std::set<std::string> assembled;
  const auto spills_of = [&](const core::BuildRequest& request) {
    return assembled.insert(program_key(request)).second
               ? spills_on_nvidia(as_nvrtc_takes(request), architecture)
               : "";
  };
  CHECK(core::contains(spills_on_nvidia(hungry_kernel(), architecture), "hungry"));
  build_without_spills(nvidia_gpu(number, Backend::cuda, shared_kib), Coverage::every_shape, spills_of);

  const DeviceInfo opencl = nvidia_gpu(number, Backend::opencl, shared_kib);
  INFO("through OpenCL");
  build_without_spills(opencl, Coverage::every_shape, [&](const core::BuildRequest& request) {
    CHECK(local_bytes_in_opencl(request) <= opencl.local_memory_bytes);
    return spills_of(request);
  });
}

TEST_CASE("NVIDIA spills and local memory are noticed") {
  const core::BuildRequest native{.name = "hungry.cu",
                                  .text = R"(
      __global__ void hungry(volatile float* x) {
        float held[600];
        _Pragma("unroll") for (int i = 0; i < 600; ++i) held[i] = x[threadIdx.x];
        _Pragma("unroll") for (int i = 0; i < 600; ++i) x[threadIdx.x] = held[i];
      })",
                                  .options = {.language = Language::cuda}};
  CHECK(core::contains(spills_on_nvidia(native, "sm_80"), "hungry"));
  CHECK(local_bytes_in_opencl({.text = R"(
      __kernel void roomy(__global float* x) {
        volatile __local float first[10000], second[5000];
        x[0] = first[get_local_id(0)] + second[get_local_id(0)];
      })"}) == 60000);
}

TEST_CASE("NVIDIA sm_60") { check_nvidia(60); }
TEST_CASE("NVIDIA sm_61") { check_nvidia(61); }
TEST_CASE("NVIDIA sm_70") { check_nvidia(70); }
TEST_CASE("NVIDIA sm_75") { check_nvidia(75); }
TEST_CASE("NVIDIA sm_80") { check_nvidia(80); }
TEST_CASE("NVIDIA sm_86") { check_nvidia(86); }
TEST_CASE("NVIDIA sm_89") { check_nvidia(89); }
TEST_CASE("NVIDIA sm_100") { check_nvidia(100); }
TEST_CASE("NVIDIA sm_120") { check_nvidia(120); }

}  // namespace
}  // namespace polykern::test
