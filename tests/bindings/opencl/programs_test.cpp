#include <unistd.h>

#include <thread>

#include "tests/bindings/opencl/rig.hpp"

namespace polykern::test {
namespace {

constexpr const char* kSharedHeader = R"(
#pragma once
typedef struct { int low; float4 wide; } Pair;
inline int twice(int x) { return 2 * x; }
extern constant int table[2];
Pair grown(Pair pair, local int* tile);
int low_of(const Pair* pair);
)";
constexpr const char* kLibraryUnit = R"(
#include "pair/shared.h"
constant int table[] = {100, 200};
static int own() { return SEED; }
int low_of(const Pair* pair) { return pair->low; }
Pair grown(Pair pair, local int* tile) {
  tile[get_local_id(0)] = twice(pair.low) + own();
  barrier(CLK_LOCAL_MEM_FENCE);
  pair.low = tile[1 - get_local_id(0)];
  return pair;
})";
constexpr const char* kMainUnit = R"(
#include <pair/shared.h>
static int own() { return SEED; }
constant int* constant entries = &table[0];
kernel void use(global int* to) {
  local int tile[2];
  const int i = get_global_id(0);
  const Pair pair = grown((Pair){twice(i)}, tile);
  to[i] = low_of(&pair) + entries[i] + own();
})";

cl::Program compiled(const Rig& rig, const std::string& source, const char* options = "") {
  const cl::Program program(rig.context, source);
  const cl::Program header(rig.context, kSharedHeader);
  const char* name = "pair/shared.h";
  const cl_int code =
      clCompileProgram(program(), 1, &rig.device(), options, 1, &header(), &name, nullptr, nullptr);
  REQUIRE_MESSAGE(code == CL_SUCCESS, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(rig.device));
  return program;
}

cl::Program linked(const Rig& rig, const std::vector<cl::Program>& inputs, const char* options = "",
                   cl_int expected = CL_SUCCESS) {
  std::vector<cl_program> handles;
  for (const cl::Program& input : inputs) handles.push_back(input());
  cl_int code = CL_SUCCESS;
  const cl::Program program(clLinkProgram(rig.context(), 1, &rig.device(), options, handles.size(),
                                          handles.data(), nullptr, nullptr, &code));
  REQUIRE_MESSAGE(code == expected, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(rig.device));
  return program;
}

cl::Program from_binary(const Rig& rig, const std::vector<unsigned char>& binary) {
  return {rig.context, {rig.device}, {binary}};
}
cl::Program reloaded(const Rig& rig, const cl::Program& program) {
  return from_binary(rig, program.getInfo<CL_PROGRAM_BINARIES>().front());
}

Ints result_of(const Rig& rig, const cl::Program& program, const char* name, std::size_t count) {
  const cl::Buffer values = rig.buffer_of(Ints(count));
  rig.queue.enqueueNDRangeKernel(with_arguments({program, name}, values), {}, count, count);
  return rig.contents(values);
}

