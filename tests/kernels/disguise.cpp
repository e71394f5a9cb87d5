#include "tests/kernels/disguise.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/workload.hpp>

#include "runtime/backends.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern::test {
namespace {

struct SmallCase {
  std::string workload;
  Settings settings;
  std::vector<std::string> precisions{"f32", "f64"};
  std::string as_if{};  // a trait whose tuned values it takes, though it is too small to have it
};

// Each has several work-groups and ragged edges, and is small enough for a simulator.
std::vector<SmallCase> small_cases() {
  return {{"add", {{"size", "3001"}}},
          {"dot", {{"size", "9001"}}},
          {"reduce", {{"size", "9001"}}},
          {"arrays", {{"size", "37x261"}, {"work", "transposed"}}},
          {"arrays", {{"size", "37x261"}, {"work", "argmin"}}},
          {"arrays", {{"size", "37x261"}, {"work", "column-sums"}}},
          {"arrays", {{"size", "37x261"}, {"work", "scan"}}},
          {"arrays", {{"size", "37x261"}, {"work", "select"}}},
          {"arrays", {{"size", "37x261"}, {"work", "bincount"}}, {"f32"}},
          {"fractal", {{"size", "67x45"}, {"iterations", "50"}}},
          {"formula", {{"size", "67x45"}, {"iterations", "50"}}, {"f32"}},
          {"flame", {{"size", "19x13"}, {"quality", "10"}}, {"f32"}},
          {"solid", {{"size", "19x13"}}, {"f32"}},
          {"knn", {{"size", "2100"}, {"queries", "70"}, {"dimensions", "3"}}},
          {"knn", {{"size", "4500"}, {"queries", "19"}, {"dimensions", "11"}, {"k", "20"}}},
          {"life", {{"size", "1000x230"}, {"generations", "19"}}, {""}},
          {"life", {{"size", "99x130"}, {"generations", "5"}, {"edges", "dead"}}, {""}},
          {"matmul", {{"size", "67x69x37"}, {"transpose", "both"}}, {"f16", "f32", "f64"}},
          {"matmul", {{"size", "132x136x20"}}, {"f32", "f64"}, "large"},
          {"matmul", {{"size", "301x1x77"}}},
          {"sht", {{"size", "21"}, {"levels", "19"}}},
          {"sort", {{"size", "1001"}, {"indices", "yes"}}},
          {"sort", {{"size", "9001"}}},
          {"sort", {{"size", "9001"}, {"indices", "yes"}}}};
}

void check_small_case(const Device& device, const SmallCase& small, const std::string& precision) {
  const Workload& workload = builtin_workload(small.workload);
  Settings settings = small.settings;
  if (!precision.empty()) settings.set("precision", {precision});
  const Case one = workload.make(settings);
  std::vector<std::string> traits = one.traits;
  if (!small.as_if.empty()) std::ranges::replace(traits, std::string("small"), small.as_if);
  const std::vector<Configuration> tuned = workload.routine.configurations(device, traits, {});
  for (const Variant& variant : workload.routine.variants(device.info(), traits)) {
    if (variant.name == "cpu" || (variant.name == "plain" && tuned.front().variant != "plain")) continue;
    const Configuration configuration =
        workload.routine.configurations(device, traits, {.variant = variant.name}).front();
    INFO(small.workload, " ", settings.text("size"), " ", precision, ", ", to_text(configuration));
    for (const AnyArray& output : one.outputs) std::ranges::fill(output.write_bytes(), std::byte{0xff});
    try {
      one.run(device, {.variant = configuration.variant, .parameters = configuration.parameters});
    } catch (const UnsupportedError& error) {
      CHECK_MESSAGE((variant.name == "mma" && tuned.front().variant != "mma"), std::string(error.what()));
      continue;
    }
    const Verdict verdict = one.verify();
    CHECK_MESSAGE(verdict.right, verdict.detail);
  }
}

}  // namespace

Device disguised(const Device& real, const DeviceInfo& gpu) {
  const RuntimeOptions options{.tuning_file = "", .guard_zones = true};
  core::Discovery all = backends()[static_cast<std::size_t>(real.info().backend)].discover(options);
  const auto found =
      std::ranges::find_if(all.devices, [&](const auto& one) { return one.info.id == real.info().id; });
  REQUIRE(found != all.devices.end());
  DeviceInfo& info = found->info;
  std::tie(info.name, info.type, info.vendor, info.architecture, info.warp_width, info.f64) =
      std::tie(gpu.name, gpu.type, gpu.vendor, gpu.architecture, gpu.warp_width, gpu.f64);
  info.local_memory_bytes = std::min(info.local_memory_bytes, gpu.local_memory_bytes);
  info.max_group_size = std::min(info.max_group_size, gpu.max_group_size);
  info.compute_units = 2;  // so that a small case fills it, and takes the paths of a large one
  return core::Internals::device(
      std::make_shared<core::DeviceState>(*found, std::make_shared<core::Context>(options)));
}

void check_every_workload(const Device& device) {
  for (const SmallCase& small : small_cases()) {
    for (const std::string& precision : small.precisions) {
      if (precision != "f64" || device.info().f64) check_small_case(device, small, precision);
    }
  }
}

}  // namespace polykern::test
