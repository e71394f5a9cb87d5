#include <bit>
#include <limits>
#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "host/workloads/sort/backends.hpp"
#include "host/workloads/sort/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

// Any bits at all, and among them many copies of the values at the ends and the middle of the order.
template <class T>
Array<T> awkward_keys(std::size_t count) {
  using Bits = workloads::sort::BitsOf<T>;
  constexpr Bits kAll = std::numeric_limits<Bits>::max();
  constexpr Bits kSign = kAll / 2 + 1;
  Bits infinity = 2;
  if constexpr (!std::is_integral_v<T>) infinity = std::bit_cast<Bits>(static_cast<T>(HUGE_VAL));
  const Bits special[] = {0,
                          1,
                          kSign - 1,
                          kSign,
                          kAll,
                          infinity,
                          static_cast<Bits>(kSign | infinity),
                          static_cast<Bits>(infinity + 1)};
  Array<T> keys({count});
  for (std::size_t i = 0; T & key : keys.write()) {
    const std::uint64_t bits = random_bits(count, i++);
    key = std::bit_cast<T>(bits % 3 == 0 ? special[bits >> 61] : static_cast<Bits>(bits));
  }
  return keys;
}

void check_sorts(const Device& device, const CallOptions& call, const AnyArray& keys, bool indexed,
                 bool descending = false) {
  CAPTURE(keys.size());
  SortOptions options{.call = call, .descending = descending};
  if (indexed) options.indices.emplace(keys.shape());
  const GuardedOutput sorted(keys.dtype(), keys.shape());
  sort_into(device, sorted.array(), keys, options);
  const Verdict verdict = workloads::sort::verify(sorted.array(), keys, options.indices, descending);
  CHECK_MESSAGE(verdict.right, verdict.detail);
  const AnyArray in_place = keys.clone();
  sort_into(device, in_place, in_place, options);
  CHECK(std::ranges::equal(in_place.read_bytes(), sorted.array().read_bytes()));
}

TEST_CASE_TEMPLATE("sort is stable at awkward sizes", T, std::int8_t, std::uint16_t, Half, std::uint32_t,
                   std::int32_t, float, std::uint64_t, std::int64_t, double) {
  on_every_variant("sort", {std::string(name_of(dtype_of<T>))},
                   [](const Device& device, const CallOptions& call) {
                     for (const std::size_t count : {0, 1, 2, 33, 2049, 4096, 8191, 70001}) {
                       if (count > 2049 && skip_on_simulator()) continue;
                       check_sorts(device, call, awkward_keys<T>(count), true);
                       if (std::is_same_v<T, float>) check_sorts(device, call, awkward_keys<T>(count), false);
                     }
                   });
}

TEST_CASE_TEMPLATE("a descending sort is stable", T, std::uint8_t, std::int16_t, Half, float, std::int64_t) {
  on_every_variant("sort", {std::string(name_of(dtype_of<T>))},
                   [](const Device& device, const CallOptions& call) {
                     for (const std::size_t count : {1, 33, 2049, 70001}) {
                       if (count > 2049 && skip_on_simulator()) continue;
                       check_sorts(device, call, awkward_keys<T>(count), !std::is_same_v<T, Half>, true);
                     }
                   });
}

TEST_CASE("sort is right for many keys, and for equal ones") {
  if (skip_on_simulator()) return;
  on_every_variant("sort", {"u32"}, [](const Device& device, const CallOptions& call) {
    check_sorts(device, call, random_array<std::uint32_t>({600011}, 1), false);
    check_sorts(device, call, Array<std::uint32_t>({66000}), true);
  });
}

// On a GPU, work-groups then wait for others that are in flight, within a pass and across passes.
TEST_CASE("sorting millions of keys gives one answer, time after time") {
  if (skip_on_simulator()) return;
  for (const Device& device : kernel_devices()) {
    const bool is_gpu = device.info().type == DeviceType::gpu;
    for (const std::size_t count : {300007, 3000017}) {
      const Array<float> keys = awkward_keys<float>(count);
      for (int turn = 0; turn < (is_gpu ? 10 : 1); ++turn) check_sorts(device, {}, keys, true);
    }
  }
}

TEST_CASE_TEMPLATE("sort streams keys that exceed the device's memory", T, std::uint8_t, Half, float,
                   std::int64_t) {
  if (skip_on_simulator()) return;
  const Array<T> keys = awkward_keys<T>(400003);
  for (const std::size_t limit : {200 << 10, 700 << 10}) {
    for (const Device& device : kernel_devices(Runtime({.memory_limit = limit}))) {
      for (const bool indexed : {false, true}) {
        Report report;
        check_sorts(device, {.report = &report}, keys, indexed, std::is_same_v<T, float>);
        CHECK(report.pieces > 1);
        check_mentions(report.notes.back(), {std::to_string(report.pieces) + " sorted runs"});
      }
    }
  }
}

