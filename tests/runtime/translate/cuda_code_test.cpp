// The code that NVRTC makes of translated OpenCL C.
#include <filesystem>
#include <polykern/error.hpp>

#include "runtime/cuda/target/shared_arrays.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "tests/runtime/translate/compile.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::cuda {
namespace {

namespace fs = std::filesystem;
using test::check_mentions;
using test::occurrences;
using translate::entry_symbol;

std::string corpus_ptx(const std::string& name) {
  return test::ptx_of(test::contents_of(POLYKERN_SOURCE_DIR "/tests/corpus/" + name));
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("every kernel of the corpus compiles for CUDA") {
  if (!test::has_nvrtc()) return;
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(POLYKERN_SOURCE_DIR "/tests/corpus")) {
    if (entry.path().extension() != ".cl") continue;
    INFO(entry.path().string());
    const std::string text = test::contents_of(entry.path());
    CHECK(text.starts_with("// polykern run: --global "));
    CHECK(occurrences(test::ptx_of(text), ".entry cl_") == 1);
    ++count;
  }
  CHECK(count >= 25);
}

TEST_CASE("the built-ins that the corpus leaves out compile too") {
  if (!test::has_nvrtc()) return;
  check_mentions(test::ptx_of(R"cl(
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
    })cl"),
                 {"sqrt.approx", "cvt.rm.f16.f64", "atom.global.min.s64", "membar.gl", "vprintf"});
}

TEST_CASE("translated code is what one would write in CUDA") {
  if (!test::has_nvrtc()) return;
  const std::string matmul = corpus_ptx("matmul_tiled.cl");
  check_mentions(matmul,
                 {"ld.global.nc.v4.", "st.global.v4.", "ld.shared.v4.", "st.shared.v4.", ".maxntid 64"});
  const std::string by_lane = test::ptx_of(
      "kernel void k(global float4* a, global float4* b) { size_t i = get_global_id(0);"
      "b[i].x = a[i].s0 * 2; b[i].y = a[i].s1 * 3; b[i].z = a[i].s2; b[i].w = a[i].s3; }");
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
  const std::string ptx = test::ptx_of(R"cl(
    kernel void sin(global uint4* p, local uint* scratch) {
      uint4 v = *p;
      __asm__ __volatile__("lop3.b32 %0, %1, %2, %0, 0x96;" : "+r"(v.x) : "r"(v.y), "r"(v.s3));
      asm volatile("st.shared.u32 [%0], %1;" :: "r"((uint)__cvta_generic_to_shared(scratch)), "r"(v.x) : "memory");
    }
    kernel void main(global uint4* p) { local uint word; sin(p, &word); })cl");
  check_mentions(ptx, {"lop3.b32", entry_symbol("sin"), entry_symbol("main")});
}

TEST_CASE("local arrays move into dynamic shared memory, each kernel's from its start") {
  if (!test::has_nvrtc()) return;
  const core::BuildRequest request = test::request_for(R"cl(
    #define USE(s) s[get_local_id(0)] = p[0]; barrier(CLK_LOCAL_MEM_FENCE); p[1] += s[p[2]];
    kernel void a(global int* p) { local char small[3]; local int large[20000]; USE(small) USE(large) }
    kernel void b(global int* p) { local long other[16]; USE(other) })cl");
  std::string ptx = test::ptx_of(translated(request).text, {.language = Language::cuda});
  CHECK(move_shared_arrays(ptx) ==
        std::map<std::string, std::size_t>{{entry_symbol("a"), 80016}, {entry_symbol("b"), 128}});
  CHECK(!has(ptx, "\n.shared"));
  check_mentions(ptx, {".extern .shared", "_shared+16;"});
}

TEST_CASE("a shared array of inline PTX stays where it is, unless its size and alignment are plain") {
  for (const std::string form : {"4 .b8 a[];", "4 .b8 a[N];", "4 .b8 a[0x10];", "4 .b8 a[2][8];", "4 .b8 8];",
                                 "0 .b8 a[8];", "N .b8 a[8];", "4 .b8 a[99999999999999999999];"}) {
    const std::string given = ".entry k(\n.shared .align " + form;
    std::string ptx = given;
    CHECK(move_shared_arrays(ptx) == std::map<std::string, std::size_t>{{"k", 0}});
    CHECK(ptx == given + '\n');
  }
}

TEST_CASE("a product is fused only with a sum in its own expression, unless the options say otherwise") {
  if (!test::has_nvrtc()) return;
  const std::string text = R"(kernel void k(global float* p, float a, float b) {
    p[0] += a * p[1];
    const float product = b * p[2];
    p[3] += product; })";
  CHECK(occurrences(test::ptx_of(text), "fma.rn") == 1);
  CHECK(occurrences(test::ptx_of("#pragma OPENCL FP_CONTRACT OFF\n" + text), "fma.rn") == 0);
  CHECK(occurrences(test::ptx_of(text, {.opencl_options = "-cl-mad-enable"}), "fma.rn") == 2);
  CHECK(occurrences(test::ptx_of("#pragma OPENCL FP_CONTRACT OFF\n" + text,
                                 {.opencl_options = "-cl-fast-relaxed-math"}),
                    "fma.rn") == 0);
  core::BuildRequest exact = test::request_for(text);
  exact.exact_arithmetic = true;
  CHECK(occurrences(test::ptx_of(exact), "fma.rn") == 0);
}

