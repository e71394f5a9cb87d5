// A user's kernel means to polykern what it means to the device's compiler.
#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/ptxas_report.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/user_source.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

template <class T, class... Arguments>
T first_output(const Program& program, Arguments... arguments) {
  const Array<T> result({1});
  program.kernel("k").launch({.global = 1}, out(result), arguments...);
  return result.read()[0];
}

// The type of `v` depends on the condition. Passes it a 1 of whichever type polykern reads.
void check_passes_one(const Device& device, const std::string& condition, BuildOptions options = {}) {
  INFO(device.info().id, ": ", condition);
  const std::string text =
      fmt::format("#if {}\ntypedef int T;\n#else\ntypedef float T;\n#endif\n{}", condition,
                  options.language == Language::cuda ? "__global__ void k(float* o, T v) { o[0] = v; }"
                                                     : "kernel void k(global float* o, T v) { o[0] = v; }");
  const DType type = core::UserSource(core::state_of(device), {{"k", text}}, options)
                         .signatures()
                         .at(0)
                         .parameters.at(1)
                         .element;
  const Program program = device.build(text, options);
  CHECK(first_output<float>(program, type == DType::i32 ? Argument(1) : Argument(1.0F)) == 1);
  check_refuses<InputError>(
      [&] { first_output<float>(program, type == DType::i32 ? Argument(1.0F) : Argument(1)); }, {"needs"});
}

TEST_CASE("a parameter's type follows the compiler's own macros") {
  for (const Device& device : program_devices()) {
    for (const char* condition :
         {"__OPENCL_VERSION__ > 120", "defined __clang__", "defined(__CUDA_ARCH__)",
          "defined __POLYKERN_CUDA__", "__has_builtin(__builtin_expect)", "defined FP_FAST_FMAF"})
      check_passes_one(device, condition);
    check_passes_one(device, "defined __FAST_RELAXED_MATH__", {.opencl_options = "-cl-fast-relaxed-math"});
    if (device.info().backend != Backend::cuda) continue;
    check_passes_one(device, "__CUDA_ARCH__ >= 500", {.language = Language::cuda});
    check_passes_one(device, "defined W", {.cuda_options = "-DW", .language = Language::cuda});
  }
}

TEST_CASE("macros and folders in the compiler's options count as in their own fields") {
  const TemporaryFolder folder;
  folder.write("inc/value.h", "#define VALUE (SCALE * 7)\n");
  const auto file =
      folder.write("k.cl",
                   "#include \"value.h\"\n#ifdef W\n#define T long\n#else\n#define T int\n#endif\n"
                   "kernel void k(global T* o) { o[0] = VALUE; }");
  for (const Device& device : program_devices()) {
    const Program program =
        device.build_file(file, {.opencl_options = "-DW -D SCALE=3 -I" + (folder / "inc").string()});
    CHECK(first_output<std::int64_t>(program) == 21);
    check_refuses<InputError>([&] { first_output<int>(program); }, {"needs i64"});
  }
}

