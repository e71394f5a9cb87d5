// Checks what mapped code computes without a GPU: the compiler folds each claim, and the PTX shows the
// outcome.
#include <fmt/format.h>

#include "runtime/cuda/mapping/mapping.hpp"
#include "tests/runtime/source/compile.hpp"
#include "tests/support/errors.hpp"

namespace polykern::cuda {
namespace {

constexpr std::string_view kClaims = R"cl(
#define IS(...) if (__VA_ARGS__) asm volatile("// held: " #__VA_ARGS__); else asm volatile("// FAILED: " #__VA_ARGS__);
#define SAME(a, ...) IS(all((a) == (__VA_ARGS__)))
)cl";

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string folded(std::string_view body, std::string_view globals = {}) {
  return test::ptx_of(
      map_opencl(fmt::format("{}{}\nkernel void k() {{ {} }}", kClaims, globals, body), {}).text);
}

void check_claims(std::string_view body, std::string_view globals = {}) {
  if (!test::has_nvrtc()) return;
  const std::string ptx = folded(body, globals);
  const std::size_t failure = ptx.find("// FAILED");
  CHECK_MESSAGE(failure == std::string::npos, ptx.substr(failure, ptx.find('\n', failure) - failure));
  CHECK(occurrences(ptx, "// held") == occurrences(body, "IS(") + occurrences(body, "SAME("));
}

TEST_CASE("a false claim shows in the PTX") {
  if (test::has_nvrtc()) test::check_mentions(folded("SAME((int2)(1, 2), (int2)(1, 3))"), {"// FAILED"});
}

TEST_CASE("vector literals are not comma expressions") {
  check_claims(R"(
    float4 v = (float4)(1, 2, 3, 4); IS(v.x == 1 && v.y == 2 && v.z == 3 && v.w == 4)
    Quad q = (const Quad)((float2)(5), v.lo); IS(q.s0 == 5 && q.s1 == 5 && q.s2 == 1 && q.s3 == 2)
    IS((__typeof__(v))(4, 3, 2, 1).x == 4) IS((int2)(7, 8).x == 7) IS((int)(7.5f + 1) == 8)
    SAME(v, (float4){1, 2, 3, 4}) SAME((float2)2, 2.0f)
    bool yes = true; SAME((int2)(yes), -1) SAME((int2)(v.x < v.y), 1))",
               "typedef float4 Four; typedef Four Quad;");
}

TEST_CASE("swizzles read and write") {
  check_claims(R"(
    int4 v = (int4)(1, 2, 3, 4);
    SAME(v.wzyx, (int4)(4, 3, 2, 1)) SAME(v.odd, (int2)(2, 4)) SAME(v.xyz.even, (int2)(1, 3))
    v.xy = v.yx; (v.hi) += 10; v.s30.x++; --v.zx; SAME(v, (int4)(1, 1, 12, 15))
    int16 w = 0; w.hi.odd.lo = (int2)(5, 6); IS(w.s9 == 5 && w.sB == 6 && w.sb == 6 && w.s8 == 0)
    int4* p = &v; p->zw = p[0].xy; if (v.x) (v).y = 3; SAME(v, (int4)(1, 3, 1, 1))
    S s = {(int2)(1, 2), 3}; s.lo.hi = s.x; s.x = s.lo.x; s.lo.lo += 4; IS(s.x == 1 && s.lo.x == 5 && s.lo.y == 3))",
               "typedef struct { int2 lo; int x; } S;");
}

TEST_CASE("true is -1 in a vector, and masks count by their top bit") {
  check_claims(R"(
    const int2 v = (int2)(1, -1); const float2 f = (float2)(0, 2);
    IS((v < 0).y == -1 && (v < 0).x == 0 && (v.y < 0) == 1 && (!f).x == -1 && (v && v).x == -1)
    IS(isless(f, 1.0f).x == -1 && isless(f.x, 1.0f) == 1 && sizeof((double2)(0) < 1) == 16)
    IS(any(v) == 1 && all(v) == 0 && any((int2)(1)) == 0 && any(v.x > 0) == 0)
    SAME(select((int2)(5), (int2)(6), v), (int2)(5, 6)) IS(select(5, 6, v.x) == 6)
    SAME(v ? f : 7.0f, (float2)(7, 2)) SAME(v > 0 ? v : v < -5 ? v * 2 : v * 3, (int2)(1, -3))
    int calls = 0; IS((length(f) > 1 || f.x ? ++calls : --calls) == 1)
    SAME(shuffle2(v, v * 2, (uint4)(7, 2, 1, 4)), (int4)(-2, 2, -1, 1)))");
}