bool log_has(const Rig& rig, const cl::Program& program, std::string_view part) {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(rig.device).find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("units share functions, constants and structs, and keep their own macros and statics") {
  on_every_rig([](const Rig& rig) {
    const cl::Program library =
        linked(rig, {reloaded(rig, compiled(rig, kLibraryUnit, "-DSEED=1"))}, "-create-library");
    CHECK(library.getBuildInfo<CL_PROGRAM_BINARY_TYPE>(rig.device) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
    const cl::Program main = compiled(rig, kMainUnit, "-D SEED=1000");
    const Ints expected{1105, 1201};
    CHECK(result_of(rig, linked(rig, {main, reloaded(rig, library)}), "use", 2) == expected);
    const cl::Program loaded = reloaded(rig, linked(rig, {library, main}));
    loaded.build();
    CHECK(result_of(rig, loaded, "use", 2) == expected);

    CHECK(log_has(rig, linked(rig, {main}, "", CL_LINK_PROGRAM_FAILURE), "never defined"));
    CHECK(log_has(rig, linked(rig, {main, library, library}, "", CL_LINK_PROGRAM_FAILURE),
                  "defined in two units"));
    const cl::Program wrong = compiled(rig, "float low_of(int x) { return x; }");
    CHECK(log_has(rig, linked(rig, {main, wrong}, "", CL_LINK_PROGRAM_FAILURE), "'low_of' has another type"));
  });
}

TEST_CASE("a saved binary keeps loading, and a damaged one never does") {
  using namespace std::string_view_literals;
  constexpr auto kSaved =
      "polykern OpenCL binary 1\0004\0-DN=7\0kernel void seven(global int* to) { *to = N; }\0002c6d944a"sv;
  on_every_rig([&](const Rig& rig) {
    const std::vector<unsigned char> saved(kSaved.begin(), kSaved.end());
    const cl::Program program = from_binary(rig, saved);
    program.build();
    CHECK(result_of(rig, program, "seven", 1) == Ints{7});
    for (std::size_t index = 1; index < saved.size(); ++index) {
      std::vector<unsigned char> damaged = saved;
      damaged[index] ^= 1;
      CHECK(error_of([&] { from_binary(rig, damaged); }) == CL_INVALID_BINARY);
      CHECK(error_of([&] { from_binary(rig, {saved.data(), &saved[index]}); }) == CL_INVALID_BINARY);
    }
  });
}

TEST_CASE("a failed build has a log, calls back, and may be tried again") {
  on_every_rig([](const Rig& rig) {
    const cl::Program program(rig.context,
                              "#warning careful\nkernel void k(global int* to) {\n  *to = VALUE;\n}");
    int calls = 0;
    const auto build = [&](const char* options) {
      return clBuildProgram(
          program(), 1, &rig.device(), options, [](cl_program, void* count) { ++*static_cast<int*>(count); },
          &calls);
    };
    CHECK(build("") == CL_BUILD_PROGRAM_FAILURE);
    CHECK(log_has(rig, program, ":3: error"));
    CHECK(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(rig.device) == CL_BUILD_ERROR);
    CHECK(error_of([&] { cl::Kernel(program, "k"); }) == CL_INVALID_PROGRAM_EXECUTABLE);
    CHECK(build("-DVALUE=__OPENCL_VERSION__ -cl-nv-verbose") == CL_SUCCESS);
    CHECK(log_has(rig, program, "careful"));
    CHECK(result_of(rig, program, "k", 1) == Ints{300});
    CHECK(build("-DVALUE=1 -Werror") == CL_BUILD_PROGRAM_FAILURE);
    CHECK(calls == 3);
  });
}

TEST_CASE("a source may have a byte-order mark, CRLF, Latin-1 and its terminator") {
  using namespace std::string_literals;
  on_every_rig([](const Rig& rig) {
    const cl::Program program = rig.built(
        "\xEF\xBB\xBF#define N \\\r\n 4\r\n// caf\xE9\r\nkernel void k(global int* to) { *to = N; }\0"s);
    CHECK(result_of(rig, program, "k", 1) == Ints{4});
  });
}

TEST_CASE("a kernel describes its arguments and attributes") {
  on_every_rig([](const Rig& rig) {
    const cl::Kernel kernel(rig.built(R"(
        typedef struct { char a; double b; } Mixed;
        __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(float4))) kernel void k(
            __global const unsigned int* restrict a, constant float4* b, volatile local long int c[],
            write_only image2d_t d, const Mixed e, unsigned f) {})"),
                            "k");
    using Facts = std::tuple<std::string, std::string, cl_uint, cl_uint, cl_bitfield>;
    const auto facts_of = [&](cl_uint index) {
      return Facts(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                   kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index),
                   kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index),
                   kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index),
                   kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index));
    };
    constexpr cl_uint kNone = CL_KERNEL_ARG_ACCESS_NONE;
    CHECK(facts_of(0) == Facts("a", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL, kNone,
                               CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
    CHECK(facts_of(1) ==
          Facts("b", "float4*", CL_KERNEL_ARG_ADDRESS_CONSTANT, kNone, CL_KERNEL_ARG_TYPE_CONST));
    CHECK(facts_of(2) ==
          Facts("c", "long*", CL_KERNEL_ARG_ADDRESS_LOCAL, kNone, CL_KERNEL_ARG_TYPE_VOLATILE));
    CHECK(facts_of(3) ==
          Facts("d", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY, 0));
    CHECK(facts_of(4) == Facts("e", "Mixed", CL_KERNEL_ARG_ADDRESS_PRIVATE, kNone, 0));
    CHECK(facts_of(5) == Facts("f", "uint", CL_KERNEL_ARG_ADDRESS_PRIVATE, kNone, 0));
    CHECK(kernel.getInfo<CL_KERNEL_ATTRIBUTES>() == "reqd_work_group_size(4,2,1) vec_type_hint(float4)");
    CHECK(kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(rig.device) == Sizes{4, 2, 1});
  });
}

