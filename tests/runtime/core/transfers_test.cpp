// Slices, and the copies and fills that a caller asks for.
#include <numeric>
#include <thread>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

Array<int> ints_of(const AnyArray& whole, std::size_t first, std::size_t count) {
  return whole.slice(first * sizeof(int), DType::i32, {count}).as<int>();
}

std::vector<int> copied_out(const AnyArray& array) {
  std::vector<int> values(array.size());
  array.copy_to(std::as_writable_bytes(std::span(values)));
  return values;
}

}  // namespace

TEST_CASE("uploads, copies, fills and kernels change a slice, and nothing around it") {
  for (const bool zero_copy : {false, true}) {
    for (const Device& device : program_devices(Runtime({.zero_copy = zero_copy}))) {
      INFO(device.info().id);
      const std::size_t aligned = device.info().alignment_bytes / sizeof(int);
      std::vector<int> model(aligned + 64);
      std::iota(model.begin(), model.end(), 0);
      const Array<int> whole = Array<int>::copy_of(model);
      const Kernel negate =
          device.build("kernel void k(global int* to, global const int* from) { *to = -*from; }").kernel("k");

      const std::array sent{70, 80};
      device.upload(ints_of(whole, 0, 2), std::as_bytes(std::span(sent)));
      negate.launch({.global = 1}, out(ints_of(whole, aligned, 1)), in(ints_of(whole, 0, 1)));
      device.copy(ints_of(whole, 5, 2), ints_of(whole, 1, 2));
      const Event last = device.fill(ints_of(ints_of(whole, 7, 9), 2, 1), std::byte{0xff});
      while (!last.done()) std::this_thread::yield();
      CHECK(copied_out(ints_of(whole, 4, 3)) == std::vector{4, 80, 2});
      ints_of(whole, 11, 1).write()[0] = 33;
      model[0] = 70, model[1] = model[5] = 80, model[6] = 2, model[9] = -1, model[11] = 33,
      model[aligned] = -70;
      CHECK(copied_out(whole) == model);

      CHECK_THROWS_AS(negate.launch({.global = 1}, out(ints_of(whole, 1, 1)), in(whole)), InputError);
      CHECK_THROWS_AS(device.copy(ints_of(whole, 0, 2), ints_of(whole, 1, 2)), InputError);
      CHECK_THROWS_AS(device.copy(ints_of(whole, 0, 2), ints_of(whole, 4, 3)), InputError);
      CHECK_THROWS_AS(ints_of(whole, model.size(), 1), InputError);
    }
  }
}

TEST_CASE("a mark and a timed launch tell when they were reached") {
  for (const Device& device : program_devices()) {
    const Kernel idle = device.build("kernel void idle(int unused) {}").kernel("idle");
    const auto before = std::chrono::steady_clock::now();
    const Event launch = idle.launch({.global = 1, .timed = true}, 0);
    const Event mark = device.mark();
    const std::array times{before, launch.start_time(),
                           std::chrono::steady_clock::now() + std::chrono::milliseconds(1)};
    CHECK(std::ranges::is_sorted(times));
    CHECK(mark.start_time() > before);
    CHECK(mark.done());
  }
}

}  // namespace polykern::test
