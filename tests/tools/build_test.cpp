#include <polykern/build.hpp>

#include "runtime/core/text.hpp"
#include "tests/runtime/translate/compile.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

// PoCL, and no GPU.
struct Workshop : FakeMachine {
  Workshop() : FakeMachine("", {kPocl}) {
    folder.write("types.cl", "typedef float real;\n");
    folder.write("tile.cl", R"(
      __kernel void tile(__global real* x, real factor) {
        __local real held[64];
        held[get_local_id(0)] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = factor * held[63 - get_local_id(0)];
      }
      __kernel void idle() {})");
  }
  Outcome operator()(const std::string& line, const std::vector<std::string>& more = {}) const {
    std::vector<std::string> words = core::words("build " + line);
    words.insert(words.end(), more.begin(), more.end());
    return run(words);
  }
  JsonValue built(const std::string& line) const { return json(core::words("build " + line)); }
};

// Each ends in a space.
std::vector<std::string> build_targets() {
  if (!has_nvrtc()) return {"-d opencl "};
  return {"-d opencl ", "--for sm_90 "};
}

std::string kernel_names_in(const JsonValue& kernels) {
  std::vector<std::string> names;
  for (const JsonValue& kernel : kernels.list()) names.push_back(kernel["name"].text());
  return core::joined(names);
}

bool is_unknown(const JsonValue& figure) { return std::holds_alternative<std::monostate>(figure.data); }

TEST_CASE("build takes several files as one program, and lists its kernels in order") {
  const Workshop build;
  for (const std::string& target : build_targets()) {
    INFO(target);
    const JsonValue json = build.built(target + "types.cl tile.cl");
    REQUIRE(kernel_names_in(json["kernels"]) == "tile, idle");
    const JsonValue& tile = json["kernels"].list()[0];
    REQUIRE(kernel_names_in(tile["parameters"]) == "x, factor");
    CHECK(tile["parameters"].list()[0]["type"].text() == "__global real*");
    CHECK(tile["local_memory_bytes"].number() == 256);
    CHECK(is_unknown(tile["registers"]) == (target == "-d opencl "));
    CHECK(json["kernels"].list()[1]["parameters"].list().empty());
    CHECK(json["refused"].list().empty());
    CHECK(json["warnings"].text() == "");
    check_mentions(build(target + "types.cl tile.cl").output,
                   {"(__global real* x, real factor)", "256 bytes", "with 2 kernels"});
    check_fails(build(target + "tile.cl types.cl"), 3, {"tile.cl", "real"});
    const Outcome empty = build(target + "types.cl");
    CHECK(empty.status == 0);
    check_mentions(empty.output, {"with no kernels"});
  }
  CHECK(build.built("types.cl tile.cl")["target"].text() == "opencl:0");
}

TEST_CASE("build gives errors and warnings at the user's own lines, every time") {
  const Workshop build;
  build.folder.write("lib/wrong.h", "\n\nint wrong(void) { return nowhere; }\n");
  build.folder.write("wrong.cl", "#include \"wrong.h\"\n__kernel void k() {}\n");
  build.folder.write("noted.cl", "#warning mind the gap\n");
  build.folder.write("doubtful.cl", "\n__kernel void k(__global int* x) { *x = *x / 0; }\n");
  for (const std::string& target : build_targets()) {
    INFO(target);
    const bool is_opencl = target == "-d opencl ";
    check_fails(build(target + "types.cl wrong.cl -I lib -D N=1"), 3, {"nowhere", "lib/wrong.h:3"});
    check_fails(build(target + "wrong.cl"), 3, {"wrong.cl", "cannot find the included file wrong.h"});
    check_mentions(build.json(core::words("build wrong.cl -I lib " + target), 3)["error"].text(),
                   {"nowhere"});
    const std::string_view place = is_opencl ? "doubtful.cl:2" : "doubtful.cl(2)";
    check_fails(build(target + "doubtful.cl"), 0, {"division by zero", place});
    const std::string warnings = build.built(target + "doubtful.cl")["warnings"].text();
    check_mentions(warnings, {"division by zero", place});
    CHECK(!core::contains(warnings, "ptxas"));
    check_fails(build(target + "doubtful.cl --cl-options=-Werror"), 3, {"division by zero", place});
    check_mentions(build.built(target + "noted.cl")["warnings"].text(), {"noted.cl:1", "mind the gap"});
  }
}

