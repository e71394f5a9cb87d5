#include <doctest/doctest.h>

#include "runtime/core/text.hpp"
#include "tests/kernels/clang.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/kernels/hungry_kernel.hpp"

namespace polykern::test {
namespace {

// The lines of the binary's description of its kernels, which is YAML. A width of 0 is the compiler's choice.
std::vector<std::string> compile_with_ocloc(const core::BuildRequest& request, const std::string& chip,
                                            unsigned width) {
  const TemporaryFolder folder;
  folder.write("kernel.cl", text_for_driver(request));
  const Outcome outcome =
      run_program({"ocloc", "compile", "-file", "kernel.cl", "-device", chip, "--format", "zebin", "-output",
                   "kernel", "-output_no_suffix", "-options", "-w -cl-fp32-correctly-rounded-divide-sqrt"},
                  folder.path(), {{"IGC_ForceOCLSIMDWidth", std::to_string(width)}});
  CHECK_MESSAGE(outcome.status == 0, outcome.output, outcome.errors);
  const std::string binary = contents_of(folder / "kernel");
  const std::size_t start = binary.find("\nkernels:");
  return core::split(binary.substr(start, binary.find("kernels_misc_info:", start) - start), '\n');
}

// The kernels that have memory for each thread, whether for spills or for arrays that are not in registers.
std::string spills_on_intel(const core::BuildRequest& request, const std::string& chip,
                            const DeviceInfo& gpu) {
  std::string spills;
  std::string kernel;
  for (const std::string& line : compile_with_ocloc(request, chip, 0)) {
    if (line.starts_with("- name:")) kernel = core::words(line).back();
    if (line.starts_with("slm_size:")) CHECK(std::stoull(core::words(line).back()) <= gpu.local_memory_bytes);
    if (line.starts_with("per_thread_memory_buffers:")) spills += kernel + '\n';
  }
  // Its 15 partial sums are indexed at run time, so they may be in memory with no spill.
  return request.name == "kernels_cl/vector/plain.cl" && chip == "pvc" ? "" : spills;
}

void check_intel(const std::string& chip, const std::string& architecture) {
  const DeviceInfo gpu = intel_gpu(architecture);
  const auto spills_of = [&](const core::BuildRequest& request) {
    return spills_on_intel(request, chip, gpu);
  };
  CHECK(spills_of(hungry_kernel()) == "hungry\n");
  // Without f64 the host makes the table of sht, and there is no deep zoom.
  check_has_every_portable_kernel(
      build_without_spills(gpu, Coverage::every_shape, spills_of),
      gpu.f64 ? std::set<std::string>()
              : std::set<std::string>{"kernels_cl/sht/values.cl", "kernels_cl/zoom/zoom.cl"});
}

// Wider than they ask for, the largest kernels must spill, so this only checks that each compiles so.
void check_widths(const std::string& chip, const std::string& architecture,
                  const std::vector<unsigned>& widths) {
  for (const unsigned width : widths) {
    INFO("SIMD ", width);
    DeviceInfo gpu = intel_gpu(architecture);
    gpu.warp_width = width;
    build_every_kernel(gpu, Coverage::defaults, [&](const core::BuildRequest& request) {
      std::set<std::string> found;
      for (const std::string& line : compile_with_ocloc(request, chip, width)) {
        if (line.starts_with("simd_size:")) found.insert(core::words(line).back());
      }
      CHECK(core::joined({found.begin(), found.end()}) == std::to_string(width));
    });
  }
}

TEST_CASE("Intel Broadwell") { check_intel("bdw", "gen8"); }
TEST_CASE("Intel Skylake") { check_intel("skl", "gen9"); }
TEST_CASE("Intel Ice Lake") { check_intel("icllp", "gen11"); }
TEST_CASE("Intel Tiger Lake") { check_intel("tgllp", "gen12lp"); }
TEST_CASE("Intel DG1") { check_intel("dg1", "gen12lp"); }
TEST_CASE("Intel Arc A") { check_intel("acm-g10", "xe-hpg"); }
TEST_CASE("Intel Max") { check_intel("pvc", "xe-hpc"); }
TEST_CASE("Intel Skylake at every width") { check_widths("skl", "gen9", {8, 16, 32}); }
TEST_CASE("Intel Tiger Lake at every width") { check_widths("tgllp", "gen12lp", {8, 16, 32}); }
TEST_CASE("Intel Arc A at every width") { check_widths("acm-g10", "xe-hpg", {8, 16, 32}); }
TEST_CASE("Intel Max at every width") { check_widths("pvc", "xe-hpc", {16, 32}); }

}  // namespace
}  // namespace polykern::test
