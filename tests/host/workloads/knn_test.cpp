#include <cmath>
#include <polykern/polykern.hpp>
#include <thread>

#include "host/workloads/knn/workload.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/text.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

template <class T>
void check_search(const Team& team, const CallOptions& call, const Array<T>& references,
                  const Array<T>& queries, std::size_t k, Metric metric = Metric::euclidean) {
  INFO("metric ", static_cast<int>(metric), ", ", references.shape()[0], " x ", queries.shape()[0], " x ",
       queries.shape()[1], ", k ", k);
  const GuardedOutput indices(DType::i64, {queries.shape()[0], k});
  const GuardedOutput distances(dtype_of<T>, {queries.shape()[0], k});
  knn_into(team, indices.array().as<std::int64_t>(), distances.array(), references, queries, metric, call);
  const Verdict verdict = workloads::knn::verify(indices.array().as<std::int64_t>(), distances.array(),
                                                 references, queries, metric);
  CHECK_MESSAGE(verdict.right, verdict.detail);
}

template <class T>
Array<T> points(std::size_t count, std::size_t dimensions, T (*change)(T) = nullptr) {
  Array<T> array = random_array<T>({count, dimensions}, count);
  if (change != nullptr) std::ranges::transform(array.read(), array.write().begin(), change);
  return array;
}

// On a small grid far from the origin: many ties, which expanding into norms would lose.
template <class T>
T on_grid(T value) {
  return 1000000 + std::round(3 * value);
}

template <class T>
void check_awkward_searches(const Device& device, const CallOptions& call) {
  const bool tries_every_k = std::is_same_v<T, float>;  // each costs a build
  if (tries_every_k) check_search(device, call, points<T>(1, 1), points<T>(2, 1), 1);
  check_search(device, call, points<T>(5, 3), points<T>(0, 3), 2);
  check_search(device, call, points<T>(5, 3), points<T>(3, 3), 5);
  check_search(device, call, points<T>(301, 2, on_grid), points<T>(3, 2, on_grid), 7);
  if (skip_on_simulator()) return;
  check_search(device, call, points<T>(2503, 19), points<T>(131, 19), 7);
  check_search(device, call, points<T>(9001, 3, on_grid), points<T>(1, 3, on_grid), 7);
  if (tries_every_k) check_search(device, call, points<T>(2503, 19), points<T>(9, 19), 128);
  const auto overflowing = [](T value) { return value * std::numeric_limits<T>::max(); };
  check_search(device, call, points<T>(700, 2, overflowing), points<T>(3, 2, overflowing), 7);
}

TEST_CASE_TEMPLATE("neighbours are exact at awkward sizes", T, float, double) {
  on_every_variant("knn", {"few", std::string(name_of(dtype_of<T>))}, check_awkward_searches<T>);
  on_every_instruction_set([] { check_awkward_searches<T>(guarded_runtime().device("openmp"), {}); });
}

TEST_CASE("k may be as large as the references") {
  on_every_variant("knn", {"many", "f32"}, [](const Device& device, const CallOptions& call) {
    check_search(device, call, points<float>(300, 2, on_grid), points<float>(5, 2, on_grid), 300);
  });
}

TEST_CASE_TEMPLATE("the most similar come first, by the cosine and by the dot product", T, float, double) {
  const auto check = [](const Device& device, const CallOptions& call) {
    const auto small_whole = [](T value) { return std::round(2 * value); };  // ties, and points of zeros
    for (const Metric metric : {Metric::cosine, Metric::dot}) {
      check_search(device, call, points<T>(301, 2, small_whole), points<T>(7, 2, small_whole), 7, metric);
      if (skip_on_simulator()) continue;
      check_search(device, call, points<T>(1503, 37), points<T>(67, 37), 7, metric);
    }
  };
  on_every_variant("knn", {"many", std::string(name_of(dtype_of<T>))}, check);
  on_every_instruction_set([&] { check(guarded_runtime().device("openmp"), {}); });
}

TEST_CASE("similarities of a known case") {
  const auto references =
      Array<double>::copy_of(std::vector<double>{-3, 0, 30, 40, 0, 0, 2, 0, 0, 7}, {5, 2});
  const auto query = Array<double>::copy_of(std::vector<double>{4, 0}, {1, 2});
  for (const Device& device : devices()) {
    if (!device.info().f64) continue;
    const Neighbours by_angle = knn(device, references, query, 5, Metric::cosine);
    CHECK(std::ranges::equal(by_angle.indices.read(), std::vector{3, 1, 2, 4, 0}));
    CHECK(std::ranges::equal(by_angle.distances.read(), std::vector{1., 0.6, 0., 0., -1.},
                             [](double got, double expected) { return std::abs(got - expected) < 1e-15; }));
    const Neighbours by_product = knn(device, references, query, 5, Metric::dot);
    CHECK(std::ranges::equal(by_product.indices.read(), std::vector{1, 3, 2, 4, 0}));
    CHECK(std::ranges::equal(by_product.distances.read(), std::vector{120, 8, 0, 0, -12}));
    CHECK_FALSE(std::signbit(by_product.distances.read()[2]));
    CHECK_FALSE(
        workloads::knn::verify(by_product.indices, by_product.distances, references, query, Metric::cosine)
            .right);
  }
}

