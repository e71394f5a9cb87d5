#include <algorithm>
#include <numeric>
#include <polykern/interop.hpp>
#include <polykern/polykern.hpp>
#include <thread>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/memory.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr std::string_view kSource = R"(
  __kernel void increment(__global int* values) { values[get_global_id(0)] += 1; }
  __kernel void copy(__global int* to, __global const int* from) { to[get_global_id(0)] = from[get_global_id(0)]; })";

Array<int> counting(std::size_t size) {
  Array<int> array({size});
  const HostView<int> values = array.write();
  std::iota(values.begin(), values.end(), 0);
  return array;
}

bool counts_from(const Array<int>& array, int first) {
  return std::ranges::all_of(array.read(), [&](int value) { return value == first++; });
}

}  // namespace

TEST_CASE("a long loop moves its data twice, or in place not at all") {
  const int steps = small_only() ? 20 : 10000;
  for (const bool zero_copy : {false, true}) {
    for (const Device& device : kernel_devices(Runtime({.zero_copy = zero_copy}))) {
      const Kernel increment = device.build(kSource).kernel("increment");
      const Array<int> values = counting(100);
      for (int step = 0; step < steps; ++step) increment.launch({.global = values.size()}, inout(values));
      CHECK(counts_from(values, steps));
      CHECK(counts_from(values, steps));
      const std::uint64_t expected = zero_copy && device.info().unified_memory ? 0 : 1;
      CHECK(device.activity().uploads == expected);
      CHECK(device.activity().downloads == expected);
    }
  }
}

