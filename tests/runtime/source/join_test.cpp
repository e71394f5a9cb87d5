#include "runtime/source/join.hpp"

#include <doctest/doctest.h>

#include "runtime/source/predefined.hpp"

namespace polykern::source {
namespace {

Nodes preprocessed_unit(std::string_view text) {
  return group_brackets(preprocess(text, macros_left_to_compiler(), Language::opencl));
}

void check_joined(std::initializer_list<std::string_view> texts, std::string_view expected) {
  std::vector<Nodes> units;
  for (const std::string_view text : texts) units.push_back(preprocessed_unit(text));
  CHECK(spell(preprocessed_unit(join_units(units))) == spell(preprocessed_unit(expected)));
}

TEST_CASE("joined units share the types that they define alike, and no others") {
  check_joined({"typedef struct S { int x; } T; enum { A }; int f(T);",
                "typedef struct S { int x; } T; enum { A }; int f(T t) { return A; }"},
               "typedef struct S { int x; } T; enum { A }; int f(T); int f(T t) { return A; }");
  check_joined(
      {"typedef struct S* P; struct S { int x; }; enum { A };",
       "typedef struct S* P; struct S { long x; }; enum { B, A }; P p;"},
      "typedef struct S* P; struct S { int x; }; enum { A };"
      "typedef struct S_unit2* P_unit2; struct S_unit2 { long x; }; enum { B, A_unit2 }; P_unit2 p;");
  check_joined({"struct O { struct I { int x; } i; };", "struct I { char c; };"},
               "struct O { struct I { int x; } i; }; struct I_unit2 { char c; };");
}

TEST_CASE("joined units keep their own functions and variables, but not their own members") {
  check_joined({"struct S { int f; }; static int f(void); int g(struct S s) { return s.f + f(); } static int "
                "f(void) { return 1; }",
                "int f(void) { return 2; } static int only;"},
               "struct S { int f; }; static int f_unit1(void); int g(struct S s) { return s.f + f_unit1(); }"
               "static int f_unit1(void) { return 1; } int f(void) { return 2; } static int only;");
  check_joined({"inline int h(void) { return 1; } const sampler_t s = 0;",
                "inline int h(void) { return 2; } const sampler_t s = 1;", "int h(void);"},
               "inline int h(void) { return 1; } const sampler_t s = 0;"
               "inline int h_unit2(void) { return 2; } const sampler_t s_unit2 = 1; int h(void);");
}

TEST_CASE(
    "a joined source keeps pragmas, tokens that macros put side by side, and the compiler's own macros") {
  const std::string text =
      join_units({preprocessed_unit("#define M -\n#define E 0xE\nvoid f(int i) {\n#pragma unroll\nfor (;;) i "
                                    "= -M E+NAN+CLK_ADDRESS_CLAMP;\n}")});
  CHECK(text ==
        "// Unit 1\nvoid f(int i) {\n#pragma unroll\n  for (;;) i = - - 0xE + NAN + CLK_ADDRESS_CLAMP;\n}\n");
}

}  // namespace
}  // namespace polykern::source
