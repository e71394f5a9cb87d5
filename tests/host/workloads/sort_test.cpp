#include <bit>
#include <limits>
#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "host/workloads/sort/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

// Any bits at all, and among them many copies of the values at the ends and the middle of the order.
template <class T>
Array<T> awkward_keys(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const T special[] = {0,
                       std::bit_cast<T>(~(~Bits{0} >> 1)),
                       std::bit_cast<T>(~Bits{0}),
                       Limits::max(),
                       Limits::lowest(),
                       Limits::infinity(),
                       Limits::quiet_NaN(),
                       Limits::denorm_min()};
  Array<T> keys({count});
  for (std::size_t i = 0; T & key : keys.write()) {
    const std::uint64_t bits = random_bits(count, i++);
    key = bits % 3 == 0 ? special[bits >> 61] : std::bit_cast<T>(static_cast<Bits>(bits));
  }
  return keys;
}

void check_sorts(const Device& device, const CallOptions& call, const AnyArray& keys, bool indexed) {
  CAPTURE(keys.size());
  SortOptions options{.call = call};
  if (indexed) options.indices.emplace(keys.shape());
  const GuardedOutput sorted(keys.dtype(), keys.shape());
  sort_into(device, sorted.array(), keys, options);
  const Verdict verdict = workloads::sort::verify(sorted.array(), keys, options.indices);
  CHECK_MESSAGE(verdict.right, verdict.detail);
  const AnyArray in_place = keys.clone();
  sort_into(device, in_place, in_place, options);
  CHECK(std::ranges::equal(in_place.read_bytes(), sorted.array().read_bytes()));
}

TEST_CASE_TEMPLATE("sort is stable at awkward sizes", T, std::uint32_t, std::int32_t, float, std::uint64_t,
                   std::int64_t, double) {
  on_every_variant("sort", {std::string(name_of(dtype_of<T>))},
                   [](const Device& device, const CallOptions& call) {
                     for (const std::size_t count : {0, 1, 2, 33, 2049, 70001}) {
                       if (count > 2049 && skip_on_simulator()) continue;
                       check_sorts(device, call, awkward_keys<T>(count), true);
                       if (std::is_same_v<T, float>) check_sorts(device, call, awkward_keys<T>(count), false);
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

TEST_CASE("sort keeps numpy's order") {
  const std::vector<double> keys{-NAN, 0.0, INFINITY, -0.0, -1, NAN, 0.0, -INFINITY};
  for (const Device& device : devices()) {
    if (!device.info().f64) continue;
    const Array<std::int64_t> indices({keys.size()});
    sort(device, Array<double>::borrow(keys), {indices});
    CHECK(std::ranges::equal(indices.read(), std::vector{7, 4, 1, 3, 6, 2, 0, 5}));
  }
}

TEST_CASE("verifying a sort finds lost keys and swapped zeros") {
  const auto floats = [](const std::vector<float>& values) { return Array<float>::copy_of(values); };
  CHECK_FALSE(workloads::sort::verify(floats({1, 1}), floats({2, 1}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({2, 1}), floats({2, 1}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({-0.0F, 0}), floats({0, -0.0F}), {}).right);
  CHECK_FALSE(workloads::sort::verify(floats({1, 1}), floats({1, 1}), Array<std::int64_t>({2})).right);
}

TEST_CASE("sort refuses other shapes and types, and a device that is too small") {
  const Device device = Runtime({.memory_limit = 1 << 20}).device("opencl:0");
  check_refuses<InputError>([&] { sort(device, Array<float>({2, 3})); }, {"(2, 3)"});
  check_refuses<InputError>([&] { sort(device, Array<std::uint8_t>({2})); }, {"u8", "u32"});
  check_refuses<InputError>([&] { sort(device, Array<float>({2}), {Array<std::int64_t>({3})}); },
                            {"(2,)", "(3,)"});
  check_refuses<OutOfMemoryError>([&] { sort(device, Array<float>({1 << 21})); }, {"25 MiB", "1 MiB"});
}

}  // namespace
}  // namespace polykern::test
