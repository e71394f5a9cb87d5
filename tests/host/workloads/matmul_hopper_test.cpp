#include <polykern/polykern.hpp>
#include <set>

#include "host/workloads/matmul/hopper/plan.hpp"
#include "tests/host/workloads/product.hpp"
#include "tests/support/skips.hpp"

// The variants dmma and wgmma, with the choices that the cost model would make forced in turn.
namespace polykern::test {
namespace {

namespace hopper = workloads::matmul::hopper;
using hopper::Arithmetic;

struct Kind {
  Arithmetic arithmetic;
  DType type;
  Math math;
  const char* variant;
};

std::vector<Device> hoppers() {
  std::vector<Device> found = devices();
  std::erase_if(found, [](const Device& device) { return device.info().architecture != "sm_90"; });
  if (found.empty()) skip("no device has NVIDIA's compute capability 9.0");
  return found;
}

void check_forced(const Device& device, const Kind& kind, Product product, const Parameters& parameters) {
  Report report;
  product.options.math = kind.math;
  check_product(device, {.variant = kind.variant, .parameters = parameters, .report = &report}, kind.type,
                product);
  CHECK(report.variant == kind.variant);
}

void check_every_tile(const Device& device, const Kind& kind) {
  // Rows that are aligned to 16 bytes, to fewer, and to one element.
  for (const std::size_t extra : {0, 4, 2, 1}) {
    for (std::size_t layout = 0; layout < 4; ++layout) {
      const Product product{264 + extra,
                            280 + extra,
                            200 + extra,
                            {.alpha = 1.5,
                             .beta = (layout + extra) % 2 == 0 ? 0 : -1.0,
                             .transpose_a = layout % 2 == 1,
                             .transpose_b = layout / 2 == 1},
                            layout == extra ? 2U : 1U};
      const hopper::Problem problem{.sizes = {.m = product.m,
                                              .n = product.n,
                                              .k = product.k,
                                              .a_along_k = !product.options.transpose_a,
                                              .b_along_k = product.options.transpose_b},
                                    .arithmetic = kind.arithmetic};
      std::set<std::pair<std::int64_t, std::int64_t>> tiles;
      for (const hopper::Plan& plan : plans_for(problem)) tiles.emplace(plan.tile_m(), plan.tile_n());
      auto splits = static_cast<std::int64_t>(layout);
      for (const auto& [rows, columns] : tiles) {
        INFO("tiles of ", rows, " x ", columns);
        check_forced(device, kind, product,
                     {{"TILE_M", rows}, {"TILE_N", columns}, {"SPLITS", 1 + splits++ % 3}});
      }
    }
  }
}

void check_every_schedule(const Device& device, const Kind& kind) {
  check_forced(device, kind, {264, 280, 200}, {{"LOADS", hopper::kLoadsByItems}});
  check_forced(device, kind, {264, 8, 200}, {{"LOADS", hopper::kLoadsMixed}});
  check_forced(device, kind, {24, 8, 8, {}, 700}, {{"LOADS", hopper::kLoadsByEngine}});
  check_forced(device, kind, {9, 7, 5, {.beta = 1}, 701}, {});
  check_forced(device, kind, {15, 16, 1119, {.transpose_a = true}, 128}, {});
  // More tiles than multiprocessors, with the rest shared among owners and helpers.
  check_forced(device, kind, {1800, 1801, 3000, {.beta = 1}},
               {{"TILE_M", 128}, {"TILE_N", 128}, {"HELPERS", 1}});
  // More sharers than can run at once, so their meeting is abandoned. The next must find its counter cleared.
  for (const std::int64_t splits : {200, 200, 100})
    check_forced(device, kind, {40, 33, 12800}, {{"TILE_M", 64}, {"TILE_N", 128}, {"SPLITS", splits}});
}

// Local memory keeps what it held outside the matrix, which here is NaN.
void check_after_nans(const Device& device, const Kind& kind) {
  const AnyArray nans(kind.type, {2048, 2048});
  std::ranges::fill(nans.write_bytes(), std::byte{0xff});
  for (const Product& product : {Product{9, 17, 3}, Product{136, 72, 72},
                                 Product{131, 67, 69, {.transpose_a = true, .transpose_b = true}}}) {
    matmul_into(device, AnyArray(kind.type, nans.shape()), nans, nans,
                {.math = kind.math, .call = {.variant = kind.variant}});
    check_forced(device, kind, product, {});
  }
}

void check_repeatable(const std::vector<Device>& devices, const Kind& kind) {
  const AnyArray a = random_array(kind.type, {100, 30001}, 1);
  const MatmulOptions options{.transpose_b = true, .math = kind.math, .call = {.variant = kind.variant}};
  const AnyArray first(kind.type, {100, 100});
  matmul_into(devices.front(), first, a, a, options);
  for (const Device& device : devices) {
    for (int run = 0; run < 5; ++run) {
      const AnyArray again(kind.type, first.shape());
      matmul_into(device, again, a, a, options);
      CHECK(std::ranges::equal(again.read_bytes(), first.read_bytes()));
    }
  }
}

void check_kind(const Kind& kind) {
  const std::vector<Device> found = hoppers();
  for (const Device& device : found) {
    INFO(device.info().id);
    check_every_tile(device, kind);
    check_every_schedule(device, kind);
    check_after_nans(device, kind);
  }
  if (!found.empty()) check_repeatable(found, kind);
}

}  // namespace

TEST_CASE("f64 on Hopper is right with every tile and schedule") {
  check_kind({Arithmetic::f64, DType::f64, Math::exact, "dmma"});
}
TEST_CASE("f32 on Hopper is right with every tile and schedule") {
  check_kind({Arithmetic::f32, DType::f32, Math::exact, "dmma"});
}
TEST_CASE("f16 on Hopper is right with every tile and schedule") {
  check_kind({Arithmetic::f16, DType::f16, Math::exact, "wgmma"});
}
TEST_CASE("tf32 on Hopper is right with every tile and schedule") {
  check_kind({Arithmetic::tf32, DType::f32, Math::tf32, "wgmma"});
}
TEST_CASE("tf32x3 on Hopper is right with every tile and schedule") {
  check_kind({Arithmetic::tf32x3, DType::f32, Math::tf32x3, "wgmma"});
}

// Unaligned loads and stores fill the queue of memory instructions, while A's copy engine is quick to refill
// a stage.
TEST_CASE("a stage on Hopper is not refilled before it has been read") {
  for (const Device& device : hoppers()) {
    const Array<double> a = random_array<double>({149, 37106}, 1);
    const Array<double> b = random_array<double>({149, 1401}, 2);
    const Array<double> c({37106, 1401});
    std::set<double> checksums;
    for (int run = 0; run < 100; ++run) {
      matmul_into(device, c, a, b, {.transpose_a = true, .call = {.variant = "dmma"}});
      checksums.insert(reduce(device, Reduction::sum, c));
    }
    CHECK(checksums.size() == 1);
  }
}

TEST_CASE("f16 on Hopper gives an f32 result too") {
  for (const Device& device : hoppers()) {
    for (const std::size_t size : {264, 267}) {
      const AnyArray a = random_array(DType::f16, {size, size}, 1);
      const AnyArray c(DType::f32, a.shape());
      Report report;
      matmul_into(device, c, a, a, {.call = {.report = &report}});
      CHECK(workloads::matmul::verify(c, a, a, {}).right);
      CHECK(report.variant == "wgmma");
    }
  }
}

}  // namespace polykern::test