TEST_CASE("shift counts wrap") {
  check_claims(R"(
    int n = 33; uchar c = 1; long l = 1;
    IS(1 << n == 2 && 8u >> n + 1 == 2 && 1 << 32 == 1 && 1u << -1 == 0x80000000u && -8 >> n == -4)
    IS(l << n == 0x200000000L && l << n + 32 == 2 && c << 9 == 512 && c << n == 2)
    c <<= n; l <<= n > 0 ? 66 : 0; IS(c == 2 && l == 4)
    SAME((uchar2)(1) << 9, 2) SAME((short2)(1) << (short2)(17, 2), (short2)(2, 4))
    int2 v = 1; v <<= n; v.yx <<= n; v.x <<= n; SAME(v, (int2)(8, 4)) IS(sizeof(int[1 << kTwo]) == 16))",
               "enum { kTwo = 2 };");
}

TEST_CASE("types have OpenCL's sign, size and alignment") {
  check_claims(R"(
    IS((char)200 < 0 && (char unsigned)200 > 0 && (char2)(200).x < 0 && sizeof(long) == 8)
    IS(sizeof(float3) == 16 && sizeof(char3) == 4 && sizeof(struct S) == 256 && vec_step(short3) == 4)
    IS(sizeof('a') == 4 && sizeof(1 < 2) == 4)
    int new = 1, gridDim = 2, xor = 3; IS(new + gridDim + xor == 6))",
               "struct S { char c; double16 v; };");
}

TEST_CASE("attributes shape structs as in C") {
  check_claims(
      "IS(sizeof(struct A) == 16) IS(sizeof(B) == 5) IS(sizeof(struct C) == 64) IS(sizeof(struct D) == 32)"
      "IS(sizeof(E) == 8 && _Alignof(E) == 8) IS(sizeof(struct F) == 5)",
      R"(
    struct A { float x; } __attribute__((aligned(16)));
    typedef struct { char c; int i; } __attribute__((packed)) B;
    struct C { char c; int i __attribute__((aligned(32))); };
    typedef struct { int i; } Aligned __attribute__((aligned(16)));
    struct D { char c; Aligned a; };
    typedef struct { char c; int i; } __attribute__((packed)) __attribute__((aligned(8))) E;
    struct F { char c; int i __attribute__((packed)); };)");
}

TEST_CASE("conversions and integer functions keep to their edges") {
  check_claims(R"(
    IS(convert_float(16777217) == 0x1p+24f && convert_uchar_sat_rtp(254.1f) == 255 && convert_char_sat_rtn(-127.1f) == -128)
    IS(convert_uchar_sat(300.0f) == 255 && convert_int_sat(NAN) == 0 && convert_int_sat(3e9f) == INT_MAX)
    IS(convert_uint_sat(-1) == 0 && convert_char_sat(ULONG_MAX) == 127 && convert_char(200) == -56)
    IS(as_uint(1.0f) == 0x3f800000 && as_uchar4(0x04030201).z == 3 && as_float3((float4)(1, 2, 3, 4)).z == 3)
    IS(abs(INT_MIN) == 0x80000000u && abs(-1) - 2 > 0 && abs_diff(INT_MIN, INT_MAX) == UINT_MAX)
    IS(add_sat(INT_MAX, 1) == INT_MAX && sub_sat(1u, 2u) == 0 && sub_sat(LONG_MIN, 1L) == LONG_MIN)
    IS(hadd(UINT_MAX, UINT_MAX) == UINT_MAX && rhadd(-1, -2) == -1 && mul_hi(-1, 1) == -1)
    IS(clz((uchar)1) == 7 && popcount((char)-1) == 8 && rotate((uchar)0x81, (uchar)9) == 3)
    IS(upsample((char)-1, (uchar)2) == -254 && mad_sat((short)300, (short)300, (short)0) == SHRT_MAX)
    const float a[] = {0, 1, 2, 3, 4, 5}; SAME(vload3(1, a), (float3)(3, 4, 5))
    SAME(cross((float3)(1, 0, 0), (float3)(0, 1, 0)), (float3)(0, 0, 1)))");
}

}  // namespace
}  // namespace polykern::cuda
