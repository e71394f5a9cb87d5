#include <algorithm>
#include <numeric>

#include "host/io/outputs.hpp"
#include "host/io/records.hpp"
#include "tests/support/errors.hpp"
#include "tests/tools/desk.hpp"

namespace polykern::test {
namespace {

TEST_CASE("every form of argument reaches the kernel") {
  const Desk desk;
  save(desk.folder / "pairs.npy", Array<int>::copy_of(std::vector{1, 2, 3, 4}));
  save(desk.folder / "one.npy", Array<int>::copy_of(std::vector{9, 0}));
  for (const Device& device : program_devices()) {
    const Words on{"-d", device.info().id};
    check_fails(desk("run k.cl --kernel values -D Nx=2 --global Nx/2 --arg out:y.npy:i64:1xNx*2+1 --arg "
                     "in:pairs.npy --arg local:4*Nx --arg 255 "
                     "--arg 1,2,-Nx --arg 18446744073709551615 --arg in:one.npy",
                     on),
                0, {});
    CHECK(desk.saved<std::int64_t>() == std::vector<std::int64_t>{3, 255, -2, 4294967295, 9});
    const JsonValue json =
        desk("run" + kScale + "--arg -2 --steps 3 --swap x,y --json --trace t.json", on).json();
    CHECK(json["device"].text() == device.info().id);
    CHECK(json["pieces"].number() == 1);
    CHECK(json["shares"].list().at(0)["fraction"].number() == 1);
    CHECK(json["variant_parameters"].record().empty());
    CHECK(desk.saved<float>() == std::vector<float>{-8, -16, -24, -32});
    check_mentions(contents_of(desk.folder / "t.json"), {"traceEvents", "\"scale\""});
    if (device.info().runs_kernels() && skip_on_windows("way to hear PoCL under Wine")) continue;
    CHECK(desk("run k.cl --kernel speak --global 1 --arg 7 --json", on).json()["printed"].text() ==
          "got 7\n");
  }
}

TEST_CASE("random arguments follow their seed and bounds") {
  const Desk desk;
  const auto drawn = [&](const std::string& seed) {
    desk(
        "run k.cl --kernel scale --global 64 --arg random:f32:64:5..6 --arg out:y.npy:f32:64 --arg 1 "
        "--seed " +
        seed);
    return desk.saved<float>();
  };
  CHECK(drawn("1") == drawn("1"));
  CHECK(drawn("1") != drawn("2"));
  CHECK(std::ranges::all_of(desk.saved<float>(), [](float value) { return value >= 5 && value <= 6; }));
}

TEST_CASE("images and samplers") {
  const Desk desk;
  desk.folder.write("images.cl", R"(
    __kernel void shift(__read_only image2d_t from, __write_only image2d_t to, sampler_t sampler) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(to, at, read_imagef(from, sampler, convert_float2(at) + (float2)(1.0f, 0.5f)));
    }
    __kernel void pick(__read_only image3d_t from, __global uint* y) { y[0] = read_imageui(from, (int4)(1, 0, 1, 0)).z; })");
  desk.folder.write("picture.txt", "0 2 4\n10 20 30\n");
  std::vector<std::uint8_t> voxels(2 * 3 * 2 * 4);
  std::iota(voxels.begin(), voxels.end(), 0);
  save(desk.folder / "voxels.npy", Array<std::uint8_t>::copy_of(voxels, {2, 3, 2, 4}));
  for (const Device& device : program_devices()) {
    const Words on{"-d", device.info().id};
    const Outcome shifted = desk(
        "run images.cl --kernel shift --global 3,2 --arg in:picture.txt --arg out:y.npy:f32:2x3 --arg "
        "sampler:linear",
        on);
    check_fails(shifted, device.info().images ? 0 : 3, {device.info().images ? "" : "images.cl:2"});
    if (!device.info().images) continue;
    CHECK(desk.saved<float>() == std::vector<float>{1, 3, 4, 15, 25, 30});
    check_fails(desk("run images.cl --kernel pick --global 1 --arg in:voxels.npy --arg out:y.npy:u32:1", on),
                0, {});
    CHECK(desk.saved<std::uint32_t>() == std::vector<std::uint32_t>{30});
  }
}

TEST_CASE("with no arguments, run shows what to give") {
  check_mentions(Desk()("run k.cl").output,
                 {"scale(__global const real* x,",
                  "--kernel scale --global SIZE --arg in:x.npy --arg out:y.npy:f32:SHAPE --arg factor"});
  const Desk desk;
  desk.folder.write(
      "plain.cl",
      "kernel void k(global int* a, global int* o, global int* sum) { o[0] = a[0]; *sum += a[0]; }");
  check_mentions(desk("run plain.cl").output,
                 {"--arg in:a.npy --arg out:o.npy:i32:SHAPE --arg inout:sum.npy:sum_out.npy"});
}

TEST_CASE("a buffer may be null, and vectors of three need their padding") {
  const Desk desk;
  desk.folder.write("more.cl", R"(
    kernel void optional(global int* y, global int* bias) { y[0] = bias ? bias[0] : -1; }
    kernel void points(global float3* y) { y[get_global_id(0)] = (float3)(1, 2, 3); })");
  for (const Device& device : program_devices()) {
    const Words on{"-d", device.info().id};
    check_fails(desk("run more.cl --kernel optional --global 1 --arg out:y.npy:i32:1 --arg null --check", on),
                0, {});
    CHECK(desk.saved<int>() == std::vector{-1});
    for (const char* shape : {"4x3", "5x3"})
      check_fails(
          desk("run more.cl --kernel points --global 4 --arg out:y.npy:f32:" + std::string(shape), on), 2,
          {"float3", "room of four"});
    check_fails(desk("run more.cl --kernel points --global 2 --arg out:y.npy:f32:2x4", on), 0, {});
    CHECK(desk.saved<float>().at(6) == 3);
  }
}

TEST_CASE("records are checked against the struct, and saved as records") {
  const Desk desk;
  desk.folder.write(
      "bodies.cl",
      "typedef struct { float3 at; int id; } Body; kernel void k(global Body* b) { b[1].id += b[0].at.z; }");
  const auto run = [&](const std::string& descr, std::size_t words) {
    std::vector<float> values(2 * words);
    values[2] = 7;
    io::save_together(
        {{desk.folder / "b.npy",
          Array<std::uint8_t>::copy_of(
              std::span(reinterpret_cast<const std::uint8_t*>(values.data()), 8 * words), {2, 4 * words}),
          descr}});
    return desk("run bodies.cl --global 1 --arg inout:b.npy:y.npy");
  };
  check_fails(run("[('at', '<f4', (3,)), ('', '|V4'), ('id', '<i4'), ('', '|V12')]", 8), 0, {});
  const auto saved = std::get<io::Records>(io::load_array_or_records(desk.folder / "y.npy"));
  CHECK(saved.shape == Shape{2});
  CHECK(saved.fields.at(1).name == "id");
  CHECK(saved.bytes.as<std::uint8_t>().read()[48] == 7);
  check_fails(desk("run bodies.cl --global 1 --arg inout:b.npy:z.npy --expect b=y.npy"), 0, {});
  check_fails(run("[('at', '<f4', (3,)), ('id', '<i4')]", 4), 2, {"32 bytes", "have 16"});
  check_fails(run("[('at', '<f4', (3,)), ('id', '<i4'), ('', '|V16')]", 8), 2,
              {"id is at byte 16", "byte 12"});
  check_fails(run("[('x', '<f8', (2,)), ('n', '<i4', (4,))]", 8), 2, {"f32 at at byte 0", "f64 x"});
}

TEST_CASE("an argument may come through a pipe, to every device") {
  if (skip_on_windows("POSIX shell")) return;
  const Desk desk;
  save(desk.folder / "x.npy", Array<float>::copy_of(std::vector<float>{1, 2, 3, 4}));
  desk.folder.write("twice.txt", "2\n4\n6\n8\n");
  const Outcome outcome = run_program(
      {"sh", "-c",
       "cat x.npy | \"$0\" compare k.cl --kernel scale --global 4 --arg in:/dev/stdin --arg out:y.npy:f32:4 "
       "--arg 2 --expect y=twice.txt --seconds 0.001 -d " +
           all_program_devices(),
       kPolykern},
      desk.folder.path());
  CHECK_MESSAGE(outcome.status == 0, outcome.errors);
}

TEST_CASE("several files are one program, and ids start at the offset") {
  const Desk desk;
  desk.folder.write("first.cl", "int twice(int x) { return 2 * x; }");
  desk.folder.write("second.cl", R"(kernel void k(global int* y) {
    y[get_global_id(0) - get_global_offset(0)] = twice(get_global_id(0)) + get_global_id(1); })");
  const std::string flags = " --global 2,1 --local 1,1 --arg out:y.npy:i32:2 ";
  for (const Device& device : program_devices()) {
    check_fails(desk("run first.cl second.cl --offset 5,100" + flags + "-d " + device.info().id), 0, {});
    CHECK(desk.saved<int>() == std::vector{110, 112});
  }
  const JsonValue json =
      desk("compare first.cl second.cl --offset 0,3 --seconds 0.001 --json" + flags).json();
  CHECK(json["results"].list().at(0)["parameters"]["offset"].text() == "0,3");
  check_mentions(desk("run first.cl second.cl").output, {"polykern run first.cl second.cl --kernel k"});
  check_fails(desk("run second.cl first.cl" + flags), 3, {"second.cl:2"});
  check_fails(desk("run first.cl second.cl --offset 1,1,1" + flags), 2, {"axis 2"});
  check_fails(desk("run first.cl second.cl --offset -1" + flags), 2, {"--offset", "-1"});
  check_fails(desk("run" + flags), 2, {"file is required"});
}