TEST_CASE("a tiny reference takes its place among the similar, and costs no second search") {
  const auto references =
      Array<float>::copy_of(std::vector{1.F, 0.F, 3e-30F, 4e-30F, 1.F, 1.F, -1.F, 0.F}, {4, 2});
  const auto queries = Array<float>::copy_of(std::vector{3.F, 4.F, 1.F, 0.F}, {2, 2});
  const auto with_tiny_query = Array<float>::copy_of(std::vector{3e-30F, 4e-30F, 1.F, 0.F}, {2, 2});
  for (const Device& device : devices()) {
    Report report;
    Neighbours found = knn(device, references, queries, 2, Metric::cosine, {.report = &report});
    CHECK(std::ranges::equal(found.indices.read(), std::vector{1, 2, 0, 2}));
    CHECK(std::ranges::none_of(
        report.notes, [](const std::string& note) { return core::contains(note, "searched again"); }));
    found = knn(device, references, with_tiny_query, 2, Metric::cosine, {.report = &report});
    CHECK(std::ranges::equal(found.indices.read(), std::vector{1, 2, 0, 2}));
    check_mentions(report.notes.at(report.notes.size() - 1), {"for 1 of the queries"});
  }
}

TEST_CASE("similarities are right where products underflow or overflow") {
  for (const Device& device : devices()) {
    for (const float unit : {1e-30F, 1e30F}) {
      const auto references =
          Array<float>::copy_of(std::vector{unit, 0.F, 2 * unit, -unit, 3 * unit, 3 * unit}, {3, 2});
      const auto query = Array<float>::copy_of(std::vector{unit, 0.F}, {1, 2});
      Report report;
      const Neighbours by_angle = knn(device, references, query, 3, Metric::cosine, {.report = &report});
      CHECK(std::ranges::equal(by_angle.indices.read(), std::vector{0, 1, 2}));
      CHECK(by_angle.distances.read()[2] == doctest::Approx(std::sqrt(0.5)));
      check_mentions(report.notes.at(report.notes.size() - 1), {"searched again"});
      CHECK(std::ranges::equal(knn(device, references, query, 3, Metric::dot).indices.read(),
                               std::vector{2, 1, 0}));
    }
  }
}

TEST_CASE("long rows are selected in parts, and large k in rounds") {
  if (skip_on_simulator()) return;
  const Array<float> falling({70001, 1});
  std::ranges::generate(falling.write(), [next = 70001.F]() mutable { return --next; });
  for (const Device& device : kernel_devices()) {
    const CallOptions call{.variant = "matrix"};
    check_search(device, call, points<float>(70001, 3), points<float>(1, 3), 10);
    check_search(device, call, points<float>(90001, 2, on_grid), points<float>(2, 2, on_grid), 2500);
    check_search(device, call, falling, points<float>(2, 1), 300);
    check_search(device, call, points<float>(5000, 5), points<float>(3, 5), 5000);
  }
}

// Every other query has more near neighbours than the filter has candidates, closer together than f16 can
// tell.
TEST_CASE_TEMPLATE("what the filter leaves in doubt is searched in full", T, float, double) {
  if (skip_on_simulator()) return;
  constexpr std::size_t kDimensions = 40;
  const Array<T> references = points<T>(3000, kDimensions);
  const Array<T> queries = points<T>(70, kDimensions);
  const auto crowd = [](const Array<T>& array, std::size_t every) {
    const auto values = array.write();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i / kDimensions % every == 0)
        values[i] = static_cast<T>(i % kDimensions % 3) * T{0.7} + values[i] / 4000;
    }
  };
  crowd(references, 10);
  crowd(queries, 2);
  for (const Device& device : kernel_devices()) {
    if (std::is_same_v<T, double> && !device.info().f64) continue;
    for (const Metric metric : {Metric::euclidean, Metric::cosine, Metric::dot})
      check_search(device, {.variant = "tensor"}, references, queries, 5, metric);
  }
}

TEST_CASE("points are checked once, and again after they are written") {
  for (const Device& device : kernel_devices()) {
    const Array<float> references = add(device, points<float>(50, 3), points<float>(50, 3));
    const Array<float> query = points<float>(1, 3);
    knn(device, references, query, 1);
    Array<float> poison({50, 3});
    poison.write()[7] = NAN;
    add_into(device, references, references, poison);
    check_refuses<InputError>([&] { knn(device, references, query, 1); }, {"row 2 of the references"});
    references.write()[7] = 0;
    knn(device, references, query, 1);
    references.write()[9] = INFINITY;
    check_refuses<InputError>([&] { knn(device, references, query, 1); }, {"row 3 of the references"});
  }
}

TEST_CASE("a list that overflows is made again") {
  if (skip_on_simulator()) return;
  for (const Device& device : kernel_devices()) {
    check_search(device, {.variant = "gpu", .parameters = {{"GROWTH", 100}}}, points<float>(9000, 3),
                 points<float>(20, 3), 7);
  }
}