TEST_CASE("includes may be named by macros and asked after, and files saved as UTF-16") {
  const auto utf16 = [](std::string_view text) {
    std::string bytes = "\xff\xfe";
    for (const char letter : text) bytes.append({letter, '\0'});
    return bytes;
  };
  const TemporaryFolder folder;
  folder.write("w.h", utf16("#pragma once\r\n#define NEXT(name) #name\r\n#include NEXT(x.h)\r\n"));
  folder.write("x.h", "#define F(a, ...) a\n");
  const auto file = folder.write("k.cl", utf16(R"(
    #define H "w.h"
    #if __has_include("x.h") && !__has_include("gone.h")
    #include H
    #else
    #include NOT_A_MACRO
    #endif
    kernel void k(global int* o) { o[0] = F(7); })"));
  for (const Device& device : program_devices()) {
    const Program program = device.build_file(file);
    CHECK(first_output<int>(program) == 7);
    check_refuses<InputError>([&] { first_output<float>(program); }, {"needs i32"});
  }
}

TEST_CASE("the driver's account of the parameters is checked against ours") {
  for (const Device& device : program_devices()) {
    if (!device.info().platform.starts_with("Portable")) continue;
    // A default gives no cause to ask the compiler, but PoCL has this one already.
    check_refuses<UnsupportedError>(
        [&] {
          device
              .build(
                  "#ifndef POCL_DEVICE\n#define POCL_DEVICE 0\n#define T float\n#endif\n#ifndef T\n#define T "
                  "int\n#endif\nkernel void k(T v) {}")
              .kernel("k");
        },
        {"float v", "made it take int"});
  }
}

TEST_CASE("a kernel that writes an input leaves the caller's array as it was") {
  constexpr std::string_view kText =
      "kernel void k(global int* o, global int* a) { a[0] += 8; o[0] = a[0]; }";
  for (const bool zero_copy : {true, false}) {
    const Runtime runtime({.zero_copy = zero_copy});
    for (const Device& device : program_devices(runtime)) {
      const Program program = device.build(kText);
      const auto a = Array<int>::copy_of(std::vector{1});
      CHECK(first_output<int>(program, in(a)) == 9);
      CHECK(first_output<int>(program, in(a)) == 9);
      CHECK(a.read()[0] == 1);
      program.kernel("k").launch({.global = 1}, inout(a), in(a));  // in place, so the write is meant
      CHECK(a.read()[0] == 9);
    }
  }
  for (const Device& device : program_devices()) {
    check_refuses<CheckError>([&] { first_output<int>(device.build(kText), in(Array<int>({1}))); },
                              {"argument 2 (a)", "given as an input"});
  }
}

TEST_CASE("elements without the padding that the kernel expects are refused") {
  struct Tight {
    float x, y, z;
  };
  struct Padded {
    float x, y, z, unused;
  };
  for (const Device& device : program_devices()) {
    const Program program = device.build(R"(
      typedef struct { float3 v; } Point;
      kernel void k(global float* o, global const float3* v, global const Point* p) { o[0] = v[1].x + p[1].v.y; })");
    const auto rows = Array<float>::copy_of(std::vector<float>{0, 0, 0, 0, 1, 2, 3, 0}, {2, 4});
    CHECK(first_output<float>(program, in(rows),
                              in(Array<Padded>::copy_of(std::vector<Padded>{{}, {1, 20, 3, 0}}))) == 21);
    check_refuses<InputError>([&] { first_output<float>(program, in(Array<float>({4, 3})), in(rows)); },
                              {"(v)", "room of four"});
    check_refuses<InputError>([&] { first_output<float>(program, in(Array<Tight>({4})), in(rows)); },
                              {"(v)", "16 bytes", "not 12"});
    check_refuses<InputError>([&] { first_output<float>(program, in(rows), in(Array<Tight>({4}))); },
                              {"(p)", "16 bytes", "not 12"});
    check_refuses<InputError>([&] { first_output<float>(program, in(rows), in(Array<float>({4, 3}))); },
                              {"(p)", "16 bytes", "not 12"});
  }
}

TEST_CASE("declared local arrays work up to the device's limit, and are refused past it") {
  constexpr std::string_view kText = R"(
    kernel void k(global int* o, local int* extra) {
      local int first[N], second[4];
      const int i = get_local_id(0);
      for (int j = i; j < N; j += 4) first[j] = j;
      second[i] = 10 * i, extra[i] = 100 * i;
      barrier(CLK_LOCAL_MEM_FENCE);
      o[i] = first[N - 1 - i] + first[o[i]] + second[3 - i] + extra[3 - i];
    })";
  for (const Device& device : program_devices()) {
    const Array<int> result({4});
    const auto run = [&](std::size_t count) {
      device.build(kText, {.defines = {{"N", std::to_string(count)}}})
          .kernel("k")
          .launch({.global = 4, .local = 4}, inout(result), local(16));
    };
    const std::size_t limit = device.info().local_memory_bytes;
    const std::size_t count = (std::min(limit, 256 * core::kKiB) - core::kKiB) / sizeof(int);
    run(count);
    CHECK(result.read()[0] == static_cast<int>(count) - 1 + 330);
    CHECK(result.read()[3] == static_cast<int>(count) - 4);
    if (device.info().has_extension("cl_nv_device_attribute_query")) {
      check_refuses<BuildError>([&] { run(core::kMiB); }, {"shared"});
    } else {
      check_refuses<UnsupportedError>([&] { run(limit); },
                                      {describe_bytes(4 * limit + 32), describe_bytes(limit)});
    }
  }
}

TEST_CASE("a kernel with no parameters builds and is timed, and so does its neighbour") {
  constexpr std::string_view kText = "kernel void none() {}\nkernel void one(global int* y) { *y = 7; }";
  const TemporaryFolder cache;
  for (const char* from : {"source", "the cache"}) {
    for (const Device& device : program_devices(Runtime({.cache_folder = cache.path()}))) {
      INFO(device.info().id, ", from ", from);
      const Program program = device.build(kText);
      CHECK(program.kernel_names().size() == 2);
      CHECK(program.kernel("none").launch({.global = 1, .timed = true}).seconds() >= 0);
      const Array<int> y({1});
      program.kernel("one").launch({.global = 1, .timed = true}, out(y));
      CHECK(y.read()[0] == 7);
    }
  }
}

TEST_CASE("a build log keeps its warnings, but not what NVIDIA says of every kernel") {
  CHECK(core::read_ptxas_report("(): Warning: Function k is a kernel, so overriding noinline attribute.\n"
                                "k.cl:1:2: warning: unused\n")
            .messages == "k.cl:1:2: warning: unused");
}

}  // namespace
}  // namespace polykern::test
