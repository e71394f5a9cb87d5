#include <cmath>
#include <limits>
#include <polykern/polykern.hpp>

#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/matmul/workload.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/emulators.hpp"
#include "tests/host/workloads/product.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

// Odd sizes throughout, or multiples of 8 throughout, so that a few builds serve many shapes.
std::vector<Product> awkward_cases(bool every_layout) {
  const MatmulOptions turned{.alpha = -0.5, .beta = 2, .transpose_a = true, .transpose_b = true};
  std::vector<Product> cases{
      {0, 3, 3},   {3, 5, 0},   {3, 5, 0, {.beta = 3}},       {1, 1, 1},   {3, 3, 1},
      {67, 1, 37}, {1, 67, 37}, {13, 17, 19, {.beta = 1}, 3}, {72, 8, 40}, {65, 13, 21, turned}};
  if (skip_on_simulator()) return cases;
  const auto odd = [](std::uint64_t index) { return random_bits(5, index) % 300 | 1; };
  cases.insert(cases.end(), {{129, 257, 65},
                             {136, 264, 328, {.beta = -1}},
                             {7, 9, 20001},
                             {321, 61, 1031},
                             {264, 136, 72, turned},
                             {3, 1, 40001},
                             {odd(0), odd(1), odd(2)}});
  if (!every_layout) return cases;
  cases.insert(cases.end(), {{odd(3), odd(4), odd(5), {.transpose_a = true}},
                             {136, 72, 264, {.transpose_b = true}},
                             {300, 1, 4104},
                             {1, 1032, 2056, {.beta = 1}},
                             {1, 9, 70001},
                             {40, 1, 24, {.transpose_a = true}, 37},
                             {1, 33, 264, {.transpose_b = true}, 5},
                             {5, 1031, 301}});
  return cases;
}

void check_every_variant(DType type, Math math, bool every_layout) {
  const std::vector<std::string> traits{
      type == DType::f64 ? "f64" : "f32",
      type == DType::f16 ? "f16" : std::string(workloads::matmul::name_of(math))};
  on_every_variant("matmul", traits, [&](const Device& device, const CallOptions& call) {
    for (Product one : awkward_cases(every_layout || device.info().type == DeviceType::gpu)) {
      one.options.math = math;
      check_product(device, call, type, one);
    }
  });
}

}  // namespace

TEST_CASE("f32 products are right at awkward shapes") { check_every_variant(DType::f32, Math::exact, true); }
TEST_CASE("f64 products are right at awkward shapes") { check_every_variant(DType::f64, Math::exact, false); }
TEST_CASE("f16 products are right at awkward shapes") { check_every_variant(DType::f16, Math::exact, false); }
TEST_CASE("tf32 products are within their bound") { check_every_variant(DType::f32, Math::tf32, false); }
TEST_CASE("tf32x3 products are within their bound") { check_every_variant(DType::f32, Math::tf32x3, false); }

TEST_CASE("products are right with every instruction set") {
  on_every_instruction_set([] {
    for (const Product& one : awkward_cases(true)) {
      for (const DType type : {DType::f32, DType::f64})
        check_product(guarded_runtime().device("openmp"), {}, type, one);
    }
  });
}

TEST_CASE("the tiles that ship for large products are right on any device") {
  for (const Device& device : kernel_devices()) {
    if (device.info().max_group_size < 256 || core::is_llvmpipe(device.info())) {
      skip("the device cannot run groups of 256");
      continue;
    }
    for (const std::int64_t rows : {8, 16}) {
      const CallOptions call{
          .variant = "gpu",
          .parameters = {{"TILE_M", 128}, {"TILE_N", 128}, {"TILE_K", 8}, {"ITEM_M", rows}, {"ITEM_N", 8}}};
      check_product(device, call, DType::f32, rows == 8 ? Product{131, 9, 19} : Product{132, 136, 20});
    }
  }
}

