// NVIDIA's OpenCL compiler needs a card. What it would be given goes to clang for its local memory, and to
// NVRTC for its registers.
#include <doctest/doctest.h>

#include "host/workloads/builtin.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/architecture.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "tests/kernels/clang.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/kernels/hungry_kernel.hpp"

namespace polykern::test {
namespace {

// A cubin has a section for each kernel.
std::vector<std::string> kernels_in(const std::string& cubin) {
  constexpr std::string_view kPrefix = ".nv.info.";
  std::set<std::string> names;
  for (std::size_t place = 0; (place = cubin.find(kPrefix, place)) != std::string::npos;) {
    place += kPrefix.size();
    names.insert(cubin.substr(place, cubin.find('\0', place) - place));
  }
  return {names.begin(), names.end()};
}

// The assembler refuses more than 48 KiB of static shared memory, and the dry device's launches check the
// dynamic.
std::string spills_on_nvidia(core::BuildRequest request, const std::string& architecture) {
  // A native kernel's resources are listed only if it is asked for by name.
  if (request.options.language == Language::cuda)
    request.options.instantiations = kernels_in(cuda::compile_image(request, {architecture}).code);
  const cuda::Image image = cuda::compile_image(request, {architecture});
  CHECK(!image.functions.empty());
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
  const std::string ptx = compile_with_clang(
      request, {"-cl-std=CL1.2", "-target", "nvptx64-nvidia-nvcl", "-march=sm_80", "-O1", "-Dasm=__asm__"});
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

// A file that CUDA includes as it is goes to NVRTC untranslated here too.
core::BuildRequest as_on_cuda(core::BuildRequest request) {
  const std::string stem = request.name.substr(0, request.name.rfind('.')).substr(request.name.find('/'));
  const std::optional<std::string_view> twin =
      core::find_embedded(workload_files(), "kernels_cuda" + stem + ".cu");
  if (twin && core::contains(*twin, stem.substr(1) + ".cl\"")) {
    request.options.language = Language::cuda;
    request.name = "kernels_cuda" + stem + ".cu";
  }
  for (auto& [name, value] : request.options.defines) {
    if (name == "ON_CUDA" || (name == "NATIVE_CUDA" && request.options.language == Language::cuda))
      value = "1";
  }
  return request;
}

void check_nvidia(int number) {
  const std::string architecture = "sm_" + std::to_string(number);
  REQUIRE_FALSE(cuda::toolchain_for({architecture}).makes_ptx);
  const std::size_t shared_kib = cuda::architecture_named(architecture).local_memory_bytes / core::kKiB;
  std::set<std::string> assembled;
  const auto spills_of = [&](const core::BuildRequest& given) {
    const core::BuildRequest request = as_on_cuda(given);
    // Generated code is in the text alone.
    const std::string key = source::define_lines(request.options.defines) +
                            (request.options.language == Language::cuda ? request.name : request.text);
    return assembled.insert(key).second ? spills_on_nvidia(request, architecture) : "";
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
      extern "C" __global__ void hungry(volatile float* x) {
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