TEST_CASE("sizes may name integer parameters, and what --let gives") {
  const Desk desk;
  desk.folder.write("sized.cl", R"(kernel void k(global int* y, int n, uint nx, long x) {
    const int rows = 1; y[get_global_id(0)] = rows + n * nx + x; })");
  const auto shape = [&](const std::string& flags) {
    check_fails(desk("run sized.cl " + flags), 0, {});
    return load(desk.folder / "y.npy").shape();
  };
  CHECK(shape("--global n*nx --arg out:y.npy:i32:nxnxx2*xxnx4 --arg nx-1 --arg 3 --arg 1") ==
        Shape{2, 3, 2, 2, 4});
  CHECK(desk.saved<int>().at(5) == 8);
  CHECK(shape("--let rows=n+1 --let n=010 --global n --arg out:y.npy:rowsxn --arg n --arg 2 --arg -rows") ==
        Shape{11, 10});
  CHECK(desk.saved<int>().at(9) == 10);
  const std::string rest = " --global 1 --arg out:y.npy:i32:1 --arg 1 --arg 1 --arg 1";
  check_fails(desk("run sized.cl --let a=b --let b=a" + rest), 2, {"--let a=b", "not a whole number"});
  check_fails(desk("run sized.cl --let 2a=1" + rest), 2, {"--let", "2a"});
  check_fails(desk("run sized.cl --let A=1 -D A=2" + rest), 2, {"--let", "one already"});
  check_fails(desk("run sized.cl" + rest + " --global 2*n*N"), 2, {"--global", "--let N=VALUE"});
  CHECK(shape("--cl-options=-DN=3 --global N --arg out:y.npy:N --arg 1 --arg 1 --arg 1") == Shape{3});
}

