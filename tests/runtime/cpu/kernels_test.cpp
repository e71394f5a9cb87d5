// Kernels on `openmp` and `serial`: what the host target does in its own way.
#include <future>
#include <numeric>
#include <polykern/polykern.hpp>

#include "runtime/cpu/sanitizers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

std::vector<Device> host_devices() { return Runtime({.threads = 3}).devices("openmp,serial"); }

// Runs `k(global int* o, ...)`, and returns an element for each work-item.
template <class... More>
std::vector<int> results_of(const Device& device, std::string_view text, const Range& range, More... more) {
  const Array<int> results({range.global[0] * range.global[1] * range.global[2]});
  device.build(text).kernel("k").launch(range, inout(results), more...);
  const auto values = results.read();
  return {values.begin(), values.end()};
}

template <class Formula>
std::vector<int> tabulated(int count, Formula formula) {
  std::vector<int> values(count);
  for (int index = 0; index < count; ++index) values[index] = formula(index);
  return values;
}

TEST_CASE("a sanitizer's fault is told even where its line's name is no path") {
  const std::string line = std::string(5000, 'k') + ":3";
  const std::string report = "runtime error: shift\n  in " + std::string(cpu::kLibraryFile) + " at " + line +
                             "\npolykern: in work-item (1)\n";
  CHECK(cpu::fault_in(report) == line + ": work-item (1) has undefined behaviour: shift");
}

TEST_CASE("the host devices build programs, and runs_kernels stays as released") {
  for (const Device& device : host_devices()) {
    CHECK(device.info().capabilities().builds_programs);
    CHECK(!device.info().runs_kernels());
  }
}

TEST_CASE("barriers work in loops and in called functions, with any size of group") {
  constexpr std::string_view kText = R"(
    __attribute__((noinline)) float passed_on(local float* ring, float value);
    kernel void k(global int* o, local float* ring) {
      float value = get_global_id(0);
      for (int turn = 0; turn < 5; ++turn) value = passed_on(ring, value) + 1;
      o[get_global_id(0)] = value;
    }
    float passed_on(local float* ring, float value) {
      ring[get_local_id(0)] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = ring[(get_local_id(0) + 1) % get_local_size(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      return value;
    })";
  for (const Device& device : host_devices()) {
    for (const int size : {1, 7, 1024, 33}) {
      CHECK(results_of(device, kText, {std::size_t(size) * 9, size}, local(sizeof(float) * size)) ==
            tabulated(9 * size, [&](int id) { return id / size * size + (id + 5) % size + 5; }));
    }
  }
}

TEST_CASE("work-items that return before a barrier do not hold up the rest, as on a GPU") {
  constexpr std::string_view kText = R"(kernel void k(global int* o) {
      local int last;
      if (get_global_id(0) % 3 == 0) return;
      if (get_local_id(0) == 5) last = get_group_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      o[get_global_id(0)] = 1 + last;
    })";
  for (const Device& device : host_devices())
    CHECK(results_of(device, kText, {600, 6}) ==
          tabulated(600, [](int id) { return id % 3 == 0 ? 0 : 1 + id / 6; }));
}

TEST_CASE("each work-item's stack is as large as its private arrays need") {
  constexpr std::string_view kText = R"(
    __attribute__((noinline)) int kept(int id) {
      volatile int own[50000];
      for (int i = 0; i < 50000; ++i) own[i] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      int same = 0;
      for (int i = 0; i < 50000; ++i) same += own[i] == id;
      return same;
    }
    kernel void k(global int* o) { o[get_global_id(0)] = kept(get_global_id(0)); })";
  for (const Device& device : host_devices())
    CHECK(results_of(device, kText, {32, 16}) == std::vector(32, 50000));
}

TEST_CASE("a kernel has its own stack size when its name contains another's") {
  const Program program = host_devices().front().build(R"(
    kernel void blur(global int* o) { o[0] = 1; }
    kernel void ocl_blur(global int* o) {
      volatile int own[20000];
      own[o[0]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      o[0] = own[o[1]];
    })");
  CHECK(program.kernel("blur").info().private_memory_bytes < 1000);
  CHECK(program.kernel("ocl_blur").info().private_memory_bytes >=
        80000 - 128);  // the red zone is not counted
}

TEST_CASE("a sub-group's work-items meet again after branches, loops and calls") {
  constexpr std::string_view kText = R"(
    int present(void) { return sub_group_non_uniform_reduce_add(1); }
    kernel void k(global int* o) {
      const int lane = get_sub_group_local_id();
      int digits = lane < 5 ? present() : present();
      int turns = 0;
      for (int turn = 0; turn < lane % 4; ++turn) turns += present();
      for (int turn = 0; turn < 2; ++turn) {
        digits += 100 * present();
        if (lane == 3) turns += present() - 1;
      }
      o[get_global_id(0)] = digits + 10000 * turns;
    })";
  constexpr std::array kTurns{0, 24, 24 + 16, 24 + 16 + 8};
  for (const Device& device : host_devices()) {
    CHECK(results_of(device, kText, {128, 64}) ==
          tabulated(128, [&](int id) { return (id % 32 < 5 ? 5 : 27) + 6400 + 10000 * kTurns.at(id % 4); }));
  }
}