TEST_CASE("-D takes what a C compiler's does") {
  const Workshop build;
  build.folder.write("macros.cl", R"(
    #if ON != 1 || ADD(2, 3) != 5 || EMPTY + 1 != 1 || !SAME || LAST != 2 || FROM_OPTIONS != 7 || add != 1
    #error wrong macros
    #endif
    typedef char text_is_whole[sizeof(TEXT) == 9 ? 1 : -1];
    __kernel void NAME(PARAMETERS) {})");
  const std::vector<std::string> macros{"-D",
                                        "ON",
                                        "-D",
                                        "ADD(a,b)=((a)+(b))",
                                        "-DEMPTY=",
                                        "-DSAME=(1 == 1)",
                                        "-DLAST=1",
                                        "-D",
                                        "LAST=2",
                                        "-D",
                                        "add",
                                        "-D",
                                        R"(TEXT="a, /*b\"c")",
                                        "-DNAME=named",
                                        "-DPARAMETERS=int a, int b",
                                        "--cl-options",
                                        "-Werror -DFROM_OPTIONS=7"};
  for (const std::string& target : build_targets()) {
    const Outcome outcome = build(target + "macros.cl", macros);
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
    check_mentions(outcome.output, {"named", "(int a, int b)"});
  }
  std::vector<std::string> run = core::words("run macros.cl --global 1 --arg 1 --arg 2");
  run.insert(run.end(), macros.begin(), macros.end());
  CHECK(build.run(run).status == 0);

  for (const char* name : {"1X", "F(a", "-", "A,B"})
    check_fails(build("types.cl -D", {name}), 2, {name, "no name"});
  for (const char* macro : {"X=a\\", "X=/* a"})
    check_fails(build("types.cl -D", {macro}), 2, {"\"X\" ends in"});
  check_fails(build("types.cl -D =1"), 2, {"needs a name"});
}

TEST_CASE("--emit saves the compiler's source even if it does not build, and replaces no input") {
  const Workshop build;
  const std::string header = "int wrong(void) { return NOWHERE; }\n";
  build.folder.write("wrong.h", header);
  build.folder.write("wrong.cl",
                     "#include \"wrong.h\"\n__kernel void k(__global int* x) { *x = wrong(); }\n");
  make_link(build.folder / "types.cl", build.folder / "link.cl");
  for (const std::string& target : build_targets()) {
    INFO(target);
    CHECK(build(target + "types.cl tile.cl --emit out.txt").status == 0);
    const std::string source = contents_of(build.folder / "out.txt");
    check_mentions(source, {"held", "factor"});
    CHECK(core::contains(source, "__global__") == (target != "-d opencl "));
    CHECK(build(target + "wrong.cl -D NOWHERE=elsewhere --emit out.txt").status == 3);
    check_mentions(contents_of(build.folder / "out.txt"), {"elsewhere"});
    check_fails(build(target + "types.cl tile.cl --emit link.cl"), 2, {"--emit would replace types.cl"});
    check_fails(build(target + "wrong.cl --emit ./wrong.h"), 2, {"--emit would replace wrong.h"});
    check_fails(build(target + "types.cl --emit no/folder.cu"), 2, {"no/folder.cu"});
  }
  CHECK(contents_of(build.folder / "types.cl") == "typedef float real;\n");
  CHECK(contents_of(build.folder / "wrong.h") == header);
}

TEST_CASE("build refuses bad usage, and outlasts a compiler that hangs") {
  const Workshop build;
  check_fails(build(""), 2, {"a file to build is needed"});
  check_fails(build("missing.cl"), 2, {"missing.cl"});
  check_fails(build("types.cl --for sm_90 -d opencl"), 2, {"--for or --device"});
  build.folder.write("k.cu", "__global__ void k() {}");
  for (const char* target : {"-d opencl", "-d serial", "--for host"})
    check_fails(build(std::string("k.cu ") + target), 3, {"k.cu is CUDA"});
  build.folder.write("K.CU", "__global__ void k() {}");
  for (const char* file : {"k.cu", "K.CU"}) check_fails(build(file), 3, {"no cuda device", "--for sm_90"});
  check_fails(build("types.cl --for sm_90 --for sm_80"), 2, {"--for takes one architecture"});
  check_fails(build("types.cl --emit -"), 2, {"--emit needs a file's name"});
  CHECK(!std::filesystem::exists(build.folder / "-"));

  if (skip_on_windows("fake drivers")) return;
  const FakeMachine hanging("hang-in-build");
  hanging.folder.write("k.cl", "__kernel void k() {}");
  check_fails(hanging.run(core::words("build k.cl -d opencl --timeout 1")), 3,
              {"the compiler for opencl:0 hung"});
}

TEST_CASE("--for takes any of NVIDIA's architectures, and nothing else") {
  Workshop build;
  if (!kOnWindows && !std::filesystem::exists(kFakeCuda))
    return check_fails(build("types.cl --for sm_90"), 3, {"built without CUDA"});
  if (!has_nvrtc()) return;
  for (const char* name : {"", "banana", "90", "sm_", "sm_9", "sm_90b", "sm_1000", "sm_-90", "sm_80,sm_90"})
    check_fails(build("types.cl --for", {name}), 2, {"--for takes", "sm_90a"});
  check_fails(build("types.cl --for sm_85"), 2, {"no architecture sm_85", "sm_86"});
  check_fails(build("types.cl --for sm_900"), 2, {"no architecture sm_900"});
  check_fails(build("types.cl --for sm_80a"), 2, {"no architecture sm_80a"});
  check_fails(build("types.cl --for sm_30"), 3, {"no longer supports sm_30"});

  const JsonValue future = build.built("types.cl tile.cl --for SM_190");
  CHECK(future["target"].text() == "sm_190");
  check_mentions(future["notes"].list().at(0).text(), {"does not know sm_190", "PTX"});
  CHECK(is_unknown(future["kernels"].list().at(0)["spilled_bytes"]));
  CHECK(future["kernels"].list().at(0)["local_memory_bytes"].number() == 256);

  build.folder.write("hopper.cu", R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })");
  CHECK(build("hopper.cu --for sm_90a").status == 0);
  check_fails(build("hopper.cu --for sm_90"), 3, {"wgmma"});

  build.folder.write("large.cl", R"(__kernel void k(__global int* x) {
    __local int held[20480];
    held[x[0]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[1] = held[x[2]];
  })");
  CHECK(build("large.cl --for sm_80").errors == "");
  check_fails(build("large.cl --for sm_75"), 0, {"k cannot be launched", "80 KiB", "64 KiB"});

  build.folder.write("large.cu",
                     "__constant__ int table[20000];\n__global__ void k(int* x) { *x = table[*x]; }");
  check_fails(build("large.cu --for sm_90"), 3, {"too much"});

  build.variables["POLYKERN_NVRTC_LIBRARY"] = build.folder / "no-nvrtc.so";
  check_fails(build("types.cl --for sm_90"), 3, {"need NVRTC", "no-nvrtc.so"});
}

TEST_CASE("build reads a CUDA file as NVRTC does, and counts its spills") {
  if (!has_nvrtc()) return;
  const Workshop build;
  build.folder.write("k.cu", R"(
    #if __CUDA_ARCH__ >= 900
    __global__ void newer(int* p) {}
    #else
    __global__ void older(int* p) {}
    #endif
    template <class T> __global__ void fill(T* p) { *p = 1; }
    extern "C" __global__ void __launch_bounds__(1024, 2) heavy(float* p) {
      float held[64];
      for (int i = 0; i < 64; ++i) held[i] = p[i * threadIdx.x];
      __syncthreads();
      for (int i = 0; i < 64; ++i) p[i] = held[i] * held[63 - i];
    })");
  CHECK(kernel_names_in(build.built("k.cu --for sm_80")["kernels"]) == "older, heavy");
  const JsonValue json = build.built("k.cu --for sm_90 --instantiate fill<double>");
  REQUIRE(kernel_names_in(json["kernels"]) == "newer, heavy, fill<double>");
  CHECK(json["kernels"].list()[0]["spilled_bytes"].number() == 0);
  CHECK(json["kernels"].list()[1]["spilled_bytes"].number() > 0);
  CHECK(json["kernels"].list()[1]["registers"].number() == 32);
}

TEST_CASE("on a CUDA device, the driver must also take what was built") {
  if (skip_on_windows("fake drivers")) return;
  if (!has_nvrtc()) return;
  Workshop build;
  build.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
  check_fails(build("types.cl tile.cl -d cuda"), 3, {"cannot load what NVRTC"});
  build.variables["POLYKERN_FAULT"] = "launch-contexts=0";  // this one loads anything
  const JsonValue json = build.built("types.cl tile.cl -d cuda");
  CHECK(json["target"].text() == "cuda:0");
  CHECK(json["kernels"].list().at(0)["registers"].number() > 0);
}

TEST_CASE("a refused kernel fails the build only if it is the only one") {
  if (!has_nvrtc()) return;
  const Workshop build;
  build.folder.write(
      "piped.cl",
      "\n__kernel void piped(read_only pipe int from, __global int* to) { read_pipe(from, to); }");
  check_fails(build("piped.cl --for sm_90"), 3, {"no kernel can run", "piped.cl:2", "pipe"});
  check_fails(build("types.cl tile.cl piped.cl --for sm_90"), 0, {"warning: piped cannot run", "piped.cl:2"});
  const JsonValue json = build.built("types.cl tile.cl piped.cl --for sm_90");
  CHECK(kernel_names_in(json["kernels"]) == "tile, idle");
  CHECK(kernel_names_in(json["refused"]) == "piped");
}

TEST_CASE("a report lists refused kernels apart, and is bad only if no other was built") {
  BuildReport report{.refused = {{"piped", "k.cl:3: pipes are not supported"}}};
  CHECK(!report.ok());
  report.kernels.push_back({.name = "plain"});
  CHECK(report.ok());
  check_mentions(to_text(report), {"\nplain ", "\nrefused ", "piped    k.cl:3: pipes"});
  const JsonValue json = read_json(to_json(report), "the report");
  CHECK(kernel_names_in(json["kernels"]) == "plain");
  CHECK(json["refused"].list().at(0)["reason"].text() == "k.cl:3: pipes are not supported");
}

}  // namespace
}  // namespace polykern::test