TEST_CASE("runs of any number and lengths merge stably") {
  const Device serial = Runtime().device("serial");
  for (const std::vector<std::size_t>& bounds :
       std::vector<std::vector<std::size_t>>{{0, 1, 2},
                                             {0, 1, 140000},
                                             {0, 139999, 140000},
                                             {0, 5, 70000, 140001},
                                             {0, 9, 10, 65536, 131072, 131073}}) {
    const Array<float> keys = awkward_keys<float>(bounds.back());
    const Array<float> sorted(keys.shape());
    const Array<std::int64_t> indices(keys.shape());
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
      const Array<std::int64_t> order({bounds[run + 1] - bounds[run]});
      const auto part =
          sort(serial, Array<float>::copy_of(keys.read().subview(bounds[run], order.size())), {order});
      std::ranges::copy(part.read(), &sorted.write()[bounds[run]]);
      std::ranges::copy(order.read(), &indices.write()[bounds[run]]);
    }
    workloads::sort::merge_sorted_runs({{sorted, indices}, keys}, bounds, {});
    const Verdict verdict = workloads::sort::verify(sorted, keys, indices);
    CHECK_MESSAGE(verdict.right, verdict.detail);

    const std::stop_source stopped;
    stopped.request_stop();
    CHECK_THROWS_AS(
        workloads::sort::merge_sorted_runs({{sorted, indices}, keys}, bounds, stopped.get_token()),
        Cancelled);
  }
}

TEST_CASE("a team gives a sort that fits to one member") {
  Report report;
  sort(Runtime().team("opencl:0+openmp"), random_array<float>({20000}, 1), {.call = {.report = &report}});
  CHECK(report.pieces == 1);
}

TEST_CASE("sort keeps numpy's order") {
  const std::vector<double> keys{-NAN, 0.0, INFINITY, -0.0, -1, NAN, 0.0, -INFINITY};
  for (const Device& device : devices()) {
    if (!device.info().f64) continue;
    const Array<std::int64_t> indices({keys.size()});
    sort(device, Array<double>::borrow(keys), {indices});
    CHECK(std::ranges::equal(indices.read(), std::vector{7, 4, 1, 3, 6, 2, 0, 5}));
    sort(device, Array<double>::borrow(keys).converted(DType::f16).as<Half>(),
         {.indices = indices, .descending = true});
    CHECK(std::ranges::equal(indices.read(), std::vector{2, 1, 3, 6, 4, 7, 0, 5}));
  }
}

TEST_CASE("verifying a sort finds lost keys and swapped zeros") {
  const auto floats = [](const std::vector<float>& values) { return Array<float>::copy_of(values); };
  CHECK_FALSE(workloads::sort::verify(floats({1, 1}), floats({2, 1}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({2, 1}), floats({2, 1}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({-0.0F, 0}), floats({0, -0.0F}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({1, 1}), floats({1, 1}), Array<std::int64_t>({2})).right);
  CHECK_FALSE(workloads::sort::verify(floats({1, 2}), floats({2, 1}), {}, true).right);

  // Far enough apart for different threads to check them.
  const Array<float> zeros({200000});
  const Array<float> swapped({200000});
  zeros.write()[5] = swapped.write()[65536 + 5] = -0.0F;
  CHECK(workloads::sort::verify(zeros, zeros, {}).right);
  CHECK_FALSE(workloads::sort::verify(swapped, zeros, {}).right);
  zeros.write()[65535] = 1;
  CHECK_FALSE(workloads::sort::verify(zeros, zeros, {}).right);
}

TEST_CASE("sort refuses other shapes and types, and a device that is too small") {
  const Device device = Runtime({.memory_limit = 16 << 10}).device("opencl:0");
  check_refuses<InputError>([&] { sort(device, Array<float>({2, 3})); }, {"(2, 3)"});
  check_refuses<InputError>([&] { sort(device, Array<std::complex<float>>({2})); }, {"c64", "u32"});
  check_refuses<InputError>([&] { sort(device, Array<float>({2}), {Array<std::int64_t>({3})}); },
                            {"(2,)", "(3,)"});
  check_refuses<OutOfMemoryError>([&] { sort(device, Array<float>({1 << 21})); },
                                  {"25 MiB", "16 KiB", "even for one piece"});
}

}  // namespace
}  // namespace polykern::test
