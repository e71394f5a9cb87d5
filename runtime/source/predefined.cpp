#include "runtime/source/predefined.hpp"

#include <fmt/format.h>

#include <numbers>

#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::source {
namespace {

// When polykern evaluates these feature tests itself, it reports no compiler extension.
constexpr std::string_view kFeatureTests = R"(
#define __has_attribute(name) 0
#define __has_builtin(name) 0
#define __has_extension(name) 0
#define __has_feature(name) 0
#define __has_include(name) 0
)";

constexpr std::string_view kCuda = R"(
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __NVCC__ 1
)";

constexpr std::string_view kOpenCl = R"(
#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __ENDIAN_LITTLE__ 1
#define __kernel_exec(n, type) __kernel
#define kernel_exec(n, type) __kernel
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4
#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0
#define NULL ((void*)0)
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL - 1)
#define ULONG_MAX 0xffffffffffffffffUL
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 3.40282346638528859812e+38f
#define FLT_MIN 1.17549435082228750797e-38f
#define FLT_EPSILON 1.1920928955078125e-7f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_10_EXP 308
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MIN_EXP (-1021)
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define DBL_RADIX 2
#define MAXFLOAT FLT_MAX
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()
#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX
)";

std::string numbered_macros(int first, std::string_view names) {
  std::string text;
  for (const std::string& name : core::words(names))
    text += fmt::format("#define CLK_{} {:#x}\n", name, first++);
  return text;
}

}  // namespace

std::string predefined_macros(Language language) {
  if (language == Language::cuda) return std::string(kFeatureTests).append(kCuda);
  using namespace std::numbers;
  constexpr std::pair<std::string_view, double> kConstants[] = {{"E", e},
                                                                {"LOG2E", log2e},
                                                                {"LOG10E", log10e},
                                                                {"LN2", ln2},
                                                                {"LN10", ln10},
                                                                {"PI", pi},
                                                                {"PI_2", pi / 2},
                                                                {"PI_4", pi / 4},
                                                                {"1_PI", inv_pi},
                                                                {"2_PI", 2 * inv_pi},
                                                                {"2_SQRTPI", 2 * inv_sqrtpi},
                                                                {"SQRT2", sqrt2},
                                                                {"SQRT1_2", sqrt2 / 2}};
  std::string text = std::string(kFeatureTests).append(kOpenCl);
  for (const auto& [name, value] : kConstants) {
    text += fmt::format("#define M_{0} {1}\n#define M_{0}_F {1}f\n#define M_{0}_H {1}h\n", name, value);
  }
  text += numbered_macros(0x10B0,
                          "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL "
                          "sRGB sRGBx sRGBA sBGRA ABGR");
  text += numbered_macros(
      0x10D0,
      "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 "
      "SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT "
      "UNORM_INT24");
  return text;
}

Defines macros_left_to_compiler() {
  Defines macros;
  for (const LogicalLine& line : logical_lines(kOpenCl)) {
    const std::string name(leading_identifier(line.code));
    if (name.starts_with("CLK_") || name.starts_with("FP_") || core::contains(line.code, "__builtin"))
      macros.emplace_back(name, name);
  }
  return macros;
}

}  // namespace polykern::source
