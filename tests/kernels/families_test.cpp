// That each family of GPUs is recognised, and gets what is meant for it.
#include <doctest/doctest.h>

#include <polykern/matmul.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/opencl/gpu_families.hpp"
#include "tests/kernels/dry_device.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

Configuration chosen_for(const DeviceInfo& gpu, const std::string& routine, const std::string& traits) {
  return builtin_routine(routine).configurations(dry_device(gpu, {}), core::words(traits), {}).front();
}

TEST_CASE("an architecture is matched whole, or by its start before a star") {
  const DeviceInfo gpu = amd_gpu("gfx90a", 64);
  for (const char* name : {"gfx90a", "gfx9*", "gfx90a*"}) CHECK(DeviceMatch{.architecture = name}.fits(gpu));
  for (const char* name : {"gfx9", "gfx1*", "fx9*"}) CHECK_FALSE(DeviceMatch{.architecture = name}.fits(gpu));
}

TEST_CASE("Intel's families are told from both forms of the IP version") {
  const auto present = [](std::uint32_t major, std::uint32_t release) {
    return opencl::intel_architecture(major << 22 | release << 14 | 7);
  };
  const auto old = [](std::uint32_t major, std::uint32_t release) {
    return opencl::intel_architecture(major << 16 | release << 8 | 1);
  };
  CHECK(core::joined({present(9, 5), present(11, 0), present(12, 10), present(12, 55), present(12, 60),
                      present(12, 71), present(20, 4)}) ==
        "gen9, gen11, gen12lp, xe-hpg, xe-hpc, xe-lpg, xe2");
  CHECK(core::joined({old(9, 0), old(12, 0), old(12, 7), old(12, 8)}) == "gen9, gen12lp, xe-hpg, xe-hpc");
  CHECK(opencl::intel_architecture(0).empty());
}

TEST_CASE("discovery names the architectures of Intel's and AMD's GPUs") {
  const JsonValue intel = FakeMachine("intel").json({"devices", "--full"});
  CHECK(intel["devices"].list()[0]["architecture"].text() == "xe-hpg");
  CHECK(intel["devices"].list()[0]["warp_width"].number() == 8);
  CHECK(FakeMachine("mesa-amd").json({"devices"})["devices"].list()[0]["architecture"].text() == "gfx1201");
  CHECK(opencl::amd_architecture("AMD Radeon RX 580 (radeonsi, polaris10, LLVM 15.0.6)").empty());
}

TEST_CASE("AMD's and Intel's families get their own starting values") {
  for (const auto& [architecture, groups] : {std::pair{"gfx942", 2}, {"gfx1030", 3}, {"gfx1201", 5}}) {
    const Parameters large = chosen_for(amd_gpu(architecture, 32), "matmul", "exact large f32").parameters;
    CHECK(large.at("GROUPS_PER_UNIT") == groups);
    CHECK(large.at("TILE_M") == 128);
  }
  CHECK(chosen_for(amd_gpu("gfx90a", 64), "knn", "few bulk f32").parameters.at("SORTERS") == 64);
  CHECK(chosen_for(amd_gpu("gfx1201", 32), "knn", "few bulk f32").parameters.at("SORTERS") == 32);
  CHECK(chosen_for(intel_gpu("gen12lp"), "life", "u32").parameters.at("ROWS") == 16);
  CHECK(chosen_for(intel_gpu("xe-hpc"), "sht", "f64").parameters.at("HELD") == 2);
}

TEST_CASE("NVIDIA's cards use the tensor cores that are fast on them") {
  struct Card {
    int architecture;
    const char* name;
    const char* variants;  // matmul's in f16, tf32, tf32x3, f32 and f64, then sht's
  };
  for (const Card& card :
       {Card{61, "NVIDIA GeForce GTX 1080", "gpu gpu gpu gpu gpu gpu"},
        Card{70, "Tesla V100", "gpu gpu gpu gpu gpu gpu"},
        Card{75, "NVIDIA GeForce GTX 1660", "gpu gpu gpu gpu gpu gpu"},
        Card{75, "NVIDIA GeForce RTX 2060", "mma gpu gpu gpu gpu gpu"},
        Card{75, "Tesla T4", "mma gpu gpu gpu gpu gpu"}, Card{80, "NVIDIA A100", "mma mma mma gpu mma mma"},
        Card{86, "NVIDIA GeForce RTX 3080", "mma mma mma gpu gpu gpu"},
        Card{89, "NVIDIA GeForce RTX 4090", "mma mma mma gpu gpu gpu"},
        Card{90, "NVIDIA H100", "wgmma wgmma wgmma dmma dmma mma"},
        Card{120, "NVIDIA GeForce RTX 5090", "mma mma mma gpu gpu gpu"}}) {
    for (const Backend backend : {Backend::opencl, Backend::cuda}) {
      const DeviceInfo gpu = nvidia_gpu(card.architecture, backend, 48, card.name);
      INFO(gpu.name, " as ", gpu.id);
      std::vector<std::string> variants;
      for (const std::string arithmetic : {"f16 f32", "tf32 f32", "tf32x3 f32", "exact f32", "exact f64"}) {
        variants.push_back(chosen_for(gpu, "matmul", arithmetic + " large aligned").variant);
        CHECK(chosen_for(gpu, "matmul", arithmetic + " thin aligned").variant == "gpu");
      }
      variants.push_back(chosen_for(gpu, "sht", "f64").variant);
      CHECK(core::joined(variants, " ") == card.variants);
    }
  }
}

TEST_CASE("Turing's tensor cores take f16, and refuse tf32") {
  const Device turing = dry_device(nvidia_gpu(75, Backend::cuda, 64), [](const core::BuildRequest&) {});
  const AnyArray halves(DType::f16, {256, 256});
  const Array<float> singles({256, 256});
  Report report;
  matmul_into(turing, AnyArray(DType::f16, {256, 256}), halves, halves,
              {.call = {.variant = "mma", .report = &report}});
  CHECK(report.variant == "mma");
  check_refuses<UnsupportedError>(
      [&] { matmul(turing, singles, singles, {.math = Math::tf32, .call = {.variant = "mma"}}); }, {"8.0"});
}

}  // namespace
}  // namespace polykern::test