TEST_CASE("a work-group may wait for the one before it") {
  constexpr std::string_view kText = R"(kernel void k(volatile global int* o) {
      const size_t id = get_global_id(0);
      while (id != 0 && o[id - 1] == 0) continue;
      o[id] = id == 0 ? 1 : o[id - 1] + 1;
    })";
  for (const Device& device : host_devices())
    CHECK(results_of(device, kText, {500, 1}) == tabulated(500, [](int id) { return id + 1; }));
}

TEST_CASE("a lock made of exchanges protects plain memory") {
  constexpr std::string_view kText = R"(kernel void k(global int* o, global int* lock) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) continue;
      o[0] += 1;
      atomic_xchg(lock, 0);
    })";
  CHECK(results_of(host_devices().front(), kText, {100'000, 1}, inout(Array<int>({1})))[0] == 100'000);
}

TEST_CASE("a kernel is built again for arrays that overlap, and for ids past 31 bits") {
  for (const Device& device : Runtime({.cache_folder = ""}).devices("openmp")) {
    const Kernel kernel = device
                              .build(R"(kernel void k(global long* a, global long* b) {
      const size_t i = get_global_id(0) - get_global_offset(0);
      a[i] = 1;
      b[i] = get_global_id(0);
      a[i] += 10; })")
                              .kernel("k");
    const Array<std::int64_t> a({64});
    const Array<std::int64_t> b({64});
    kernel.launch({.global = 64, .offset = INT_MAX - 64}, inout(a), inout(b));
    CHECK(std::pair(a.read()[63], b.read()[63]) == std::pair<std::int64_t, std::int64_t>(11, INT_MAX - 1));
    CHECK(device.activity().compilations == 1);
    kernel.launch({.global = 64}, inout(a), inout(a));
    CHECK(a.read()[63] == 73);
    for (const std::int64_t offset : {std::int64_t{INT_MAX} - 63, std::int64_t{1} << 40}) {
      kernel.launch({.global = 64, .offset = offset}, inout(a), inout(b));
      CHECK(b.read()[63] == offset + 63);
    }
    CHECK(device.activity().compilations == 2);
  }
}

TEST_CASE("borrowed memory need not be aligned, and a memory limit is for devices alone") {
  std::vector<float> values(4097, 1);
  {
    const auto array = Array<float>::borrow(std::span(values).subspan(1));
    Runtime({.memory_limit = 1024})
        .device("openmp")
        .build("kernel void k(global float16* p) { p[get_global_id(0)] *= 2; }")
        .kernel("k")
        .launch({.global = 256}, inout(array));
  }
  CHECK(std::accumulate(values.begin(), values.end(), 0.0F) == 1 + 2 * 4096);
}

TEST_CASE("-cl-denorms-are-zero holds for its own launches alone") {
  for (const Device& device : host_devices()) {
    for (const bool flushes : {true, false}) {
      const Array<float> halved({600});
      device
          .build("kernel void k(global float* o, float x) { o[get_global_id(0)] = x / 2; }",
                 {.opencl_options = flushes ? "-cl-denorms-are-zero" : ""})
          .kernel("k")
          .launch({600, 1}, out(halved), 0x1p-126F);
      CHECK(std::ranges::count(halved.read(), flushes ? 0.0F : 0x1p-127F) == 600);
    }
  }
}

TEST_CASE("threads may launch on one device at once") {
  const Device device = host_devices().front();
  const auto launch = [&](int value) {
    return results_of(device, R"(kernel void k(global int* o, int value) {
      local int shared;
      if (get_local_id(0) == 9) shared = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      o[get_global_id(0)] = shared; })",
                      {4000, 10}, value);
  };
  std::vector<std::future<std::vector<int>>> launches;
  for (int value = 0; value < 4; ++value) launches.push_back(std::async(std::launch::async, launch, value));
  for (int value = 0; value < 4; ++value) CHECK(launches[value].get() == std::vector(4000, value));
}

TEST_CASE("a GPU's assembly stops only its own kernel") {
  const Program program =
      host_devices().front().build(R"(kernel void plain() { asm volatile("" ::: "memory"); }
    kernel void lane(global uint* o) { asm("mov.u32 %0, %%laneid;" : "=r"(*o)); })");
  CHECK(program.kernel("plain").info().name == "plain");
  check_refuses<UnsupportedError>([&] { program.kernel("lane"); },
                                  {"source:2", "assembly", "the host lacks"});
}

}  // namespace
}  // namespace polykern::test
