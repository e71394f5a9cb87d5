#pragma once

#include <polykern/io.hpp>

#include "runtime/core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"

// What the tests of `run` and `compare` share.
namespace polykern::test {

using Words = std::vector<std::string>;

constexpr const char* kKernels = R"(
typedef float real;
typedef struct { int a; float b; } Pair;
__kernel void scale(__global const real* x, __global real* y, real factor) { y[get_global_id(0)] = factor * x[get_global_id(0)]; }
__kernel void values(__global long* y, __constant Pair* pairs, __local int* tile, uchar small, int3 three, ulong big, Pair one) {
  tile[0] = pairs[1].a;
  y[0] = tile[0], y[1] = small, y[2] = three.z, y[3] = big >> 32, y[4] = one.a;
}
__kernel void poke(__global int* y, long at) { y[at + get_global_id(0)] = get_global_id(0); }
__kernel void idle(__global int* y) {}
__kernel void forever(__global volatile int* y) { while (y[0] == 0) y[1] = 1; }
__kernel void race(__global int* y) { y[0] = get_global_id(0); }
__kernel void speak(int n) { printf("got %d\n", n); }
)";

// A folder with those kernels, and x.txt.
struct Desk {
  Desk() {
    folder.write("k.cl", kKernels);
    folder.write("x.txt", "1\n2\n3\n4\n");
  }
  Outcome operator()(const std::string& line, const Words& more = {}) const {
    Words words = core::words(line);
    words.insert(words.end(), more.begin(), more.end());
    return run_polykern(words, folder.path());
  }
  template <class T>
  std::vector<T> saved(const std::string& name = "y.npy") const {
    const HostView<const T> values = load(folder / name).as<T>().read();
    return {values.begin(), values.end()};
  }
  TemporaryFolder folder;
};

inline const std::string kScale = " k.cl --kernel scale --global 4 --arg in:x.txt --arg out:y.npy:f32:4 ";

inline std::string all_program_devices() {
  Words ids;
  for (const Device& device : program_devices()) ids.push_back(device.info().id);
  return core::joined(ids, ",");
}

}  // namespace polykern::test
