#include <doctest/doctest.h>

#include "runtime/cuda/nvrtc.hpp"
#include "runtime/source/signature.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {

TEST_CASE("long has 32 bits in CUDA, as NVRTC has it, and 64 in OpenCL C") {
  const std::string cuda = R"(
    __global__ void k(long a, unsigned long b, long long c, long2 d, int64_t e, size_t f) {
      static_assert(sizeof a == 4 && sizeof b == 4 && sizeof c == 8 && sizeof d == 8 && sizeof e == 8 && sizeof f == 8);
      static_assert(LONG_MAX == INT_MAX && ULONG_MAX == UINT_MAX && INT64_C(1) << 40 == 1LL << 40);
    })";
  const auto sizes_in = [](const std::string& text, Language language) {
    std::vector<std::size_t> sizes;
    const auto kernels = source::parse_signatures(text, {}, language);
    for (const source::Parameter& parameter : kernels.at(0).parameters) sizes.push_back(parameter.bytes);
    return sizes;
  };
  CHECK(sizes_in(cuda, Language::cuda) == std::vector<std::size_t>{4, 4, 8, 8, 8, 8});
  const std::string opencl = R"(
    __kernel void k(long a, unsigned long b, long2 c) {
      _Static_assert(sizeof a == 8 && sizeof b == 8 && sizeof c == 16 && (1L << 40) > 0, "");
    })";
  CHECK(sizes_in(opencl, Language::opencl) == std::vector<std::size_t>{8, 8, 16});

  if (!cuda::nvrtc_error().empty()) return skip(cuda::nvrtc_error());
  CHECK_NOTHROW(cuda::compile_image(
      {"k.cu", "#include <limits.h>\n#include <stdint.h>\n" + cuda, {.language = Language::cuda}},
      {"sm_90"}));
  CHECK_NOTHROW(cuda::compile_image({"k.cl", opencl}, {"sm_90"}));
}

}  // namespace polykern::test
