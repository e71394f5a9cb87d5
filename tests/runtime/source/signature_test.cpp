#include "runtime/source/signature.hpp"

#include <fmt/format.h>

#include <polykern/error.hpp>

#include "tests/support/errors.hpp"

namespace polykern::source {
namespace {

using Lines = std::vector<std::string>;

Lines describe(const KernelSignature& kernel) {
  constexpr const char* kKinds[] = {"global", "constant", "local",      "value",
                                    "image",  "sampler",  "unsupported"};
  constexpr const char* kAccess[] = {"rw", "r", "w"};
  Lines lines;
  for (const Parameter& p : kernel.parameters) {
    lines.push_back(fmt::format("{} {} {} {}x{} {}", p.name, kKinds[static_cast<int>(p.kind)],
                                kAccess[static_cast<int>(p.access)], name_of(p.element), p.lanes, p.bytes));
  }
  return lines;
}

KernelSignature opencl_kernel(std::string_view text, const Defines& defines = {}) {
  return parse_signatures(text, defines, Language::opencl).at(0);
}

TEST_CASE("every kind of OpenCL parameter is told apart") {
  const KernelSignature kernel = opencl_kernel(R"(
    kernel void k(__global const float4* restrict a, global unsigned long int* const b, constant char c[],
                  volatile __local ushort* d, float3 e, unsigned f, image2d_t g, __write_only image3d_t h,
                  sampler_t i, double const __global* j, __global void* l, __global half (*m)[8]) {})");
  CHECK(describe(kernel) == Lines{"a global r f32x4 16", "b global rw u64x1 8", "c constant r i8x1 1",
                                  "d local rw u16x1 2", "e value rw f32x3 16", "f value rw u32x1 4",
                                  "g image r opaquex1 0", "h image w opaquex1 0", "i sampler rw opaquex1 0",
                                  "j global r f64x1 8", "l global rw opaquex1 0", "m global rw f16x1 2"});
  CHECK(kernel.parameters[0].type == "__global const float4* restrict");
  CHECK(kernel.parameters[7].image.axes == 3);
}

TEST_CASE("typedefs, macros and structs are resolved") {
  const KernelSignature kernel = opencl_kernel(R"(
    typedef REAL real; typedef real scalar, *unused; typedef __local real* Shared;
    enum Mode { kFirst, kCount = kFirst + 3 };
    struct Inner { char tag; float3 v; };
    typedef struct { struct Inner inner[kCount]; short a, b[2 * 2]; } Outer;
    typedef union { int i; uchar bytes[6]; } Either;
    typedef struct __attribute__((packed)) { char c; int i; } Packed;
    real helper(real x) { typedef int scalar; return x; }
    __kernel void k(scalar a, const Shared b, __global Outer* c, Either d, Packed e, enum Mode f) {})",
                                               {{"REAL", "double"}});
  CHECK(describe(kernel) == Lines{"a value rw f64x1 8", "b local rw f64x1 8", "c global rw opaquex1 112",
                                  "d value rw opaquex1 8", "e value rw opaquex1 5", "f value rw i32x1 4"});
}

TEST_CASE("a struct's fields are placed as the compiler places them") {
  const auto layout = [](std::string_view types) {
    const Parameter parameter =
        opencl_kernel(fmt::format("{}\nkernel void k(global S* s) {{}}", types)).parameters.at(0);
    std::string text = std::to_string(parameter.bytes);
    for (const Field& field : parameter.fields)
      text += fmt::format(" {}:{}x{}@{}", field.name, name_of(field.element), field.count, field.offset);
    return text;
  };
  CHECK(layout("typedef struct { char a; float3 v[2]; struct { short x, y[3]; } in; } S;") ==
        "64 a:i8x1@0 v:f32x3@16 v:f32x3@32 in.x:i16x1@48 in.y:i16x3@50");
  CHECK(layout("typedef struct { char a; int b; } __attribute__((packed, aligned(2))) S;") ==
        "6 a:i8x1@0 b:i32x1@1");
  CHECK(layout("typedef union { char a; int b; } S;") == "4");
  CHECK(layout("#pragma pack(1)\ntypedef struct { char a; int b; } S;") == "0");
}

TEST_CASE("kernels are found among prototypes, attributes and pragmas") {
  const auto kernels = parse_signatures(R"(
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    __constant int table[] = {1, 2};
    __attribute__((reqd_work_group_size(1 << 3, 2 > 1 ? 4 : 1, 1))) kernel void a(void);
    kernel void a(void) { asm("{ kernel void no(); "); }
    #if 0
    kernel void dead() {}
    #endif
    __kernel __attribute__((vec_type_hint(float4), reqd_work_group_size((T * T) / 2, 1, 1))) void b(int n) {};
    void kernel c() {})",
                                        {{"T", "16"}}, Language::opencl);
  REQUIRE(kernels.size() == 3);
  CHECK(kernels[0].parameters.empty());
  CHECK(kernels[0].required_group_size == std::array<std::size_t, 3>{8, 4, 1});
  CHECK(kernels[1].required_group_size == std::array<std::size_t, 3>{128, 1, 1});
  CHECK(kernels[2].name == "c");
  CHECK(!kernels[2].required_group_size);
}

