#include <doctest/doctest.h>
#include <fmt/core.h>

#include "runtime/source/signature.hpp"

namespace polykern::source {
namespace {

// "r", "w", both or neither, for the parameter `p`.
std::string use_of_p(std::string_view body, std::string_view before = "",
                     std::string_view parameter = "global float* p") {
  const bool is_cuda = parameter.find("global") == std::string_view::npos;
  const Parameter p = parse_signatures(fmt::format("{} {} void k({}, int i) {{ {} }}", before,
                                                   is_cuda ? "__global__" : "kernel", parameter, body),
                                       {}, is_cuda ? Language::cuda : Language::opencl)
                          .at(0)
                          .parameters.at(0);
  return std::string(p.may_read ? "r" : "") + (p.may_write ? "w" : "");
}

TEST_CASE("reads and writes through a pointer are told apart") {
  const std::pair<std::string_view, std::string> cases[] = {
      {"if (p) i = p != 0; s.p = 1; t->p[0] = 2;", ""},
      {"o[i] = p[i] * *p + *(p + 1) - (p + i)[2];", "r"},
      {"o[p[i]] = 1; if (p[0] == 1) o[0] = 2 * p[1];", "r"},
      {"o[0] = vload4(i, p + 4).x + sin(p[i]) + (i & p[0]);", "r"},
      {"global float* q = p + i; q += 2; for (; q < end; ++q) o[0] += *q;", "r"},
      {"o[0] = ((global float4*)p)[i].x;", "r"},
      {"p[i] = 1;", "w"},
      {"*p++ = 1;", "w"},
      {"if (i) *p = 1; else *(p + 1) = 2;", "w"},
      {"((p)[i]) = 1;", "w"},
      {"*(global int*)&p[i] = 1;", "w"},
      {"typedef global float* P; *(P)p = 1;", "w"},
      {"*(P)(p + 1) = 1;", "w"},
      {"*(global float* restrict)(p) = 1;", "w"},
      {"*(global float* const)p = 1;", "w"},
      {"*(p += 0) = 1;", "w"},
      {"if (i) p++; for (p += 1; i; p += 2) (void)p;", ""},
      {"vstore2(v, 0, &p[i]);", "w"},
      {"global float* a; global float* b; a = p; b = a + 1; b[0] = 1;", "w"},
      {"global float* q = i ? p : o; *q = 1;", "w"},
      {"async_work_group_copy(p, tile, 4, 0);", "w"},
      {"p[i] += 1;", "rw"},
      {"++p[i];", "rw"},
      {"(*p)--;", "rw"},
      {"atomic_inc((global int*)p + i);", "rw"}};
  for (const auto& [body, expected] : cases) CHECK_MESSAGE(use_of_p(body) == expected, std::string(body));
}

TEST_CASE("a pointer that cannot be followed may be written") {
  for (const char* body :
       {"fract(1.0f, p);", "s.q = p;", "global float* both[] = {o, p};", "table[0] = p + 1;", "*where = p;",
        "i[p] = 1;", R"(asm volatile("st.global.f32 [%0], 0f0;" :: "l"(p));)", "o[0] = (ulong)p;"}) {
    CHECK_MESSAGE(use_of_p(body) == "rw", std::string(body));
  }
  CHECK(use_of_p("o[0] = p[i][1];", "", "global float (*p)[4]") == "rw");
  CHECK(use_of_p("fract(1.0f, p);", "", "global const float* p") == "r");
  CHECK(use_of_p("((global float*)p)[0] = 1;", "", "global const float* p") == "w");
}

TEST_CASE("a pointer is followed into functions and members") {
  constexpr std::string_view kFunctions = R"(
    typedef struct { float one; float many[2][3]; } Item;
    float get(int i, global float* from) { return from[i]; }
    void set(global float* to) { to[0] = get(0, o); }
    global float* next(global float* at) { return at + 1; }
    void again(global float* at) { again(at); })";
  CHECK(use_of_p("o[0] = get(i, p + 1);", kFunctions) == "r");
  CHECK(use_of_p("set(&p[i]);", kFunctions) == "w");
  CHECK(use_of_p("*next(p) = 1;", kFunctions) == "rw");
  CHECK(use_of_p("again(p);", kFunctions) == "rw");
  CHECK(use_of_p("o[0] = p->one + p[i].many[1][2];", kFunctions, "global Item* p") == "r");
  CHECK(use_of_p("set(p[i].many[1]);", kFunctions, "global Item* p") == "w");
}

TEST_CASE("in CUDA a reference is a way to write too") {
  constexpr std::string_view kFunctions = R"(
    template <class T> __device__ void clear(T& x) { x = 0; }
    __device__ float twice(const float& x) { return 2 * x; })";
  CHECK(use_of_p("o[0] = twice(p[i]) + __ldg(p);", kFunctions, "float* p") == "r");
  for (const char* body : {"clear(p[i]);", "clear<float>(*p);", "float& x = p[i]; x = 1;", "atomicAdd(p, 1);",
                           "reinterpret_cast<int*>(p)[0] = 1;"})
    CHECK_MESSAGE(use_of_p(body, kFunctions, "float* p") == "rw", std::string(body));
}

}  // namespace
}  // namespace polykern::source
