#include "runtime/source/preprocess.hpp"

#include <polykern/error.hpp>

#include "tests/support/errors.hpp"

namespace polykern::source {
namespace {

std::string words(std::string_view text, const Defines& defines = {}) {
  std::string result;
  for (const Token& token : preprocess(text, defines, Language::opencl)) {
    result += token.kind == Token::Kind::pragma ? '{' + token.text + "} " : token.text + ' ';
  }
  return result;
}

TEST_CASE("what a source does to a predefined macro ends with that source") {
  CHECK(words("#undef DBL_RADIX\n#ifndef DBL_RADIX\nDBL_RADIX\n#endif") == "DBL_RADIX ");
  CHECK(words("#pragma push_macro(\"DBL_RADIX\")\n#define DBL_RADIX 3\nDBL_RADIX\n"
              "#pragma pop_macro(\"DBL_RADIX\")\nDBL_RADIX") == "3 2 ");
  CHECK_THROWS_AS(words("#define FLT_MAX F(\n#define F(x) x\nMAXFLOAT"), BuildError);
  CHECK(words("#define FLT_MAX 1\nDBL_RADIX MAXFLOAT") == "2 1 ");
}

TEST_CASE("macros expand as in a C compiler") {
  CHECK(words("SQUARE(N)", {{"N", "3"}, {"SQUARE(x)", "x*x"}}) == "3 * 3 ");
  CHECK(words("#define A 1\nA\n#define A 2\nA") == "1 2 ");
  CHECK(words("#define M_PI 3\nM_PI") == "3 ");
  CHECK(words("#define J(a,b) a##b\nJ(1.5,f) J(float,4) v.J(s,0) J(0x,1F) J(,x) J(1,6)") ==
        "1.5f float4 v . s0 0x1F x 16 ");
  CHECK(words("#define F(...) f(__VA_ARGS__)\n#define G(x) [x]\nF() F(1,2) G()") == "f ( ) f ( 1 , 2 ) [ ] ");
  CHECK(words("#define CAT(a,b) a##b\n#define X(a,b) CAT(a,b)\n#define N 4\nX(vload,N)(0,p) X(X(a,N),_t)") ==
        "vload4 ( 0 , p ) a4_t ");
  CHECK(words("#define f(x) x+f\n#define g f\ng(1) g\n(2) f") == "1 + f 2 + f f ");
  CHECK(words("0x1.8p-3f 1e+5 .5f 1.f 7UL 0b11") == "0x1.8p-3f 1e+5 .5f 1.f 7UL 0b11 ");
  CHECK(words("#define new 1\n#define and 2\nnew and not xor") == "1 2 not xor ");
}

TEST_CASE("variadic macros take the forms that compilers take") {
  CHECK(words("#define F(a, ...) f(a __VA_ARGS__)\nF(7)") == "f ( 7 ) ");
  CHECK(words("#define F(a, ...) f(a, ##__VA_ARGS__)\nF(7) F(7, 8)") == "f ( 7 ) f ( 7 , 8 ) ");
  CHECK(words("#define F(a, rest...) f(a __VA_OPT__(,) rest)\nF(7) F(7, 8, 9)") ==
        "f ( 7 ) f ( 7 , 8 , 9 ) ");
}

TEST_CASE("the compiler is asked only about conditions that may depend on it") {
  const auto asks = [](std::string_view text) {
    return branches_depend_on_compiler(text, {{"N", "4"}}, Language::opencl);
  };
  CHECK(!asks(
      "#ifndef __A_H\n#define __A_H\n#ifndef TILE\n#define TILE 8\n#endif\n#if TILE > N\n#endif\n#endif"));
  for (const char* text :
       {"#ifdef __clang__\n#endif", "#if 0\n#elif __OPENCL_VERSION__ > 120\n#endif",
        "#if __has_builtin(x)\n#endif", "#ifndef __CUDA_ARCH__\n#define __CUDA_ARCH__ 0\n#endif"})
    CHECK_MESSAGE(asks(text), std::string(text));
  CHECK(
      preprocess("#if A\na\n#elif B\nb\n#else\nc\n#endif", {}, Language::opencl, Branches{false, true, false})
          .at(0) == "b");
}

TEST_CASE("conditions see OpenCL's macros and not those of C++") {
  CHECK(words("#if defined(__cplusplus) || UNSET\na\n#elif INT_MAX > 65535 && __OPENCL_VERSION__ >= "
              "120\nb\n#endif") == "b ");
  CHECK(words("#if (1UL << 40) > 0xFFFFFFFF && ULONG_MAX > 1 && 'a' == 97\nb\n#endif") == "b ");
  CHECK(words("#if ON && !false\nON false\n#endif", {{"ON", "true"}}) == "true false ");
  CHECK(words("#if N != 0 && 8 / N > 1\na\n#else\nb\n#endif", {{"N", "0"}}) == "b ");
}

TEST_CASE("the quirks of real files pass") {
  CHECK(words("#if defined(A) || \\ \t\r\n 1\n#define T \\ \n int\n#endif\nT") == "int ");
  CHECK(words("%:define T int\nT") == "int ");
  CHECK(words("#if 0\nit's @ \xC3\xA9 `prose\n#odd\n#endif X\n#warning don't\n#\n#include <a.h>\na // "
              "\xC3\xA9") == "a ");
  CHECK(words(R"(asm("{ .reg .b32 t; // %0\n\t" "}" ::: "memory");)") ==
        R"(asm ( "{ .reg .b32 t; // %0\n\t" "}" : : : "memory" ) ; )");
}

TEST_CASE("pragmas are single tokens") {
  CHECK(words("#define N 4\n#pragma unroll N // all\nfor\n#pragma unroll\nfor") ==
        "{unroll 4} for {unroll} for ");
  CHECK(words("#define U _Pragma(\"unroll 2\")\nU for") == "{unroll 2} for ");
  CHECK(words("#define S(x) #x\n#define U(n) _Pragma(S(unroll n))\nU(3) for") == "{unroll 3} for ");
}

TEST_CASE("a macro's tokens stand where it is used") {
  const auto tokens =
      preprocess("#define A(x) \\\n x \\\n y\n#define B 1\n#define B 2\nA(\n1)\nB \\\nc\n/*\n*/__LINE__", {},
                 Language::opencl);
  std::vector<int> lines;
  for (const Token& token : tokens) lines.push_back(token.line);
  CHECK(lines == std::vector{7, 6, 8, 8, 11});
  CHECK(tokens.back().text == "11");
}

TEST_CASE("macros and conditions that would exhaust time, memory or the stack are refused") {
  const auto repeated = [](std::string_view text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  };
  const auto nested = [&](int depth) { return repeated("F(", depth) + 'a' + repeated(")", depth); };
  const auto refuses = [](const std::string& text, std::string_view cause) {
    test::check_refuses<InputError>([&] { words(text); }, {cause});
  };
  CHECK(words("#define F(x) x\n" + nested(200)) == "a ");
  CHECK(words("#define F(x) x x\n" + nested(14)) == repeated("a ", 1 << 14));
  CHECK(words("#define N (-1)\n#if 0\n#elif N\n" + repeated("N\n", 300) + "#endif").size() == 300 * 8);
  refuses("#define F(x) x\n" + nested(201), "nested more than 200 deep in F");
  refuses("#define F(x) " + repeated("x ", 500) + '\n' + nested(9), "tokens, at F");
  refuses("#define G(x) x##x##x##x\n#define F(x) G(x)\n" + nested(40), "tokens, at F");
  refuses("#if " + repeated("(", 100'000) + '1' + repeated(")", 100'000) + "\n#endif", "#if has more than");
  refuses("#define N " + repeated("! ", 100'000) + "\n#if N 1\n#endif", "#if has more than");
}

TEST_CASE("preprocessing errors name the place") {
  test::check_refuses<BuildError>([] { words("#line 7 \"k.cl\"\n#error no TILE"); }, {"k.cl:7", "no TILE"});
  test::check_refuses<BuildError>([] { words("#include NAME"); }, {":1", "macro"});
  test::check_refuses<BuildError>([] { words("#if 1\na"); }, {"#endif"});
  test::check_refuses<BuildError>([] { words("#define F(a,b) a\nF(1,2,3)"); }, {":2", "arguments"});
}

}  // namespace
}  // namespace polykern::source