TEST_CASE("a known product, with numpy's rules for vectors and batches") {
  const auto a = Array<float>::copy_of(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  const auto b = Array<float>::copy_of(std::vector<float>{7, 8, 9, 10, 11, 12}, {3, 2});
  const auto ones = Array<float>::copy_of(std::vector<float>{1, 1, 1});
  for (const Device& device : devices()) {
    CHECK(std::ranges::equal(matmul(device, a, b).read(), std::vector<float>{58, 64, 139, 154}));
    CHECK(std::ranges::equal(matmul(device, a, ones).read(), std::vector<float>{6, 15}));
    CHECK(std::ranges::equal(matmul(device, ones, b).read(), std::vector<float>{27, 30}));
    const Array<float> batched = matmul(device, a.reshaped({2, 1, 3}), b);
    CHECK(batched.shape() == Shape{2, 1, 2});
    CHECK(std::ranges::equal(batched.read(), std::vector<float>{58, 64, 139, 154}));
  }
}

TEST_CASE("reduced precision is always shown, and is never used unasked") {
  const Array<float> a = random_array<float>({72, 328}, 1);
  for (const Device& device : devices()) {
    Report report;
    const MatmulOptions exact{.transpose_b = true, .call = {.report = &report}};
    CHECK(workloads::matmul::verify(matmul(device, a, a, exact), a, a, exact).relative_error < 1e-6);
    CHECK((report.notes.empty() || core::is_llvmpipe(device.info())));  // whose clock gets a note
    CHECK_FALSE(core::contains(core::joined(report.notes), "tf32"));
    matmul(device, a, a, {.transpose_b = true, .math = Math::tf32, .call = {.report = &report}});
    check_mentions(core::joined(report.notes), {"tf32"});
  }
}

TEST_CASE("a product streams through a small device, and is shared") {
  const std::size_t scale = small_only() ? 1 : 5;
  const Runtime runtime({.memory_limit = 12000 * scale * scale, .zero_copy = false});
  for (const Device& device : kernel_devices(runtime)) {
    const std::vector<Product> cases{
        {61 * scale, 67 * scale, 71 * scale, {.beta = 2}},
        {301 * scale * scale, 5, 7},
        {61 * scale, 43 * scale, 71 * scale, {.transpose_a = true, .transpose_b = true}},
        {17, 13, 11, {.beta = 1}, 9 * scale * scale}};
    for (const Product& one : cases) {
      Report report;
      check_product(device, {.report = &report}, DType::f32, one);
      CHECK(report.pieces > 1);
      check_product(Team({device, runtime.device("openmp")}), {}, DType::f32, one);
    }
    check_product(device, {}, DType::f16, {91 * scale, 67 * scale, 71 * scale, {.beta = 2}});
    check_product(device, {}, DType::f16, {13 * scale, 280 * scale, 2});  // C fits, but not with its f32 sums
  }
}

TEST_CASE("matmul refuses what it cannot do, and its check can fail") {
  const Device device = guarded_runtime().device("openmp");
  const Array<float> square = random_array<float>({400, 400}, 1);
  check_refuses<InputError>([&] { matmul(device, Array<float>({2, 3}), Array<float>({4, 5})); },
                            {"(2, 3)", "(4, 5)"});
  check_refuses<InputError>([&] { matmul(device, Array<float>({2, 3, 3}), Array<float>({4, 3, 3})); },
                            {"batches", "2 and 4"});
  check_refuses<InputError>([&] { matmul(device, Array<int>({2, 2}), Array<int>({2, 2})); }, {"i32"});
  check_refuses<InputError>(
      [&] { matmul(device, Array<double>({2, 2}), Array<double>({2, 2}), {.math = Math::tf32}); },
      {"tf32", "f64"});
  check_refuses<InputError>([&] { matmul_into(device, square, square, square); }, {"shares memory"});

  const Array<float> c = matmul(device, square, square);
  CHECK(workloads::matmul::verify(c, square, square, {}).right);
  c.write()[123 * 400 + 77] += 1;
  CHECK_FALSE(workloads::matmul::verify(c, square, square, {}).right);
  c.write()[123 * 400 + 77] = std::numeric_limits<float>::quiet_NaN();
  CHECK_FALSE(workloads::matmul::verify(c, square, square, {}).right);
}

}  // namespace polykern::test