TEST_CASE("argument information sees through typedefs, and keeps a type's words apart") {
  on_every_rig([](const Rig& rig) {
    const cl::Program program(rig.context, R"(
      typedef global const float* Input;
      __attribute__((vec_type_hint(unsigned int)))
      kernel void rows(Input from, global const float (*table)[4], const int count) {})");
    program.build(rig.device, "-cl-kernel-arg-info");
    const cl::Kernel kernel(program, "rows");
    CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(0) == CL_KERNEL_ARG_TYPE_CONST);
    CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(1) == "float(*)[4]");
    CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(2) == CL_KERNEL_ARG_TYPE_NONE);
    CHECK(kernel.getInfo<CL_KERNEL_ATTRIBUTES>() == "vec_type_hint(unsigned int)");
  });
}

TEST_CASE("a launch takes an offset, null and repeated buffers, an empty range, and a clone") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer values = rig.buffer_of(counting_from(0, 6));
    cl::Kernel mix = with_arguments(rig.kernel("mix"), values, values, cl::Local(8), 10);
    const cl::Kernel clone = mix.clone();
    mix.setArg(1, sizeof(cl_mem), nullptr);
    rig.queue.enqueueNDRangeKernel(mix, {}, 0);
    rig.queue.enqueueNDRangeKernel(mix, 4, 2, 2);
    rig.queue.enqueueNDRangeKernel(clone, {}, 4, 2);
    CHECK(rig.contents(values) == Ints{11, 10, 13, 12, 9, 9});
  });
}

TEST_CASE("what a kernel prints is out once a later command is seen to be complete") {
  on_every_rig([](const Rig& rig) {
    const cl::Program program = rig.built(R"(kernel void k(int n) { printf("got %d\n", n); })");
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    std::fflush(stdout);
    const int terminal = dup(STDOUT_FILENO);
    dup2(fileno(file.get()), STDOUT_FILENO);
    rig.queue.enqueueNDRangeKernel(with_arguments({program, "k"}, 42), {}, 1);
    cl::Event later;
    rig.queue.enqueueMarkerWithWaitList(nullptr, &later);
    while (later.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) std::this_thread::yield();
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    std::array<char, 16> printed{};
    CHECK(pread(fileno(file.get()), printed.data(), printed.size() - 1, 0) == 7);
    CHECK(std::string(printed.data()) == "got 42\n");
  });
}

TEST_CASE("a program's variables last from launch to launch, and are counted") {
  on_every_rig([](const Rig& rig) {
    const cl::Program program = rig.built(
        "global int counts[5]; kernel void k(global int* to) { *to = ++counts[*to]; }", "-cl-std=CL3.0");
    CHECK(result_of(rig, program, "k", 1) == Ints{1});
    CHECK(result_of(rig, program, "k", 1) == Ints{2});
    CHECK(program.getBuildInfo<CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE>(rig.device) == 20);
  });
}

TEST_CASE("the features that a device lists are those that its compiler defines") {
  on_every_rig([](const Rig& rig) {
    std::string source;
    for (const cl_name_version& named : rig.device.getInfo<CL_DEVICE_OPENCL_C_FEATURES>())
      source += std::string("#ifndef ") + named.name + "\n#error\n#endif\n";
    const bool is_listed =
        rig.device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_subgroups") != std::string::npos;
    source += std::string(is_listed ? "#ifndef" : "#ifdef") + " cl_khr_subgroups\n#error\n#endif\n";
    source += "#if defined __opencl_c_pipes || defined __opencl_c_device_enqueue\n#error\n#endif\n";
    source +=
        "kernel void k(global int* to) { to[get_global_id(0)] = work_group_reduce_add(1) + "
        "get_max_sub_group_size(); }";
    CHECK(result_of(rig, rig.built(source, "-cl-std=CL3.0"), "k", 64) == Ints(64, 96));
  });
}

}  // namespace polykern::test
