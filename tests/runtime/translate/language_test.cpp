// What OpenCL C means, on every device. tests/language/claims.h says how.
#include <climits>

#include "runtime/core/emulators.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "tests/runtime/translate/compile.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

struct Claims {
  std::string file;
  bool folds = false;
  std::string options{};
  std::string extension{};

  std::string path() const { return POLYKERN_SOURCE_DIR "/tests/language/" + file; }
};

const Claims kClaims[] = {{"attributes.cl", true},
                          {"builtins.cl", true},
                          {"c_language.cl", true},
                          {"vectors.cl", true},
                          {"memory.cl"},
                          {"order.cl"},
                          {"relaxed.cl", false, "-cl-fast-relaxed-math"},
                          {"half.cl", false, "", "cl_khr_fp16"},
                          {"later_versions.cl", false, "-cl-std=CL3.0", "cl_khr_subgroups"},
                          {"sub_groups.cl", false, "-cl-std=CL3.0", "cl_khr_subgroups"}};

/// The number of claims made, and the first line that failed.
std::pair<int, int> outcome_of(const Program& program) {
  Array<int> outcome({2});
  outcome.write()[1] = INT_MAX;
  program.kernel("claims").launch({.global = {80, 2}, .local = {40, 2}}, inout(outcome),
                                  inout(Array<int>({1024})));
  return {outcome.read()[0], outcome.read()[1]};
}

std::vector<Device> translating_devices() {
  std::vector<Device> found = program_devices();
  std::erase_if(found, [](const Device& device) { return device.info().backend == Backend::opencl; });
  if (found.empty()) skip("with no CUDA device, and without openmp");
  return found;
}

TEST_CASE("a false claim shows, on a device and in the PTX") {
  const std::string text = "#include \"claims.h\"\nCLAIMS {\nIS(1);\nSAME((int2)(1, 2), (int2)(1, 3)); }";
  for (const Device& device : program_devices())
    CHECK(outcome_of(device.build(text, {.include_folders = {POLYKERN_SOURCE_DIR "/tests/language"}})) ==
          std::pair(320, 4));
  if (has_nvrtc()) check_mentions(ptx_of(text, {.defines = {{"FOLDED", "1"}}}), {"// FAILED"});
}

TEST_CASE("every device holds the claims about the language") {
  for (const Device& device : program_devices()) {
    for (const Claims& claims : kClaims) {
      INFO(claims.file, " on ", device.info().id);
      if (!claims.extension.empty() && !device.info().has_extension(claims.extension)) {
        skip("an OpenCL driver lacks the extension " + claims.extension);
        continue;
      }
      const std::string options = claims.options + (core::is_oclgrind(device.info()) ? " -DOCLGRIND" : "");
      const auto [count, failed_line] =
          outcome_of(device.build_file(claims.path(), {.opencl_options = options}));
      CHECK(count >= 160 * 4);
      CHECK(failed_line == INT_MAX);
    }
  }
}

TEST_CASE("NVRTC compiles the claims, and finds true those that fold") {
  if (!has_nvrtc()) return;
  for (const Claims& claims : kClaims) {
    INFO(claims.file);
    check_mentions(ptx_of(contents_of(claims.path()), {.opencl_options = claims.options}), {".entry"});
    if (!claims.folds) continue;
    const core::BuildRequest request =
        request_for(contents_of(claims.path()), {.defines = {{"FOLDED", "1"}}});
    const std::string ptx = ptx_of(request);
    const std::size_t failure = ptx.find("// FAILED");
    CHECK_MESSAGE(failure == std::string::npos, ptx.substr(failure, ptx.find('\n', failure) - failure));
    CHECK(occurrences(ptx, "// held") == occurrences(cuda::translated(request).text, "// held"));
  }
}

TEST_CASE("translated, a range may be taller than a grid, and have an offset") {
  for (const Device& device : translating_devices()) {
    const Kernel kernel = device
                              .build(R"(kernel void k(global ulong* p) {
      const size_t row = get_global_id(1) - 7;
      p[row * 2 + get_global_id(0)] = get_num_groups(1) * get_group_id(1) + get_global_size(1); })")
                              .kernel("k");
    constexpr std::size_t kRows = 140'000;
    Array<std::uint64_t> seen({kRows, 2});
    kernel.launch({.global = {2, kRows}, .local = {2, 1}, .offset = {0, 7}}, out(seen));
    const auto values = seen.read();
    for (const std::size_t row : {0, 65'534, 65'535, 131'070, 139'999})
      CHECK(values[row * 2 + 1] == kRows * row + kRows);
  }
}

TEST_CASE("translated, a refused kernel does not stop the others") {
  for (const Device& device : translating_devices()) {
    const Program program = device.build(
        "kernel void good(global int* o) { *o = 5; }\nkernel void piped(read_only pipe int p) {}");
    Array<int> result({1});
    program.kernel("good").launch({.global = 1}, out(result));
    CHECK(result.read()[0] == 5);
    check_refuses<UnsupportedError>([&] { program.kernel("piped"); }, {"source:2", "pipe"});
  }
}

TEST_CASE("translated, kernels share a program's variables, whatever images they are given") {
  for (const Device& device : translating_devices()) {
    const Program program = device.build(R"(global float total;
      kernel void add(image2d_t picture, sampler_t how) { total += read_imagef(picture, how, (float2)(1, 0.5f)).x; }
      kernel void get(global float* o) { *o = total; })");
    Array<std::uint8_t> bytes({1, 2});
    Array<float> floats({1, 2, 4});
    bytes.write()[1] = 255;
    floats.write()[4] = 8;
    program.kernel("add").launch({.global = 1}, image(in(bytes), {.normalized = true}),
                                 Sampler{.linear = true});
    program.kernel("add").launch({.global = 1}, image(in(floats)), Sampler{});
    Array<float> total({1});
    program.kernel("get").launch({.global = 1}, out(total));
    CHECK(total.read()[0] == 8.5F);
  }
}

TEST_CASE("an image that is also an output is read as it was") {
  for (const Device& device : program_devices()) {
    if (!device.info().images) continue;
    const Kernel kernel = device
                              .build(R"(kernel void flip(read_only image2d_t from, write_only image2d_t to) {
      for (int x = 0; x < 2; ++x) write_imagef(to, (int2)(x, 0), read_imagef(from, (int2)(1 - x, 0))); })")
                              .kernel("flip");
    Array<float> pixels({1, 2, 4});
    pixels.write()[0] = 3;
    kernel.launch({.global = 1}, image(in(pixels)), image(inout(pixels)));
    CHECK(std::pair(pixels.read()[0], pixels.read()[4]) == std::pair(0.0F, 3.0F));
  }
}

}  // namespace
}  // namespace polykern::test
