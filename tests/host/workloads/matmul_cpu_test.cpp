// The variants `cpu` and `simd` choose among several methods by shape, and overlap vectors at ragged edges.
#include <cmath>
#include <limits>
#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "runtime/core/emulators.hpp"
#include "tests/host/workloads/product.hpp"

namespace polykern::test {
namespace {

// Their sums are exact in any order, so a result that is not equal to the reference is wrong.
Array<double> small_integers(const Shape& shape, std::uint64_t seed) {
  const Array<double> array(shape);
  std::uint64_t index = 0;
  for (double& value : array.write()) value = static_cast<double>(random_bits(seed, index++) % 7) - 3;
  return array;
}

void check_exactly(const Device& device, const CallOptions& call, DType input, DType output, Product product,
                   const Array<double>& a, const Array<double>& b) {
  INFO(product.batch, " x ", product.m, " x ", product.n, " x ", product.k, ", transposed ",
       product.options.transpose_a, product.options.transpose_b, ", ", name_of(input), " to ",
       name_of(output));
  const Array<double> expected = small_integers(product.c_shape(), 3);
  const GuardedOutput c(output, product.c_shape());  // all NaN, which beta = 0 must not read
  if (product.options.beta != 0)
    std::ranges::copy(expected.converted(output).read_bytes(), c.array().write_bytes().begin());
  matmul_into(guarded_runtime().device("serial"), expected, a, b, product.options);
  product.options.call = call;
  matmul_into(device, c.array(), a.converted(input), b.converted(input), product.options);

  const auto as_doubles = [&](const AnyArray& array) {
    return array.converted(output).converted(DType::f64).as<double>().read();
  };
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  CHECK(std::ranges::equal(as_doubles(c.array()), as_doubles(expected), same));
}

void check_exactly(const Device& device, const CallOptions& call, DType input, DType output,
                   const Product& product) {
  check_exactly(device, call, input, output, product, small_integers(product.a_shape(), 1),
                small_integers(product.b_shape(), 2));
}

// Log-uniform extents, a third of them at or next to a power of two, in every layout.
std::vector<Product> drawn_products(std::size_t count, std::size_t most_terms) {
  std::uint64_t draws = 0;
  const auto below = [&](std::uint64_t limit) { return random_bits(15, draws++) % limit; };
  const auto extent = [&]() -> std::size_t {
    if (below(3) == 0) return (std::size_t{2} << below(12)) + below(3) - 1;
    return static_cast<std::size_t>(std::exp2(random_real(15, draws++, 0, 13)));
  };
  std::vector<Product> products;
  while (products.size() < count) {
    const std::size_t layout = products.size() % 4;
    const Product product{extent(),
                          extent(),
                          extent(),
                          {.alpha = below(2) == 0 ? 1 : -0.5,
                           .beta = below(2) == 0 ? 0.0 : 2.0,
                           .transpose_a = layout % 2 != 0,
                           .transpose_b = layout / 2 != 0},
                          below(5) == 0 ? 3U : 1U};
    const std::size_t outputs = product.batch * product.m * product.n;
    if (outputs * std::max<std::size_t>(product.k, 16) <= most_terms) products.push_back(product);
  }
  return products;
}

Device pocl_device(const Runtime& runtime = guarded_runtime()) {
  std::vector<Device> found = runtime.devices("all");
  std::erase_if(found, [](const Device& device) { return !core::is_pocl(device.info()); });
  REQUIRE_MESSAGE(!found.empty(), "no PoCL device: install pocl-opencl-icd");
  return found.front();
}

void on_each_cpu(const std::function<void(const Device&, const CallOptions&)>& body) {
  body(pocl_device(), {.variant = "cpu"});
  on_every_instruction_set([&] { body(guarded_runtime().device("openmp"), {.variant = "simd"}); });
}

void check_drawn_products(DType input, DType output) {
  const std::vector<Product> products = drawn_products(160, 2000000);
  on_each_cpu([&](const Device& device, const CallOptions& call) {
    for (const Product& product : products) check_exactly(device, call, input, output, product);
  });
}

}  // namespace

TEST_CASE("a CPU's f32 products are exact at drawn shapes") { check_drawn_products(DType::f32, DType::f32); }
TEST_CASE("a CPU's f64 products are exact at drawn shapes") { check_drawn_products(DType::f64, DType::f64); }
TEST_CASE("a CPU's f16 products are rounded once") { check_drawn_products(DType::f16, DType::f16); }

TEST_CASE("a CPU's products are exact across blocks, passes and splits of k") {
  const MatmulOptions both{.beta = 2, .transpose_a = true, .transpose_b = true};
  const std::vector<Product> products{{2051, 67, 70},
                                      {530, 515, 67, {.beta = -1}},
                                      {131, 259, 261, both},
                                      {13, 19, 70001, {.beta = 2}},
                                      {5, 7, 200003, {.transpose_b = true}},
                                      {1, 1, 1000003},
                                      {40003, 1, 19, both},
                                      {4100, 1, 37, {.beta = 2}},
                                      {1, 70, 527, {.beta = 2}},
                                      {33, 1, 40001, both}};
  on_each_cpu([&](const Device& device, const CallOptions& call) {
    for (const Product& product : products) {
      check_exactly(device, call, DType::f32, DType::f32, product);
      check_exactly(device, call, DType::f16, DType::f16, product);
    }
  });
}

TEST_CASE("on a CPU, an infinity or a NaN reaches only its own row or column") {
  on_each_cpu([&](const Device& device, const CallOptions& call) {
    for (const Product& product : drawn_products(40, 200000)) {
      const Array<double> a = small_integers(product.a_shape(), 1);
      const Array<double> b = small_integers(product.b_shape(), 2);
      // Near the end, where vectors overlap.
      a.write()[a.size() - std::min<std::size_t>(a.size(), 6)] = std::numeric_limits<double>::infinity();
      if (product.n > 1) b.write()[b.size() - 2] = std::numeric_limits<double>::quiet_NaN();
      for (const DType type : {DType::f32, DType::f16})
        check_exactly(device, call, type, type, product, a, b);
    }
  });
}

TEST_CASE("a CPU's products have the same bits in every run") {
  on_each_cpu([&](const Device& device, const CallOptions& call) {
    for (const Product& product : {Product{11, 17, 60001}, Product{301, 203, 517}, Product{3, 1, 400001}}) {
      const auto a = random_array(DType::f32, product.a_shape(), 1).as<float>();
      const auto b = random_array(DType::f32, product.b_shape(), 2).as<float>();
      const auto first = matmul(device, a, b, {.call = call});
      for (int run = 0; run < 5; ++run)
        CHECK(std::ranges::equal(matmul(device, a, b, {.call = call}).read_bytes(), first.read_bytes()));
    }
  });
}

TEST_CASE("an f16 product on a CPU needs no room for an f32 copy of C") {
  const Product product{1000, 1000, 8};
  const Runtime runtime({.memory_limit = product.m * product.n * sizeof(float), .zero_copy = false});
  Report report;
  check_exactly(pocl_device(runtime), {.variant = "cpu", .report = &report}, DType::f16, DType::f16, product);
  CHECK(report.pieces == 1);
}

}  // namespace polykern::test