TEST_CASE("an OpenCL compiler's options are followed") {
  if (!test::has_nvrtc()) return;
  const auto ptx = [](const std::string& options) {
    return test::ptx_of(R"(kernel void k(global float* p, global int* n) {
      p[0] = sin(p[1]) / p[2] * 0.1;
      *n = __OPENCL_C_VERSION__;
    #ifdef __FAST_RELAXED_MATH__
      *n = T;
    #endif
    })",
                        {.opencl_options = options, .cuda_options = "-DT=4321"});
  };
  check_mentions(ptx(""), {"div.rn.f32", "mul.rn.f64", " 120;"});
  check_mentions(ptx("-cl-fast-relaxed-math"), {"sin.approx", "div.approx", " 4321;"});
  check_mentions(ptx("-cl-denorms-are-zero -cl-std=CL2.0"), {"div.rn.ftz.f32", " 200;"});
  check_mentions(ptx("-cl-single-precision-constant"), {"0f3DCCCCCD"});
  test::check_refuses<BuildError>([&] { ptx("-cl-std=CL9"); }, {"CL9"});
}

TEST_CASE("restrict holds where no barrier is reached") {
  if (!test::has_nvrtc()) return;
  const auto loads = [](const std::string& between) {
    return occurrences(
        test::ptx_of("void wait(void); kernel void k(global int* restrict p, global int* restrict q) { *p = "
                     "1; *q = 2; " +
                     between + " q[1] = *p; } void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }"),
        "ld.global");
  };
  CHECK(loads("") == 0);
  CHECK(loads("wait();") == 1);
}

TEST_CASE("printf builds with a format that does not fit its arguments") {
  const std::string text = R"(kernel void k(float2 v) { printf("50% done"); printf("%f", v); })";
  check_mentions(translated(test::request_for(text)).text, {"\"50% done\", 0)", "\"%f,%f\""});
}

TEST_CASE("printf prints a vector lane by lane") {
  const std::string text =
      R"(kernel void k(float2 v, long16 w) { printf("%%v %2.1v2hlf|%v16ld %v16lx", v, w, w); })";
  const std::string code = translated(test::request_for(text)).text;
  check_mentions(code, {"\"%%v %2.1f,%2.1f|%lld,%lld,", "(double)value0.s1", "\",%llx,%llx\""});
  if (test::has_nvrtc())
    CHECK(occurrences(test::ptx_of(text), "vprintf,") == 2);  // CUDA takes 32 values at once
}

TEST_CASE("every kind of image compiles in every format, and one read is one load") {
  if (!test::has_nvrtc()) return;
  core::BuildRequest request = test::request_for(R"(
    kernel void one(image2d_t from, sampler_t how, global float4* to) { *to = read_imagef(from, how, to->xy); }
    #define KIND(name, T, Real, Whole) kernel void name(T a, write_only T b, read_write T c, sampler_t s, Real x, Whole i) { \
      write_imagef(b, i, read_imagef(a, s, x) + get_image_width(a)); write_imagei(c, i, read_imagei(c, i) + get_image_channel_order(b)); }
    KIND(line, image1d_t, float, int) KIND(lines, image1d_array_t, float2, int2) KIND(planes, image2d_array_t, float4, int4)
    KIND(volume, image3d_t, float4, int4)
    kernel void others(image1d_buffer_t a, image2d_depth_t b, write_only image2d_t c) {
      write_imageh(c, get_image_dim(c), convert_half4(read_imageui(a, 1)) + (half)read_imagef(b, (int2)(0))); })");
  CHECK(occurrences(test::ptx_of(request), ".entry") == 6);

  constexpr std::uint32_t kRgba8 = 0x10B5'10D2;
  constexpr std::uint32_t kLinear = 0x22;
  constexpr std::uint32_t kNearest = 0x12;
  const auto loads = [](const std::string& ptx) {
    return occurrences(ptx, "ld.global.nc.u32") + occurrences(ptx, "ld.global.nc.b32");
  };
  request.specialization = {"one", {kRgba8, kNearest}};
  const std::string nearest = test::ptx_of(request);
  CHECK(occurrences(nearest, ".entry") == 1);
  CHECK(loads(nearest) == 1);
  CHECK(!has(nearest, "bra"));
  request.specialization = {"one", {kRgba8, kLinear}};
  const std::string bilinear = test::ptx_of(request);
  CHECK(loads(bilinear) == 4 + 4);  // in the interior, and at an edge

  // With a variable in the program, a kernel has the code for every format.
  check_mentions(test::ptx_of("global int n; kernel void k(read_write image2d_t a) {"
                              "write_imagef(a, (int2)(n), read_imagef(a, (int2)(1))); write_imageui(a, "
                              "(int2)(2), read_imageui(a, (int2)(3))); }"),
                 {"cvt.rn.f16.f32", "cvt.f32.f16"});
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
    __global__ void k(float* p) { assert(p != NULL); printf("%f", std::sqrt(*p)); })",
                              {.language = Language::cuda}),
                 {"vprintf", "sqrt"});
}

}  // namespace
}  // namespace polykern::cuda
