// What the translator says of source that is wrong, or that needs what CUDA lacks.
#include <polykern/error.hpp>

#include "runtime/cuda/target/translation.hpp"
#include "tests/runtime/translate/compile.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

cuda::TranslatedSource translation_of(const std::string& text) { return cuda::translated(request_for(text)); }

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

TEST_CASE(
    "pipes, enqueues and vendors' extensions are refused by name and line, in the kernels that need them") {
  const std::pair<std::string, std::string_view> cases[] = {
      {"kernel void bad(read_only pipe int p) { int x; read_pipe(p, &x); }", "a pipe"},
      {"void f(queue_t q) {} kernel void bad() { f(get_default_queue()); }", "get_default_queue"},
      {"kernel void bad() { enqueue_kernel(0, 0, 0, ^{ }); }", "enqueue_kernel"},
      {"kernel void bad() { void (^later)(void) = ^{ }; }", "block"},
      {"int (^const twice)(int) = ^(int x) { return 2 * x; }; kernel void bad() { twice(1); }", "block"},
      {"int f(int x); kernel void bad() { f(1); } int f(int x) { return amd_bfe(x, 1, 2); }", "amd_bfe"},
      {"kernel void bad() { intel_sub_group_avc_mce_payload_t p; }", "intel_sub_group_avc_mce_payload_t"},
      {"__attribute__((intel_reqd_sub_group_size(8))) kernel void bad() {}", "intel_reqd_sub_group_size"},
      {"typedef struct { queue_t q; int n; } Context; kernel void bad() { Context c; }", "queue_t"},
      {R"(kernel void bad() { asm volatile("s_waitcnt 0"); })", "s_waitcnt"},
      {"kernel void bad(image2d_msaa_t a) {}", "image2d_msaa_t"},
      {R"(kernel void bad(int x) { asm("v_mov_b32 %0, 0" : "=v"(x)); })", "another vendor's assembly"},
      {R"(kernel void bad(local int* p) { asm("st.shared.u32 [%0], 0;" :: "r"((uint)p)); })",
       "__cvta_generic_to_shared"}};
  for (const auto& [text, name] : cases) {
    INFO(text);
    const std::string file = "\n\n" + text + "\nkernel void good(global int* p) { *p = 1; }";
    const cuda::TranslatedSource source = translation_of(file);
    REQUIRE(source.kernels.size() == 2);
    check_mentions(source.kernels[0].refusal, {name, "my k.cl:3", "'bad'"});
    CHECK(source.kernels[1].refusal == "");
    if (has_nvrtc()) CHECK(occurrences(ptx_of(file), ".entry") == 1);
  }
  const std::string own =
      "int pipe, generic; int read_pipe(int x) { return x; } kernel void k() { read_pipe(pipe + generic); }";
  CHECK(translation_of(own).kernels.at(0).refusal == "");
}

TEST_CASE("a mistake is reported at the user's line") {
  const std::pair<std::string, std::string_view> cases[] = {
      {"v = missing", "'missing' is not declared"},
      {"v.z = 1", "float2 has no component 'z'"},
      {"v.xx = 1", "assigned twice"},
      {"v = (float2)(1, 2, 3)", "given 3 components"},
      {"v = (int2)(1)", "use convert_float2"},
      {"v += (float4)(1)", "float2 and float4"},
      {"v.x %= 2", "'%' cannot take float and int"},
      {"*c = 1", "read-only"},
      {"i = threadIdx.x", "threadIdx"},
      {"i = abs(v.x)", "no one form of 'abs' takes (float)"},
      {"i = as_int(v)", "differs in size"},
      {"if (v) i = 0", "must be a scalar"},
      {"int a[i]", "known when compiling"},
      {"flaot x", "no type 'flaot'"},
      {"goto nowhere", "no label 'nowhere'"},
      {"declared(1, 2)", "takes 1 arguments, not 2"},
      {"declared(1)", "never defined"},
      {"write_imagef(picture, (int2)(0), 0)", "cannot write a read_only image"},
      {"i = atomic_inc((global short*)c)", "no one form of 'atomic_inc'"},
      {"i = 1 2", "expected ';' before '2'"}};
  const auto file = [](const std::string& body) {
    return "#define ID(...) \\\n __VA_ARGS__\nint declared(int); kernel void k(float2 v, int i, constant "
           "int* c, image2d_t picture) {\n"
           "#pragma unroll\nfor (;;) { ID(" +
           body + "); } }";
  };
  for (const auto& [body, reason] : cases) {
    INFO(body);
    check_refuses<BuildError>([&, text = file(body)] { translation_of(text); },
                              {"my k.cl:5: error: ", reason});
  }
  check_refuses<BuildError>([] { translation_of("void f() { a; }\nvoid g() { b; }"); },
                            {":1: error: 'a'", ":2: error: 'b'"});
  check_refuses<BuildError>([] { translation_of("kernel void a() {}\n/* kernel void b() {}\n"); },
                            {":2: error: this comment is never closed"});
  // Only NVRTC knows CUDA's own functions.
  if (has_nvrtc())
    check_refuses<BuildError>([&] { ptx_of(file("i = unheard_of(1)")); }, {"my k.cl(5)", "unheard_of"});
}

