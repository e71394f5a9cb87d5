#include <cmath>
#include <polykern/interop.hpp>
#include <polykern/polykern.hpp>

#include "runtime/opencl/api.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

template <class T>
Array<T> array_of(const std::vector<T>& values) {
  return Array<T>::copy_of(values);
}

TEST_CASE("floats agree within a tolerance, and integers only when equal") {
  const auto expected = array_of<float>({100, 0, NAN, INFINITY});
  CHECK(difference(array_of<float>({100.001F, 0.0009F, NAN, INFINITY}), expected).count == 0);
  const Difference found = difference(array_of<float>({100.01F, 0.002F, 1, 1e38F}), expected);
  CHECK(found.count == 4);
  CHECK(found.first.index == 0);
  CHECK(found.worst.index == 2);
  const float tiny = std::numeric_limits<float>::denorm_min();
  CHECK(difference(array_of<float>({-tiny}), array_of<float>({tiny}), {.relative = 0}).first.ulps == 2);
  CHECK(difference(array_of<double>({1 + 1e-9}), array_of<double>({1})).count == 1);
  CHECK(difference(array_of<std::int64_t>({INT64_MAX}), array_of<std::int64_t>({INT64_MAX - 1})).count == 1);
  check_refuses<InputError>([&] { difference(expected, array_of<float>({1})); }, {"(4,)", "(1,)"});
}

TEST_CASE("compare times only what agrees, and keeps a device's failure to itself") {
  const std::vector<Device> three{kernel_devices().front(), guarded_runtime().device("openmp"),
                                  guarded_runtime().device("serial")};
  const auto x = array_of<float>({1, 2, 3});
  const Array<float> reused(x.shape());
  const std::vector<Trial> trials =
      compare(three,
              [&](const Device& device) -> std::vector<AnyArray> {
                if (device == three[2]) device.build("broken");
                add_into(device, reused, x, device == three[0] ? x : array_of<float>({1, 2, 4}));
                return {reused};
              },
              {.seconds = 0.02});
  CHECK(trials[0].agrees);
  CHECK(trials[0].kernel_seconds > 0);
  CHECK(trials[0].kernel_seconds < trials[0].total_seconds);
  CHECK(trials[1].differences.at(0).first.index == 2);
  CHECK(trials[1].kernel_seconds == 0);
  check_mentions(trials[2].error, {"did not build for the host"});
}

TEST_CASE("native handles go out, and come back in") {
  for (const Device& device : kernel_devices()) {
    if (device.info().backend != Backend::opencl) continue;
    const Array<int> owner({64});
    with_native(device, {out(owner)}, [&](const NativeHandles& native) {
      auto* const queue = static_cast<cl_command_queue>(native.queue);
      auto* const buffer = static_cast<cl_mem>(native.buffers.at(0));
      const int seven = 7;
      clEnqueueFillBuffer(queue, buffer, &seven, sizeof seven, 0, owner.size_bytes(), 0, nullptr, nullptr);
      const Device adopted = adopt_queue(queue);
      check_refuses<InputError>([&] { adopt_buffer(adopted, buffer, DType::i32, {1 << 20}); },
                                {"the array needs 4194304"});
      check_refuses<InputError>(
          [&] { adopt_buffer(Runtime().device(device.info().id), buffer, DType::i32, {64}); }, {"context"});
      const Array<int> guest = adopt_buffer(adopted, buffer, DType::i32, {64}).as<int>();
      add_into(adopted, guest, guest, guest);
      CHECK(adopted.activity().uploads == 0);
      guest.write()[1] += 1;  // on the host, so it must be sent back
    });
    CHECK(owner.read()[0] == 14);
    CHECK(owner.read()[1] == 15);
  }
}

}  // namespace
}  // namespace polykern::test
