#include <polykern/error.hpp>

#include "runtime/core/launch_checks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

constexpr const char* kShowIds = R"(kernel void k(global ulong* y) {
  size_t item = 0;
  for (int axis = 2; axis >= 0; --axis)
    item = item * get_global_size(axis) + get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
  for (int axis = 0; axis < 3; ++axis)
    y[6 * item + axis] = get_global_id(axis), y[6 * item + 3 + axis] = get_global_offset(axis);
})";

TEST_CASE("an offset moves the global ids, and neither the groups' nor the local ones") {
  const std::vector<Range> ranges{{.global = 6, .local = 2},
                                  {.global = 6, .local = 3, .offset = 1000001},
                                  {.global = {4, 3}, .offset = {0, 7}},
                                  {.global = {4, 3}, .offset = 5},
                                  {.global = {4, 2, 6}, .local = {2, 1, 3}, .offset = {1, 20, 300}}};
  for (const Device& device : program_devices()) {
    const Kernel kernel = device.build(kShowIds).kernel("k");
    for (const Range& range : ranges) {
      INFO(device.info().id, ": range ", &range - ranges.data());
      std::array<std::uint64_t, 3> offset{};
      std::copy_n(range.offset.data(), range.offset.rank(), offset.begin());
      const std::size_t width = range.global[0];
      const std::size_t height = range.global[1];
      std::vector<std::uint64_t> expected;
      for (std::size_t item = 0; item < width * height * range.global[2]; ++item) {
        expected.insert(expected.end(), {offset[0] + item % width, offset[1] + item / width % height,
                                         offset[2] + item / width / height, offset[0], offset[1], offset[2]});
      }
      const Array<std::uint64_t> ids({expected.size()});
      kernel.launch(range, out(ids));
      CHECK(std::ranges::equal(ids.read(), expected));
    }
    const Array<std::uint64_t> ids({6});
    check_refuses<InputError>([&] { kernel.launch({.global = 1, .offset = {0, 1}}, out(ids)); }, {"axis 1"});
    check_refuses<InputError>([&] { kernel.launch({.global = 1, .offset = SIZE_MAX}, out(ids)); },
                              {"64 bits"});
  }
}

TEST_CASE("a kernel with a parameter that no launch can supply is refused by name") {
  const std::vector<source::KernelSignature> kernels = source::parse_signatures(
      "kernel void blend(global int* y, image2d_msaa_t samples) {} kernel void plain(image1d_t row) {}", {},
      Language::opencl);
  check_refuses<UnsupportedError>([&] { core::require_supported(kernels.at(0)); },
                                  {"blend", "'samples'", "image2d_msaa_t"});
  CHECK_NOTHROW(core::require_supported(kernels.at(1)));
}

}  // namespace
}  // namespace polykern::test
