#include "runtime/cuda/mapping/mapping.hpp"

#include <filesystem>
#include <polykern/error.hpp>

#include "runtime/cuda/mapping/shared_arrays.hpp"
#include "runtime/source/includes.hpp"
#include "tests/runtime/source/compile.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::cuda {
namespace {

namespace fs = std::filesystem;
using test::check_mentions;

MappedSource map(const std::string& text) {
  return map_opencl(source::expand_includes({"my k.cl", text}, {}), {});
}

std::string corpus_ptx(const std::string& name) {
  return test::ptx_of(map(test::contents_of(POLYKERN_SOURCE_DIR "/tests/corpus/" + name)).text);
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("what cannot be mapped is refused by name and line") {
  const std::pair<std::string, std::string_view> cases[] = {
      {"kernel void k(read_only image2d_t a) {}", "image2d_t"},
      {"constant sampler_t s = 0;", "sampler_t"},
      {"void f() { half4 h; }", "half4"},
      {"int f() { return sub_group_reduce_add(1); }", "sub_group_reduce_add"},
      {"typedef float five __attribute__((ext_vector_type(5)));", "ext_vector_type"},
      {"typedef local float shared_float;", "__local"},
      {R"(void f(float4 v) { printf("%%v %2.2v4hlf", v); })", "printf"},

      {"constant float2 a[] = {1, 2, 3, 4};", "braces"},
      {R"(void f(local int* p) { asm("st.shared.u32 [%0], 0;" :: "r"((uint)p)); })",
       "__cvta_generic_to_shared"}};
  for (const auto& [text, name] : cases) {
    test::check_refuses<UnsupportedError>([&, line = text] { map("\n\n" + line); }, {name, "my k.cl:3"});
  }
  check_mentions(map("#define F(x) int a = x;\nconstant F(\n#if A\n111\n#else\n222\n#endif\n)").text,
                 {"222"});
  CHECK_NOTHROW(map("#ifdef __IMAGE_SUPPORT__\nimage2d_t a;\n#endif\nint read_image(int a) { return a; }"));
}

TEST_CASE("the launcher is told what it must know") {
  const MappedSource plain =
      map("#pragma OPENCL FP_CONTRACT ON\n#ifdef cl_khr_fp64\nkernel void k(double x) {}\n#endif");
  CHECK(plain.text.starts_with("#include \"opencl_c/prelude.cuh\"\n"));
  CHECK(plain.contract);
  CHECK(!plain.uses_work_dim);
  CHECK(plain.kernels.at(0).parameters.at(0).element == DType::f64);
  const MappedSource other = map("kernel void k() {\n#pragma OPENCL FP_CONTRACT OFF\nget_work_dim(); }");
  CHECK(!other.contract);
  CHECK(other.uses_work_dim);
}

TEST_CASE("a file cut or damaged anywhere maps or is refused") {
  const std::string text =
      "typedef enum E { a } T; typedef __typeof__(a) U; kernel __attribute__((reqd_work_group_size(1, 1, "
      "1))) "
      "void k(local int2* p, constant T* q) { local int b[2], *c; p->xy <<= *p ? (int2)(1, 2).yx : "
      "vec_step(T); }";
  int mapped = 0;
  for (std::size_t start = 0; start < text.size(); ++start) {
    for (const std::size_t length : {1, 2, 5, 9}) {
      try {
        mapped += map(std::string(text).erase(start, length)).text.empty() ? 0 : 1;
      } catch (const Error& error) {
        check_mentions(error.what(), {"my k.cl:1"});
      }
    }
  }
  CHECK(mapped > 100);
}

TEST_CASE("every kernel of the corpus compiles for CUDA") {
  if (!test::has_nvrtc()) return;
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(POLYKERN_SOURCE_DIR "/tests/corpus")) {
    if (entry.path().extension() != ".cl") continue;
    INFO(entry.path().string());
    const std::string text = test::contents_of(entry.path());
    CHECK(text.starts_with("// polykern run: --global "));
    const MappedSource mapped = map(text);
    REQUIRE(mapped.kernels.size() == 1);
    check_mentions(test::ptx_of(mapped.text, "-DPOLYKERN_WORK_DIM=3"),
                   {".entry " + mapped_symbol(mapped.kernels[0].name)});
    ++count;
  }
  CHECK(count >= 25);
}

TEST_CASE("the built-ins that the corpus leaves out compile too") {
  if (!test::has_nvrtc()) return;
  check_mentions(test::ptx_of(map(R"cl(
    #define FAST(f, ...) x += native_##f(__VA_ARGS__) + half_##f(__VA_ARGS__);
    #define REAL(T, I, U) void use_##T(global T* p, global I* n) { T x = *p; \
      x += rootn(x, *n) + powr(x, x) + remquo(x, x, n) + lgamma_r(x, n) + fract(x, p) + sincos(x, p) + nan(as_##U(x)); \
      x += exp10(x) + tanpi(x) + normalize(x) + distance(x, x) + bitselect(x, x, x) + convert_##T##_rtn(as_##U(x)); \
      *p = select(x, -x, isnormal(x) | isfinite(x) | isordered(x, x) | islessgreater(x, x) ? as_##U(x) : 0); }
    REAL(float, int, uint) REAL(float3, int3, uint3) REAL(double, int, ulong) REAL(double4, int4, ulong4)
    kernel void k(global float4* p, global double4* d, global long* n, global half* h) {
      float4 x = *p;
      FAST(sin, x) FAST(cos, x) FAST(tan, x) FAST(exp, x) FAST(exp2, x) FAST(exp10, x) FAST(log, x) FAST(log2, x)
      FAST(log10, x) FAST(sqrt, x) FAST(rsqrt, x) FAST(recip, x) FAST(divide, x, x) FAST(powr, x, x)
      *p = fast_normalize(x) + fast_distance(x, x.wzyx) + convert_float4_rtz(*d) + vloada_half3(1, h).xyzz;
      vstorea_half4_rtn(*d, 0, h);
      atom_add(n, atom_min(n + 1, 2) + atom_cmpxchg(n, 1, 2) + atom_dec(n) + atom_and(n, 3));
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      printf("%f\n", atomic_xchg((global float*)p, 1.0f));
    })cl")
                                  .text),
                 {"sqrt.approx", "cvt.rm.f16.f64", "atom.global.min.s64", "membar.gl", "vprintf"});
}

TEST_CASE("mapped code is what one would write in CUDA") {
  if (!test::has_nvrtc()) return;
  const std::string matmul = corpus_ptx("matmul_tiled.cl");
  check_mentions(matmul,
                 {"ld.global.nc.v4.", "st.global.v4.", "ld.shared.v4.", "st.shared.v4.", ".maxntid 64"});
  const std::string by_lane =
      test::ptx_of(map("kernel void k(global float4* a, global float4* b) { size_t i = get_global_id(0);"
                       "b[i].x = a[i].s0 * 2; b[i].y = a[i].s1 * 3; b[i].z = a[i].s2; b[i].w = a[i].s3; }")
                       .text);
  check_mentions(by_lane, {"ld.global.v4.", "st.global.v4."});
  const std::string nbody = corpus_ptx("nbody.cl");
  check_mentions(nbody, {".extern .shared", "ld.shared.v4.", ".u32 cl_nbody_kernel_param_2"});
  for (const std::string& ptx : {matmul, nbody, corpus_ptx("mandelbrot_lanes.cl"), corpus_ptx("bitonic.cl"),
                                 corpus_ptx("trap_literals.cl")}) {
    CHECK(!has(ptx, ".local"));
    CHECK(!has(ptx, ".func"));
  }
}

TEST_CASE("inline PTX passes through, and a kernel may call another") {
  if (!test::has_nvrtc()) return;
  const std::string ptx = test::ptx_of(map(R"cl(
    kernel void sin(global uint4* p, local uint* scratch) {
      uint4 v = *p;
      __asm__ __volatile__("lop3.b32 %0, %1, %2, %0, 0x96;" : "+r"(v.x) : "r"(v.y), "r"(v.s3));
      asm volatile("st.shared.u32 [%0], %1;" :: "r"((uint)__cvta_generic_to_shared(scratch)), "r"(v.x) : "memory");
    }
    kernel void main(global uint4* p) { local uint word; sin(p, &word); })cl")
                                           .text);
  check_mentions(ptx, {"lop3.b32", mapped_symbol("sin"), mapped_symbol("main")});
}

TEST_CASE("local arrays move into dynamic shared memory, each kernel's from its start") {
  if (!test::has_nvrtc()) return;
  std::string ptx = test::ptx_of(map(R"cl(
    #define USE(s) s[get_local_id(0)] = p[0]; barrier(CLK_LOCAL_MEM_FENCE); p[1] += s[p[2]];
    kernel void a(global int* p) { local char small[3]; local int large[20000]; USE(small) USE(large) }
    kernel void b(global int* p) { local long other[16]; USE(other) })cl")
                                     .text);
  CHECK(move_shared_arrays(ptx) ==
        std::map<std::string, std::size_t>{{mapped_symbol("a"), 80016}, {mapped_symbol("b"), 128}});
  CHECK(!has(ptx, "\n.shared"));
  check_mentions(ptx, {".extern .shared", "_shared+16;"});
}

TEST_CASE("a range too tall for a grid is folded into x") {
  if (!test::has_nvrtc()) return;
  const std::string text =
      map("kernel void k(global ulong* p) { p[get_global_id(1)] = get_num_groups(1); }").text;
  CHECK(has(test::ptx_of(text), "%ctaid.y"));
  const std::string folded = test::ptx_of(text, "-DPOLYKERN_GROUPS_Y=70000 -DPOLYKERN_GROUPS_Z=1");
  CHECK(!has(folded, "%ctaid.y"));
  check_mentions(folded, {"%ctaid.x", "70000"});
}

TEST_CASE("the compiler's messages point at the user's line") {
  if (!test::has_nvrtc()) return;
  const auto refuses = [](const std::string& body, std::string_view reason) {
    const std::string text =
        "#define ID(x) \\\n x\nkernel void k(float2 v, int i) {\n#pragma unroll\nfor (;;) ID(" + body +
        "); }";
    test::check_refuses<BuildError>([&] { test::ptx_of(map(text).text); }, {"my k.cl", "5", reason});
  };
  refuses("v = missing", "my k.cl(5): error: identifier \"missing\"");
  refuses("v.z = 1", "no member \"z\"");
  refuses("v = v.xz", "no such component");
  refuses("v = (float2)(1, 2, 3)", "wrong number of components");
  refuses("v = i < 0", "a bool widens to -1");
  refuses("i = threadIdx.x", "threadIdx");
}

TEST_CASE("the stand-ins for system headers compile") {
  if (!test::has_nvrtc()) return;
  std::string text;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(POLYKERN_SOURCE_DIR "/kernels_cuda/system")) {
    text += "#include <" + entry.path().filename().string() + ">\n";
  }
  check_mentions(test::ptx_of(text + R"(
    static_assert(sizeof(std::int64_t) == 8 && INT32_MIN == INT_MIN && UINT16_MAX == USHRT_MAX && INFINITY > DBL_MAX);
    static_assert(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1 && M_PI_2 * 2 == M_PI);
    __global__ void k(float* p) { assert(p != NULL); printf("%f", std::sqrt(*p)); })"),
                 {"vprintf", "sqrt"});
}

}  // namespace
}  // namespace polykern::cuda