TEST_CASE("a struct is given by its fields, in order or by name") {
  const Desk desk;
  desk.folder.write("scene.cl", R"(
    typedef struct { char kind; float3 at; } Light;
    typedef struct { uchar on; struct { short a, b[2]; } in; Light lights[2]; long big; } Scene;
    typedef union { int i; float f; } Either;
    #define SHOW(s) y[0] = s.on, y[1] = s.in.a, y[2] = s.in.b[1], y[3] = s.lights[0].at.z, \
                    y[4] = s.lights[1].kind, y[5] = s.lights[1].at.x, y[6] = s.big >> 32
    kernel void value(global float* y, Scene s) { SHOW(s); }
    kernel void pointer(global float* y, constant Scene* s) { SHOW((*s)); }
    typedef struct { char c; int i __attribute__((aligned(16))); } Spaced;
    kernel void aligned(global float* y, Spaced s) { y[0] = s.i; }
    kernel void either(global float* y, Either e) { y[0] = e.f; })");
  const auto run = [&](const std::string& kernel, const std::string& text,
                       const std::string& device = "auto") {
    return desk("run scene.cl --global 1 --let N=4 --arg out:y.npy:f32:7 --kernel " + kernel,
                {"--arg", text, "-d", device});
  };
  const std::vector<float> all{1, 2, 4, 8.5, 9, 10, 3};
  for (const Device& device : program_devices()) {
    for (const char* kernel : {"value", "pointer"}) {
      check_fails(
          run(kernel, "{1, {2, {3, N}}, {{5, {6, 7, 8.5}}, {9, {10, 11, 12}}}, 3<<32}", device.info().id), 0,
          {});
      CHECK(desk.saved<float>() == all);
    }
  }
  for (const char* text :
       {"1,2,3,4,5,6,7,8.5,9,10,11,12,3<<32",
        "big=3<<32, .in.b={3,4}, in.a=2, lights={{at={6,7,8.5},kind=5},{9,10,11,12}}, on=1,"}) {
    std::filesystem::remove(desk.folder / "y.npy");
    CHECK(run("value", text).errors.empty());
    CHECK(desk.saved<float>() == all);
  }
  check_fails(run("value", "in.a=7"), 0, {"are 0: on, in.b, lights.kind"});
  CHECK(desk.saved<float>() == std::vector<float>{0, 7, 0, 0, 0, 0, 0});

  check_fails(run("value", "1,2"), 2, {"s takes 13 numbers (on, in, lights, big), not 2"});
  check_fails(run("value", "in={1,2,3,4}"), 2, {"s.in has too many values"});
  check_fails(run("value", "lights={{1,{2,3}},{}}"), 2, {"s.lights[0].at takes 3 numbers, not 2"});
  check_fails(run("value", "in.c=1"), 2, {"\"c\" is none of the fields of s.in (a, b)"});
  check_fails(run("value", "on=256"), 2, {"field on", "0 to 255"});
  check_fails(run("value", "on=1,on=2"), 2, {"on is given twice"});
  check_fails(run("value", "{1,2"), 2, {"braces do not match"});
  check_fails(run("value", std::string(1000, '{')), 2, {"64 deep"});
  check_fails(run("either", "f=1"), 2, {"union", "in:FILE.bin"});
  check_fails(run("aligned", "1,2"), 2, {"has an attribute", "in:FILE.bin"});
  for (const char* text : {"{on=1},{on=2}", "{{on=1},{on=2}}"})
    check_fails(run("pointer", text), 2, {"only one struct", "in:FILE.npy"});
}

