// Checks and times a pipeline of two kernels on every OpenCL and CUDA device.
#include <cstdio>
#include <numeric>
#include <polykern/polykern.hpp>

namespace pk = polykern;

constexpr const char* kSource = R"(
__kernel void square(__global int* y, __global const int* x) {
  y[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)];
}
__kernel void total(__global int* sum, __global const int* y) { atomic_add(sum, y[get_global_id(0)]); })";

int main() {
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 0);
  const auto x = pk::Array<int>::copy_of(values);

  const auto sum_of_squares = [&](const pk::Device& device) -> std::vector<pk::AnyArray> {
    const pk::Program program = device.build(kSource);
    const pk::Array<int> squares(x.shape());
    const pk::Array<int> sum({1});
    program.kernel("square").launch({.global = x.size()}, pk::out(squares), pk::in(x));
    program.kernel("total").launch({.global = x.size()}, pk::inout(sum), pk::in(squares));
    return {sum};
  };

  const std::vector<pk::Device> devices = pk::Runtime().devices();
  bool all_agree = !devices.empty();
  for (const pk::Trial& trial : pk::compare(
           devices, sum_of_squares, {.expected = {pk::Array<int>::copy_of(std::vector{332'833'500})}})) {
    std::printf("%-10s %s, kernels %.1f us %s\n", trial.device.info().id.c_str(),
                trial.agrees ? "right" : "wrong", 1e6 * trial.kernel_seconds, trial.error.c_str());
    all_agree = all_agree && trial.agrees;
  }
  return all_agree ? 0 : 1;
}