constexpr std::string_view kTwin = R"(
  #include <stdio.h>
  using index = std::uint32_t;
  template <class T> struct Pair { T a, b; };
  extern "C" { __global__ void plain(const float* __restrict__ in, float3 v, index n = 1'000) {} }
  extern "C" __global__ void __launch_bounds__(256) bounded(unsigned long long* out, Pair<Pair<int>> p, bool on) {}
  namespace outer { typedef short Item; namespace inner {
    template <typename T, int N = 2, class U = Item> __global__ void blur(const T* in, U* out, T scale) {}
    template __global__ void blur<float>(const float*, Item*, float);
  } }
  int main() { plain<<<1, 2>>>(nullptr, {}, 3); })";

TEST_CASE("CUDA kernels are found in namespaces and linkage blocks") {
  const auto kernels = parse_signatures(kTwin, {}, Language::cuda);
  REQUIRE(kernels.size() == 3);
  CHECK(describe(kernels[0]) == Lines{"in global r f32x1 4", "v value rw f32x3 12", "n value rw u32x1 4"});
  CHECK(describe(kernels[1]) ==
        Lines{"out global rw u64x1 8", "p value rw opaquex1 0", "on value rw u8x1 1"});
  CHECK(kernels[2].name == "outer::inner::blur");
  CHECK(kernels[2].is_template);
}

TEST_CASE("a mistake in a namespace's name is left for the compiler to report") {
  for (const std::string name : {":n", "n:", "a:b", ":", ":::"}) {
    const std::string text = "typedef float real; namespace " + name + " { __global__ void f(real x) {} }";
    CHECK(describe(parse_signatures(text, {}, Language::cuda).at(0)) == Lines{"x value rw f32x1 4"});
  }
}

TEST_CASE("a name expression gives a template its types") {
  CHECK(describe(resolve_signature(kTwin, {}, "outer::inner::blur<double2>")) ==
        Lines{"in global r f64x2 16", "out global rw i16x1 2", "scale value rw f64x2 16"});
  CHECK(describe(resolve_signature(kTwin, {}, "outer::inner::blur<unsigned char, 3, index>")) ==
        Lines{"in global r u8x1 1", "out global rw u32x1 4", "scale value rw u8x1 1"});
  test::check_refuses<InputError>([] { resolve_signature(kTwin, {}, "blur"); },
                                  {"'blur'", "plain, bounded, outer::inner::blur<...>"});
}

TEST_CASE("the local memory that a kernel declares is added up") {
  CHECK(opencl_kernel(R"(
    typedef struct { char c; double d; } pair;
    kernel void k(local int* given) {
      enum { kRows = 3 };
      typedef float3 point;
      local point tile[kRows][N + 1], one;
      local int* alias = given;
      int mine[100];
      for (int i = 0; i < 4; ++i) { mine[i] = 0; }
      volatile __local pair pairs[2], *first;
    })",
                      {{"N", "4"}})
            .local_bytes == 16 * 15 + 16 + 32);
}

TEST_CASE("a broken signature is refused with its place, and an unusable one is marked") {
  test::check_refuses<BuildError>([] { opencl_kernel("\nkernel void k(int a {}"); }, {":2", "'('"});
  CHECK(opencl_kernel("kernel void k(image2d_msaa_t a) {}").parameters.at(0).kind ==
        ParameterKind::unsupported);
}

}  // namespace
}  // namespace polykern::source
