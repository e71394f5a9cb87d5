// Hopper has the instructions of earlier cards, so it can run what they are given.
#include <polykern/polykern.hpp>

#include "runtime/os/process.hpp"
#include "tests/host/workloads/product.hpp"
#include "tests/kernels/disguise.hpp"
#include "tests/kernels/gpus.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

void check_default_products(const Device& device, DType type, Math math, const std::string& variant) {
  INFO(name_of(type), ", math ", static_cast<int>(math));
  for (const std::size_t extra : {0, 1}) {
    for (std::size_t layout = 0; layout < 4; ++layout) {
      const MatmulOptions options{.alpha = 1.5,
                                  .beta = layout == 3 ? -1.0 : 0,
                                  .transpose_a = layout % 2 != 0,
                                  .transpose_b = layout / 2 != 0,
                                  .math = math};
      for (const Product& product : {Product{264 + extra, 280 + extra, 328 + extra, options},
                                     Product{8 + extra, 24 + extra, 8 + extra, options, 3},
                                     Product{40 + extra, 8 + extra, 4104 + extra, options}}) {
        Report report;
        check_product(device, {.report = &report}, type, product);
        CHECK(report.variant == variant);
      }
    }
  }
}

void on_hopper_as(int architecture, std::size_t shared_kib,
                  const std::function<void(const Device&)>& check_products) {
  // A worker would see the card as it is.
  const os::ScopedVariables no_trials(os::Variables{{"POLYKERN_TRIAL_SECONDS", "0"}});
  std::vector<Device> real = devices();
  std::erase_if(real, [](const Device& device) { return device.info().architecture != "sm_90"; });
  if (real.empty()) skip("no device has NVIDIA's compute capability 9.0");
  for (const Device& hopper : real) {
    INFO(hopper.info().id);
    const Device device = disguised(hopper, nvidia_gpu(architecture, hopper.info().backend, shared_kib));
    check_products(device);
    check_every_workload(device);
  }
}

TEST_CASE("what Pascal is given is right") {
  on_hopper_as(61, 48,
               [](const Device& device) { check_default_products(device, DType::f16, Math::exact, "gpu"); });
}

TEST_CASE("what Turing is given is right") {
  on_hopper_as(75, 64,
               [](const Device& device) { check_default_products(device, DType::f16, Math::exact, "mma"); });
}

TEST_CASE("what the A100 is given is right") {
  on_hopper_as(80, 163,
               [](const Device& device) { check_default_products(device, DType::f64, Math::exact, "mma"); });
}

TEST_CASE("what consumer cards from Ampere on are given is right") {
  on_hopper_as(86, 99, [](const Device& device) {
    check_default_products(device, DType::f16, Math::exact, "mma");
    check_default_products(device, DType::f32, Math::tf32, "mma");
    check_default_products(device, DType::f32, Math::tf32x3, "mma");
  });
}

// It is given no instruction that Hopper lacks.
TEST_CASE("what Blackwell is given is right") {
  on_hopper_as(100, 227,
               [](const Device& device) { check_default_products(device, DType::f16, Math::exact, "mma"); });
}

}  // namespace
}  // namespace polykern::test