TEST_CASE("100,000 launches, with new arrays and events all along, leave memory where it was") {
  if (skip_on_simulator()) return;
  if (kSanitized) return skip("a sanitizer holds on to freed memory");
  for (const bool zero_copy : {false, true}) {
    for (const Device& device : kernel_devices(Runtime({.zero_copy = zero_copy}))) {
      const Program program = device.build(kSource);
      const Kernel increment = program.kernel("increment");
      const Array<int> values = counting(100);
      const auto launch = [&](int times) {
        for (int step = 0; step < times; ++step) {
          increment.launch({.global = values.size(), .timed = step % 2 == 0}, inout(values));
          if (step % 20 == 0)
            program.kernel("copy").launch({.global = 100}, out(Array<int>({100})), in(values));
        }
        device.finish();
        return resident_bytes();
      };
      const std::size_t settled = launch(20'000);
      CHECK(launch(100'000) < settled + (2 << 20));  // 21 bytes a launch
      CHECK(counts_from(values, 120'000));
    }
  }
}

TEST_CASE("large arrays survive the trip through pinned buffers, and between devices") {
  const std::size_t size = small_only() ? 70001 : 5000011;
  const Array<int> values = counting(size);
  int rounds = 0;
  for (const bool zero_copy : {false, true, false}) {
    for (const Device& device : kernel_devices(Runtime({.zero_copy = zero_copy}))) {
      device.build(kSource).kernel("increment").launch({.global = size}, inout(values));
      ++rounds;
    }
  }
  CHECK(counts_from(values.clone(), rounds));  // every Runtime is gone by now
}

TEST_CASE("a new array is zeros wherever it is first read, and a host write reaches the device") {
  for (const Device& device : kernel_devices(Runtime({.zero_copy = false}))) {
    const Kernel increment = device.build(kSource).kernel("increment");
    increment.launch({.global = 33}, inout(counting(33)));  // leaves a used block in the pool
    const Array<int> values({33});
    increment.launch({.global = 33}, inout(values));
    CHECK(std::ranges::count(values.read(), 1) == 33);
    values.write()[5] = 70;
    increment.launch({.global = 33}, inout(values));
    CHECK(values.read()[5] == 71);
  }
}

TEST_CASE("at the memory limit idle arrays are saved and evicted") {
  for (const Device& device : kernel_devices(Runtime({.memory_limit = 10000, .zero_copy = false}))) {
    const Kernel increment = device.build(kSource).kernel("increment");
    const std::vector arrays{counting(1000), counting(1000), counting(1000), counting(1000)};
    for (int round = 0; round < 3; ++round) {
      for (const Array<int>& array : arrays) increment.launch({.global = 1000}, inout(array));
    }
    for (const Array<int>& array : arrays) CHECK(counts_from(array, 3));
    check_refuses<OutOfMemoryError>([&] { increment.launch({.global = 1}, inout(counting(3000))); },
                                    {"11.7 KiB", "9.77 KiB"});
  }
}

TEST_CASE("borrowed memory gets its results, aligned or not, and const memory is only read") {
  for (const Device& device : kernel_devices(Runtime())) {
    const Kernel increment = device.build(kSource).kernel("increment");
    std::vector<int> memory(200, 4);
    for (std::size_t offset = 0; offset < 32; ++offset) {
      increment.launch({.global = 100}, inout(Array<int>::borrow(std::span(memory).subspan(offset, 100))));
    }
    CHECK(memory[50] == 36);
    CHECK(memory[199] == 4);
    const Array<int> fixed = Array<int>::borrow(std::as_const(memory));
    check_refuses<InputError>([&] { increment.launch({.global = 1}, inout(fixed)); }, {"const"});
    check_refuses<InputError>([&] { fixed.write(); }, {"const"});
  }
}

TEST_CASE("a launch that conflicts with a live view throws, and leaves the arrays usable") {
  for (const Device& device : kernel_devices()) {
    const Kernel copy = device.build(kSource).kernel("copy");
    const Array<int> from = counting(8);
    const Array<int> to({8});
    {
      const auto reading = from.read();
      copy.launch({.global = 8}, out(to), in(from));
      check_refuses<InputError>([&] { copy.launch({.global = 8}, out(from), in(to)); }, {"read()"});
      const auto writing = to.write();
      check_refuses<InputError>([&] { copy.launch({.global = 8}, out(Array<int>({8})), in(to)); },
                                {"write()"});
    }
    CHECK(counts_from(to, 0));
  }
}

TEST_CASE("sixteen threads share a device, a kernel and an input") {
  const int rounds = small_only() ? 2 : 100;
  for (const bool zero_copy : {false, true}) {
    for (const Device& device : kernel_devices(Runtime({.zero_copy = zero_copy}))) {
      if (zero_copy && skip_on_simulator()) continue;
      const Program program = device.build(kSource);
      const Array<int> shared = counting(257);
      std::atomic<int> right{0};
      std::vector<std::jthread> threads;
      for (int thread = 0; thread < 16; ++thread) {
        threads.emplace_back([&] {
          for (int round = 0; round < rounds; ++round) {
            const Array<int> own({257});
            program.kernel("copy").launch({.global = 257}, out(own), in(shared));
            program.kernel("increment").launch({.global = 257}, inout(own));
            right += counts_from(own, 1) ? 1 : 0;
          }
        });
      }
      threads.clear();
      CHECK(right.load() == 16 * rounds);
    }
  }
}

TEST_CASE("imported and exported host memory is current after synchronize_shared") {
  for (const Device& device : devices()) {
    CAPTURE(device.info().id);
    auto values = std::make_shared<std::array<int, 4>>();
    const std::weak_ptr<void> alive = values;
    int* const theirs = values->data();
    std::optional<AnyArray> imported = import_memory(
        {{}, reinterpret_cast<std::byte*>(theirs), 4 * sizeof(int), true, std::move(values)}, DType::i32);
    const AnyArray own(DType::i32, {4});
    const SharedMemory exported = export_memory(own.slice(sizeof(int), DType::i32, {3}));
    for (int step = 1; step <= 2; ++step) {
      theirs[1] = step;
      for (const AnyArray& array : {*imported, own}) synchronize_shared(array);
      assign(device, own, own + *imported);
      for (const AnyArray& array : {*imported, own}) synchronize_shared(array);
    }
    CHECK(*reinterpret_cast<const int*>(exported.address) == 3);
    CHECK(overlap(own, import_memory(exported, DType::i32)));
    CHECK(!alive.expired());
    imported.reset();
    CHECK(alive.expired());
    if (device.info().backend != Backend::cuda)
      check_refuses<UnsupportedError>([&] { export_memory(own, device); }, {"only CUDA"});
  }
}

TEST_CASE("a freed result's host memory serves the next result, and never an array of zeros") {
  const Shape shape{(1 << 20) + 1};
  std::ranges::fill(AnyArray::uninitialized(DType::u8, shape).write_bytes(), std::byte{7});
  CHECK(Array<std::uint8_t>(shape).read()[9] == 0);
  const AnyArray next = AnyArray::uninitialized(DType::u8, shape);
  CHECK(next.read_bytes()[9] == std::byte{7});
  CHECK(AnyArray::uninitialized(DType::u8, shape).read_bytes().data() != next.read_bytes().data());
}

TEST_CASE("arrays refuse sizes and conversions that lose something") {
  check_refuses<InputError>([] { Array<double>({std::size_t{1} << 40, std::size_t{1} << 40}); },
                            {"overflows"});
  check_refuses<OutOfMemoryError>([] { Array<double>({std::size_t{1} << 50}).read(); }, {"8 PiB"});
  check_refuses<InputError>([] { counting(6).reshaped({4, 2}); }, {"(4, 2)", "6"});
  check_refuses<InputError>([] { counting(6).as<float>(); }, {"i32", "f32"});
  check_refuses<InputError>([] { counting(300).converted(DType::u8); }, {"element 256"});
  check_refuses<InputError>([] { Array<double>::copy_of(std::vector{1.0, 2.5}).converted(DType::i64); },
                            {"element 1"});
}

TEST_CASE("every f16 converts to f32 and back, and ties round to even") {
  for (unsigned bits = 0; bits < 0x7c01; ++bits) {
    Half half{};
    half.bits = static_cast<std::uint16_t>(bits);
    if (Half(static_cast<float>(half)).bits != bits) FAIL("lost ", bits);
  }
  CHECK(static_cast<float>(Half(2049.0)) == 2048);
  CHECK(static_cast<float>(Half(2051.0)) == 2052);
  CHECK(static_cast<float>(Half(-0x1p-24)) == -0x1p-24F);
  CHECK(Half(65520.0).bits == 0x7c00);
}

}  // namespace polykern::test
