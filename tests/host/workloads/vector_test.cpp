#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "host/workloads/vector/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

std::vector<std::size_t> awkward_sizes() {
  if (skip_on_simulator()) return {0, 1, 5, 1025, 16385};
  return {0, 1, 2, 3, 17, 1021, 1025, 16383, 16384, 16385, 100003, 1 + random_bits(7, 0) % 300000};
}

void check_verdict(const Verdict& verdict) { CHECK_MESSAGE(verdict.right, verdict.detail); }

template <class T>
void check_all_operations(const Team& team, const CallOptions& options, std::size_t size) {
  CAPTURE(size);
  const Array<T> x = random_array<T>({size}, 1);
  const Array<T> y = random_array<T>({size}, 2);
  const GuardedOutput result(dtype_of<T>, {size});
  add_into(team, result.array(), x, y, options);
  check_verdict(workloads::vector::verify_saxpy(result.array(), 1, x, y));
  saxpy_into(team, result.array(), -7, x, y, options);
  check_verdict(workloads::vector::verify_saxpy(result.array(), -7, x, y));
  check_verdict(workloads::vector::verify_reduction(dot(team, x, y, options), Reduction::sum, x, &y));
  check_verdict(
      workloads::vector::verify_reduction(reduce(team, Reduction::sum, x, options), Reduction::sum, x));
  if (size == 0) return;
  CHECK(reduce(team, Reduction::min, x, options) == std::ranges::min(x.read()));
  CHECK(reduce(team, Reduction::max, x, options) == std::ranges::max(x.read()));
}

template <class T, class Term>
Array<T> tabulate(std::size_t count, Term term) {
  Array<T> array({count});
  for (std::size_t i = 0; T & element : array.write())
    element = static_cast<T>(term(static_cast<double>(i++)));
  return array;
}

}  // namespace

TEST_CASE_TEMPLATE("vector operations are right at awkward sizes", T, float, double, std::int32_t,
                   std::int64_t) {
  on_every_variant("vector", {std::string(name_of(dtype_of<T>))},
                   [](const Device& device, const CallOptions& options) {
                     for (const std::size_t size : awkward_sizes())
                       check_all_operations<T>(device, options, size);
                   });
  on_every_instruction_set([] { check_all_operations<T>(guarded_runtime().device("openmp"), {}, 40009); });
}

TEST_CASE("vector operations give the known answers") {
  if (skip_on_simulator()) return;
  const auto sines = tabulate<double>(100000, [](double i) { return std::sin(i) * std::sin(i); });
  const auto cosines = tabulate<double>(100000, [](double i) { return std::cos(i) * std::cos(i); });
  const auto counting = tabulate<std::int32_t>(1000, [](double i) { return i; });
  const auto heights =
      tabulate<double>(1000000, [](double i) { return 4 / (1 + (i + 0.5) * (i + 0.5) * 1e-12); });
  on_every_variant("vector", {"f64"}, [&](const Device& device, const CallOptions& options) {
    CHECK(reduce(device, Reduction::sum, add(device, sines, cosines, options), options) / 1e5 ==
          doctest::Approx(1).epsilon(1e-15));
    CHECK(dot(device, counting, counting, options) == 332833500);
    CHECK(std::abs(reduce(device, Reduction::sum, heights, options) * 1e-6 - std::numbers::pi) < 1e-12);
  });
}

TEST_CASE("sums are pairwise, integer sums are wide, and NaN propagates") {
  const std::size_t count = small_only() ? 20000 : 3000000;
  const auto tenths = tabulate<float>(count, [](double) { return 0.1; });
  const auto large = tabulate<std::int32_t>(5000, [](double) { return 2e9; });
  on_every_variant("vector", {"f32"}, [&](const Device& device, const CallOptions& options) {
    CHECK(reduce(device, Reduction::sum, tenths, options) ==
          doctest::Approx(static_cast<double>(count) * 0.1F).epsilon(3e-7));
    CHECK(reduce(device, Reduction::sum, large, options) == 10000000000000);
    for (const std::size_t place : {0, 9001, 19999}) {
      const Array<float> x = random_array<float>({20000}, 3);
      x.write()[place] = std::numeric_limits<float>::quiet_NaN();
      for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max})
        CHECK(std::isnan(reduce(device, reduction, x, options)));
    }
  });
}

TEST_CASE("a vector job streams through a small device, and is shared, with the same result") {
  const std::size_t size = small_only() ? 70001 : 1000003;
  const Runtime runtime({.memory_limit = size * sizeof(float) * 2, .zero_copy = false});
  for (const Device& device : kernel_devices(runtime)) {
    Report report;
    check_all_operations<float>(Team({device, runtime.device("openmp")}), {}, size);
    const Array<float> x = random_array<float>({size}, 1);
    const Array<float> y = random_array<float>({size}, 2);
    const Array<float> old_y = y.clone();
    const double whole = dot(guarded_runtime().device(device.info().id), x, y);
    CHECK(dot(device, x, y, {.report = &report}) == whole);
    saxpy_into(device, y, 2, x, y);
    check_verdict(workloads::vector::verify_saxpy(y, 2, x, old_y));
    add(device, x, y, {.report = &report});
    CHECK(report.pieces > 1);
  }
}

TEST_CASE("vector operations refuse what they cannot do, and the checks can fail") {
  const Device device = guarded_runtime().device("serial");
  const Array<float> x = random_array<float>({4}, 1);
  check_refuses<InputError>([&] { add(device, x, Array<float>({2, 2})); }, {"(4,)", "(2, 2)"});
  check_refuses<InputError>([&] { dot(device, x, Array<double>({4})); }, {"f32", "f64"});
  check_refuses<InputError>([&] { reduce(device, Reduction::min, Array<float>({0})); }, {"empty", "min"});
  check_refuses<InputError>([&] { reduce(device, Reduction::sum, Array<std::uint8_t>({3})); }, {"u8"});
  check_refuses<InputError>([&] { saxpy(device, 0.5, Array<int>({1}), Array<int>({1})); }, {"0.5", "i32"});
  check_refuses<InputError>([&] { add(device, x, x, {.variant = "fastest"}); }, {"fastest", "plain"});
  CHECK_FALSE(workloads::vector::verify_saxpy(x, 1, x, x).right);
  CHECK_FALSE(
      workloads::vector::verify_reduction(reduce(device, Reduction::sum, x) + 1e-4, Reduction::sum, x).right);
}

}  // namespace polykern::test