TEST_CASE("a #warning and an option that is not known are warned of") {
  const std::string text = "\n#warning mind\n#if 0\n#warning not this\n#endif";
  CHECK(cuda::translated(request_for(text, {.opencl_options = "-cl-fast-relaxed-mth"})).warnings ==
        "warning: the OpenCL option -cl-fast-relaxed-mth has no effect on CUDA\nmy k.cl:2: warning: mind\n");
}

TEST_CASE("long chains translate, and absurd nesting is refused") {
  const auto kernel = [](const std::string& body) { return "kernel void k(int i) { " + body + " }"; };
  CHECK_NOTHROW(
      translation_of(kernel(repeated("if (i) i = 1; else ", 5000) + "i = i" + repeated(" + i", 5000) + ';')));
  const std::size_t prelude = translation_of(kernel("")).text.size();
  for (const std::string& body : {repeated("(", 30) + "i" + repeated(" ?: 1)", 30) + ';',
                                  std::string("union { int w; char b[200000]; } u = {.b = {i}};")})
    CHECK(translation_of(kernel(body)).text.size() < prelude + 10'000);
  for (const std::string& body : {repeated("!", 5000) + "i;", repeated("if (i) ", 5000) + ';',
                                  repeated("i = ", 5000) + "i;", repeated("i ? i : ", 5000) + "i;",
                                  "int" + repeated(" *", 5000) + "p;", "int a" + repeated("[1]", 5000) + ';'})
    check_refuses<BuildError>([&] { translation_of(kernel(body)); }, {"nested more than"});
  check_refuses<BuildError>([&] { translation_of(kernel("int a[] = {[1 << 30] = 1};")); },
                            {"no element [1073741824]"});
  check_refuses<BuildError>([&] { translation_of(kernel("int a[1L << 40][1L << 40];")); }, {"too large"});
}

TEST_CASE("a file cut or damaged anywhere translates or is refused") {
  const std::string text =
      "typedef enum E { a } T; typedef __typeof__(a) U; constant struct S { int i[2]; } s = {.i[1] = 2}; "
      "kernel __attribute__((reqd_work_group_size(1, 1, 1))) "
      "void k(local int2* p, constant T* q) { local int b[2], *c; p->xy <<= *q ? (int2)(1, 2).yx : "
      "vec_step(T); "
      "for (int i = 0; i < s.i[1]; ++i) switch (i) { case 1: printf(\"%v2d\", max(*p, i)); } }";
  CHECK_NOTHROW(translation_of(text));
  int translated = 0;
  for (std::size_t start = 0; start < text.size(); ++start) {
    for (const std::size_t length : {1, 2, 5, 9}) {
      try {
        translated += translation_of(std::string(text).erase(start, length)).text.empty() ? 0 : 1;
      } catch (const Error& error) {
        check_mentions(error.what(), {"my k.cl:1"});
      }
    }
  }
  CHECK(translated > 100);
}

}  // namespace
}  // namespace polykern::test
