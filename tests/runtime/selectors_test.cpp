#include <polykern/polykern.hpp>

#include "runtime/backends.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {

TEST_CASE("selectors name devices, lists and teams, in any letter case") {
  const Runtime& runtime = guarded_runtime();
  CHECK(runtime.device(" OpenMP ").info().backend == Backend::openmp);
  CHECK(runtime.device("OPENCL:0").info().id == "opencl:0");
  CHECK(runtime.device("opencl").info().backend == Backend::opencl);
  CHECK(runtime.device("cpu").info().type == DeviceType::cpu);
  CHECK(runtime.device("auto") == runtime.automatic().device);
  CHECK(runtime.devices("serial,openmp,serial").size() == 2);
  CHECK(runtime.devices().back().info().id == "serial");
  CHECK(runtime.team("opencl:0 + openmp").id() == "opencl:0+openmp");
  const Team together = runtime.team("together");
  CHECK(std::ranges::count(together.members(), DeviceType::cpu,
                           [](const Device& device) { return device.info().type; }) == 1);
}

TEST_CASE("a selector that names nothing, or too much, says what there is") {
  const Runtime& runtime = guarded_runtime();
  check_refuses<UnsupportedError>([&] { runtime.device("opencl:99"); }, {"opencl:99", "opencl:0"});
  check_refuses<UnsupportedError>([&] { runtime.device("abacus"); }, {"abacus", "openmp"});
  check_refuses<InputError>([&] { runtime.device("openmp,serial"); }, {"several"});
  check_refuses<InputError>([&] { runtime.team("openmp+"); }, {"empty"});
  check_refuses<InputError>([&] { runtime.team("openmp+openmp"); }, {"twice"});
}

TEST_CASE("the library has the command's limit on threads") {
  check_refuses<InputError>([] { const Runtime runtime({.threads = 4097}); }, {"4096 threads"});
}

TEST_CASE("auto ranks a card over built-in graphics, over the CPU, over a simulator") {
  const std::vector<DeviceInfo> best_first{
      {.backend = Backend::opencl, .type = DeviceType::gpu, .compute_units = 20},
      {.backend = Backend::cuda, .type = DeviceType::gpu, .compute_units = 20},
      {.backend = Backend::opencl, .type = DeviceType::gpu, .compute_units = 96, .unified_memory = true},
      {.backend = Backend::opencl, .type = DeviceType::cpu, .compute_units = 128},
      {.backend = Backend::openmp, .compute_units = 128},
      {.backend = Backend::opencl, .type = DeviceType::other},
      {.backend = Backend::serial}};
  for (std::size_t index = 1; index < best_first.size(); ++index) {
    CHECK(preferred(best_first[index - 1], best_first[index]));
    CHECK_FALSE(preferred(best_first[index], best_first[index - 1]));
  }
}

}  // namespace polykern::test