TEST_CASE("neighbours are the same in slices and on a team") {
  if (skip_on_simulator()) return;
  const Runtime small({.memory_limit = 512 << 10});
  const auto references = points<float>(40000, 4, on_grid);
  const auto queries = points<float>(700, 4, on_grid);
  Report report;
  for (const Device& device : kernel_devices(small)) {
    check_search(device, {.report = &report}, references, queries, 9);
    CHECK(report.pieces > 20);
    check_search(device, {.variant = "tensor"}, points<float>(9000, 16), points<float>(20, 16), 9,
                 Metric::cosine);
  }
  check_search(guarded_runtime().team("opencl:0+openmp"), {.report = &report}, references, queries, 9);
  CHECK(report.pieces > 1);
}

TEST_CASE("the next slice is uploaded before the search of this one ends") {
  if (skip_on_simulator()) return;
  const Runtime small({.memory_limit = 1 << 20, .zero_copy = false});
  const auto references = points<float>(40000, 16);
  for (const Device& device : kernel_devices(small)) {
    const std::uint64_t before = device.activity().uploaded_bytes;
    std::optional<bool> overlapped;
    const auto progress = [&](double fraction) {
      if (overlapped) return;
      const auto has_two_slices = [&] {
        return static_cast<double>(device.activity().uploaded_bytes - before) >
               1.5 * fraction * static_cast<double>(references.size_bytes());
      };
      for (int turn = 0; turn < 3000 && !has_two_slices(); ++turn)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      overlapped = has_two_slices();
    };
    check_search(device, {.progress = progress}, references, points<float>(2, 16), 3);
    CHECK(overlapped == true);
  }
}

TEST_CASE("neighbours of a known case, and verifying finds a swapped tie") {
  const auto references = Array<double>::copy_of(std::vector<double>{9, 9, 3, 4, 0, 1, -4, 3}, {4, 2});
  const Array<double> origin({1, 2});
  const Neighbours found = knn(guarded_runtime().device("serial"), references, origin, 3);
  CHECK(std::ranges::equal(found.indices.read(), std::vector{2, 1, 3}));
  CHECK(std::ranges::equal(found.distances.read(), std::vector{1, 5, 5}));
  std::swap(found.indices.write()[1], found.indices.write()[2]);
  CHECK_FALSE(workloads::knn::verify(found.indices, found.distances, references, origin).right);
}

TEST_CASE_TEMPLATE("neighbours are right where squares underflow or overflow", T, float, double) {
  using Limits = std::numeric_limits<T>;
  const Array<T> origin({1, 1});
  for (const Device& device : devices()) {
    if (std::is_same_v<T, double> && !device.info().f64) continue;
    for (const T unit : {Limits::denorm_min(), std::sqrt(Limits::min()) / 1000000, Limits::max() / 4}) {
      const auto references =
          Array<T>::copy_of(std::vector<T>{Limits::max(), 2 * unit, -unit, 0, unit}, {5, 1});
      Report report;
      const Neighbours found = knn(device, references, origin, 5, {.report = &report});
      CHECK(std::ranges::equal(found.indices.read(), std::vector{3, 2, 4, 1, 0}));
      CHECK(std::ranges::equal(
          found.distances.read(), std::vector<T>{0, unit, unit, 2 * unit, Limits::max()},
          [](T got, T expected) { return std::abs(got - expected) <= expected * Limits::epsilon(); }));
      check_mentions(report.notes.at(report.notes.size() - 1), {"searched again"});
      std::swap(found.indices.write()[2], found.indices.write()[3]);
      CHECK_FALSE(workloads::knn::verify(found.indices, found.distances, references, origin).right);
    }
  }
  // Even their differences overflow.
  const auto far =
      Array<T>::copy_of(std::vector<T>{Limits::max(), Limits::max() / 2, Limits::lowest()}, {3, 1});
  CHECK(knn(guarded_runtime().device("serial"), far, far, 2).indices.read()[5] == 1);
  // A point that meets only itself is no reason to search again.
  const auto sparse = Array<T>::copy_of(std::vector<T>{Limits::min(), 1, 2}, {3, 1});
  Report report;
  knn(guarded_runtime().device("serial"), sparse, sparse, 2, {.report = &report});
  CHECK(report.notes.empty());
}

TEST_CASE("knn names the numbers that it refuses") {
  const Device device = guarded_runtime().device("serial");
  const auto good = points<float>(5, 3);
  check_refuses<InputError>([&] { knn(device, good, good, 0); }, {"k is 0", "5"});
  check_refuses<InputError>([&] { knn(device, good, good, 6); }, {"k is 6", "5"});
  check_refuses<InputError>([&] { knn(device, good, points<float>(5, 2), 1); }, {"3 dimensions", "2"});
  const auto bad = good.clone();
  bad.write()[10] = NAN;
  check_refuses<InputError>([&] { knn(device, bad, good, 1); }, {"row 3 of the references", "NaN"});
  bad.write()[3] = -INFINITY;
  check_refuses<InputError>([&] { knn(device, good, bad, 1); }, {"row 1 of the queries", "infinity"});
}

}  // namespace
}  // namespace polykern::test