TEST_CASE("raw files take their type from the parameter, or from the argument") {
  const Desk desk;
  const auto bytes_of = [](const std::vector<float>& values) {
    return std::string(reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size());
  };
  desk.folder.write("x.bin", bytes_of({1, 2, 3, 4}));
  desk.folder.write("odd.bin", "12345");
  const std::string scale = "run k.cl --kernel scale --global 4 --arg ";
  for (const std::string input : {"in:x.bin", "in:x.bin:f32", "in:x.bin:2x2", "in:x.bin:f32:1x4"}) {
    std::filesystem::remove(desk.folder / "y.bin");
    check_fails(desk(scale + input + " --arg out:y.bin:4 --arg 2"), 0, {});
    CHECK(contents_of(desk.folder / "y.bin") == bytes_of({2, 4, 6, 8}));
  }
  check_fails(desk(scale + "in:x.txt --arg inout:x.bin:f32:2x2:y.npy --arg 2 --expect y=y.bin"), 0, {});
  CHECK(load(desk.folder / "y.npy").shape() == Shape{2, 2});
  check_fails(desk(scale + "in:x.bin --arg out:y.bin:f32:4 --arg 3 --expect y=y.bin"), 1, {"4 of 4"});
  check_fails(desk(scale + "in:odd.bin --arg out:y.bin:4 --arg 2"), 2, {"odd.bin", "5 bytes", "f32"});
  check_fails(desk(scale + "in:x.bin:f32:3x2 --arg out:y.bin:4 --arg 2"), 2, {"16 bytes", "takes 24"});
  check_fails(desk(scale + "in:x.bin:i32:4 --arg out:y.bin:4 --arg 2"), 2, {"f32, not i32"});
  check_fails(desk(scale + "in:x.bin --arg out:y.bin:f32 --arg 2"), 2, {"SHAPE must follow"});
  check_fails(desk(scale + "in:x.bin:f33 --arg out:y.bin:4 --arg 2"), 2, {"\"f33\" is none of i8"});
  check_fails(desk(scale + "in:x.bin:f4 --let f4=4 --arg out:y.bin:4 --arg 2"), 0, {});
  check_fails(desk(scale + "in:x.raw:f32:8 --arg out:y.bin:4 --arg 2"), 2,
              {"x.raw: .raw is not a format", ".bin"});

  desk.folder.write("pairs.cl", R"(typedef struct { float a, b; } P;
    kernel void k(global const P* x, global P* y) { y[0] = x[1], y[1] = x[0]; })");
  check_fails(desk("run pairs.cl --global 1 --arg in:x.bin:2 --arg out:y.bin:2"), 0, {});
  CHECK(contents_of(desk.folder / "y.bin") == bytes_of({3, 4, 1, 2}));
}

}  // namespace
}  // namespace polykern::test
