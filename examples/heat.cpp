// Steps a kernel in time over the application's own std::vector. The data goes up once, and comes back once.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <polykern/polykern.hpp>

namespace pk = polykern;

constexpr const char* kSource = R"(
__kernel void diffuse(__global float* next, __global const float* now, float rate) {
  const size_t i = get_global_id(0), n = get_global_size(0);
  next[i] = now[i] + rate * (now[(i + n - 1) % n] - 2 * now[i] + now[(i + 1) % n]);
})";

int main() {
  constexpr int kSteps = 1000;
  constexpr float kRate = 0.25F;
  std::vector<float> ring(256);
  const double angle = 2 * std::numbers::pi / ring.size();
  for (std::size_t i = 0; i < ring.size(); ++i) ring[i] = std::cos(angle * i);

  const pk::Device device = pk::Runtime().device("auto");
  const pk::Kernel diffuse = device.build(kSource).kernel("diffuse");
  const auto heat = pk::Array<float>::borrow(ring);
  const pk::Array<float> spare(heat.shape());
  for (int step = 0; step < kSteps; step += 2) {
    diffuse.launch({.global = ring.size()}, pk::out(spare), pk::in(heat), kRate);
    diffuse.launch({.global = ring.size()}, pk::out(heat), pk::in(spare), kRate);
  }
  heat.read();  // waits, and brings the result back to `ring`

  const double exact = std::pow(1 - 2 * kRate * (1 - std::cos(angle)), kSteps);
  const pk::Activity activity = device.activity();
  std::printf("%s: the wave fell to %.5f (exactly %.5f), with %zu transfers\n", device.info().id.c_str(),
              ring[0], exact, std::size_t{activity.uploads + activity.downloads});
  return std::abs(ring[0] - exact) < 1e-4 && activity.uploads + activity.downloads <= 2 ? 0 : 1;
}
