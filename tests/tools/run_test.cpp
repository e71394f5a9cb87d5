#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <polykern/io.hpp>

#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* kKernels = R"(
typedef float real;
typedef struct { int a; float b; } Pair;
__kernel void scale(__global const real* x, __global real* y, real factor) { y[get_global_id(0)] = factor * x[get_global_id(0)]; }
__kernel void values(__global long* y, __constant Pair* pairs, __local int* tile, uchar small, int3 three, ulong big, Pair one) {
  tile[0] = pairs[1].a;
  y[0] = tile[0], y[1] = small, y[2] = three.z, y[3] = big >> 32, y[4] = one.a;
}
__kernel void poke(__global int* y, long at) { y[at + get_global_id(0)] = get_global_id(0); }
__kernel void idle(__global int* y) {}
__kernel void forever(__global volatile int* y) { while (y[0] == 0) y[1] = 1; }
__kernel void race(__global int* y) { y[0] = get_global_id(0); }
__kernel void speak(int n) { printf("got %d\n", n); }
)";

// A folder with those kernels, and x.txt.
struct Desk {
  Desk() {
    folder.write("k.cl", kKernels);
    folder.write("x.txt", "1\n2\n3\n4\n");
  }
  Outcome operator()(const std::string& line, const Words& more = {}) const {
    Words words = core::words(line);
    words.insert(words.end(), more.begin(), more.end());
    return run_polykern(words, folder.path());
  }
  template <class T>
  std::vector<T> saved(const std::string& name = "y.npy") const {
    const HostView<const T> values = load(folder / name).as<T>().read();
    return {values.begin(), values.end()};
  }
  TemporaryFolder folder;
};

const std::string kScale = " k.cl --kernel scale --global 4 --arg in:x.txt --arg out:y.npy:f32:4 ";

std::string all_kernel_devices() {
  Words ids;
  for (const Device& device : kernel_devices()) ids.push_back(device.info().id);
  return core::joined(ids, ",");
}

TEST_CASE("every form of argument reaches the kernel") {
  const Desk desk;
  save(desk.folder / "pairs.npy", Array<int>::copy_of(std::vector{1, 2, 3, 4}));
  save(desk.folder / "one.npy", Array<int>::copy_of(std::vector{9, 0}));
  for (const Device& device : kernel_devices()) {
    const Words on{"-d", device.info().id};
    check_fails(desk("run k.cl --kernel values -D Nx=2 --global Nx/2 --arg out:y.npy:i64:1xNx*2+1 --arg "
                     "in:pairs.npy --arg local:4*Nx --arg 255 "
                     "--arg 1,2,-Nx --arg 18446744073709551615 --arg in:one.npy",
                     on),
                0, {});
    CHECK(desk.saved<std::int64_t>() == std::vector<std::int64_t>{3, 255, -2, 4294967295, 9});
    const io::Value json =
        desk("run" + kScale + "--arg -2 --steps 3 --swap x,y --json --trace t.json", on).json();
    CHECK(json["device"].text() == device.info().id);
    CHECK(json["pieces"].number() == 1);
    CHECK(json["shares"].list().at(0)["fraction"].number() == 1);
    CHECK(json["variant_parameters"].record().empty());
    CHECK(desk.saved<float>() == std::vector<float>{-8, -16, -24, -32});
    check_mentions(contents_of(desk.folder / "t.json"), {"traceEvents", "\"scale\""});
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

TEST_CASE("an include is found in any folder, and editing it rebuilds") {
  const Desk desk;
  desk.folder.write("main.cl", "#include \"value.h\"\n__kernel void k(__global int* y) { y[0] = VALUE; }");
  const auto run = [&](const std::string& header) {
    desk.folder.write("my é headers/value.h", header);
    return desk("run main.cl --global 1 --arg out:y.npy:i32:1", {"-I", "my é headers"});
  };
  for (const int value : {1, 2}) {
    run(fmt::format("#define VALUE {}\n", value));
    CHECK(desk.saved<int>() == std::vector{value});
  }
  check_fails(run("\nint broken(;\n"), 3, {"value.h:2"});
  check_fails(run("#include \"value.h\"\n"), 2, {"include cycle", "value.h"});
  CHECK(desk.saved<int>() == std::vector{2});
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
  for (const Device& device : kernel_devices()) {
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
  for (const Device& device : kernel_devices()) {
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

TEST_CASE("--check finds a write to an input, and compare counts local arguments") {
  const Desk desk;
  desk.folder.write("spoil.cl",
                    "kernel void k(global float* x, global float* y, local int* tile) { y[0] = x[0]++; }");
  const std::string flags = " spoil.cl --global 1 --arg in:x.txt --arg out:y.npy:f32:1 --arg local:4096 -d ";
  for (const Device& device : kernel_devices())
    check_fails(desk("run --check" + flags + device.info().id), 1, {"wrote to its input x", "inout:"});
  const io::Value json = desk("compare --json --seconds 0.001" + flags + all_kernel_devices()).json();
  for (const io::Value& result : json["results"].list())
    CHECK(result["details"]["local_memory_bytes"].number() >= 4096);
}

TEST_CASE("bad input names its cause") {
  const Desk desk;
  save(desk.folder / "doubles.npy", Array<double>({4}));
  check_fails(desk("run" + kScale), 2, {"factor has none"});
  check_fails(desk("run" + kScale + "--arg in:x.txt"), 2, {"factor", "not a number"});
  check_fails(desk("run" + kScale + "--arg +-1"), 2, {"factor", "not a number"});
  check_fails(desk("run" + kScale + "--arg 1 --local 3"), 2, {"3 does not divide"});
  check_fails(desk("run" + kScale + "--arg 1 --global 65536 --local 65536"), 3, {"work-group limit"});
  check_fails(desk("run" + kScale + "--arg 1 --kernel scales"), 2, {"scale, values, poke"});
  check_fails(desk("run" + kScale + "--arg 1 --swap x,factor"), 2, {"two arrays"});
  check_fails(desk("run" + kScale + "--arg 1 --expect z=x.txt"), 2, {"\"z\" is not an output"});
  check_fails(desk("run" + kScale + "--arg 1 -d openmp"), 3, {"PoCL"});
  check_fails(desk("run k.cl --kernel scale --global 4 --arg in:doubles.npy --arg out:y.npy:f32:4 --arg 1"),
              2, {"real* x", "f32, not f64"});
  check_fails(desk("run k.cl --kernel speak --global 1 --arg 3000000000"), 2, {"int n", "2147483647"});
  check_fails(desk("run k.cl --kernel idle --global 1 --arg out:y.npy:i32:9999999999x9999999999"), 2,
              {"int* y"});
  CHECK(!fs::exists(desk.folder / "y.npy"));
}

TEST_CASE("a group or local memory that the kernel cannot have never reaches the driver") {
  const Desk desk;
  desk.folder.write("limits.cl", R"(
    __kernel __attribute__((reqd_work_group_size(2, 2, 1))) void square(__global int* y) { y[0] = 1; }
    __kernel void tiles(__local int* first, __local int* second) {})");
  for (const Device& device : kernel_devices()) {
    const Words on{"-d", device.info().id};
    check_fails(desk("run limits.cl --kernel square --global 4,2 --arg scratch:i32:1", on), 0, {});
    check_fails(desk("run limits.cl --kernel square --global 4 --arg scratch:i32:1", on), 2,
                {"reqd_work_group_size is 2,2,1"});
    check_fails(
        desk("run limits.cl --kernel tiles --global 1 --arg local:18446744073709551615 --arg local:2", on), 3,
        {"of local memory"});
  }
}

TEST_CASE("--check finds writes out of bounds, and outputs that are not written") {
  const Desk desk;
  const std::string copies_one_too_many =
      "run k.cl --kernel scale --global 5 --arg random:f32:4 --arg out:y.npy:f32:4 --arg 1";
  for (const Device& device : kernel_devices()) {
    const std::string start = "run k.cl --check --arg out:y.npy:i32:8 -d " + device.info().id;
    check_fails(desk(start + " --kernel poke --global 8 --arg 1"), 1, {"(y)", "4 bytes past the end"});
    check_fails(desk(start + " --kernel poke --global 8 --arg -2"), 1, {"(y)", "8 bytes before the start"});
    check_fails(desk(start + " --kernel poke --global 6 --arg 0"), 0,
                {"2 of the 8 elements of y", "index 6"});
    check_fails(desk(start + " --kernel idle --global 8"), 1, {"y was never written"});
    check_fails(desk(copies_one_too_many + " --check -d " + device.info().id), 1,
                {"(y)", "4 bytes past the end"});
  }
  if (os::find_program("oclgrind").empty()) return skip("Oclgrind is not installed");
  check_fails(desk("run k.cl --oclgrind --kernel race --global 8 --arg out:y.npy:i32:1"), 1,
              {"data race", "k.cl"});
  check_fails(desk("run" + kScale + "--arg 1 --oclgrind"), 0, {});
  for (const char* flags : {" --oclgrind", " --oclgrind --check"})
    check_fails(desk(copies_one_too_many + flags), 1, {"Invalid read", "Invalid write"});
  // With the whole command under Oclgrind, its device is the only one that runs kernels.
  const Outcome wrapped =
      run_program({os::find_program("oclgrind"), std::string(POLYKERN_BINARY_DIR "/polykern"), "run", "k.cl",
                   "--kernel", "race", "--global", "1", "--arg", "out:y.npy:i32:1"},
                  desk.folder.path());
  CHECK(wrapped.status == 0);
  check_mentions(wrapped.output + wrapped.errors, {"Oclgrind Simulator"});
}

TEST_CASE("a kernel that crashes or hangs its driver ends only the worker") {
  const FakeMachine machine("", {kPocl});
  machine.folder.write("k.cl", kKernels);
  check_fails(machine.run(core::words(
                  "run k.cl --kernel poke --global 1 --arg out:y.npy:i32:1 --arg 1000000000000000")),
              3, {"crashed", "--check"});
  check_fails(
      machine.run(core::words("run k.cl --kernel forever --global 1 --arg out:y.npy:i32:2 --timeout 1")), 3,
      {"hung"});
  machine.folder.write("deep.cl",
                       "kernel void k(global int* y) { volatile int a[1 << 24]; for (int i = 0; i < 1 << 24; "
                       "++i) a[i] = i; y[0] = a[y[0]]; }");
  check_fails(machine.run(core::words("run deep.cl --global 1 --arg out:y.npy:i32:1")), 3,
              {"crashed", "64 MiB", "stack"});
}

TEST_CASE("compare shows where answers differ, and the others report when one device fails") {
  FakeMachine machine("");
  machine.variables["POCL_DEVICES"] = "basic basic";
  machine.folder.write("k.cl", kKernels);
  machine.folder.write("x.txt", "1\n2\n3\n4\n");
  machine.folder.write("wrong.txt", "2\n4.5\n7\n8\n");
  machine.folder.write("shuffled.txt", "8\n6\n4\n2\n");
  const auto words = [](const std::string& more) {
    return core::words("compare" + kScale + "--seconds 0.02 " + more);
  };

  const io::Value agreed = machine.json(words("--arg 2"));
  CHECK(agreed["reference"].text() == "opencl:0");
  CHECK(agreed["results"].list().at(1)["kernel_samples"].list().size() >= 3);
  CHECK(!fs::exists(machine.folder / "y.npy"));
  const Outcome wrong = machine.run(words("--arg 2 --expect y=wrong.txt"));
  CHECK(wrong.status == 1);
  check_mentions(wrong.output,
                 {"2 of 4 elements", "first at index 1: 4 against 4.5, 1048576 ULPs", "worst at index 2"});
  CHECK(machine.run(words("--arg 2 --expect y=wrong.txt --atol 1")).status == 0);
  CHECK(machine.run(words("--arg 2 --expect y=shuffled.txt --compare-by y=sum")).status == 0);
  check_fails(machine.run(words("--arg 0 -d opencl:1,serial")), 0, {"all zero", "only one device"});
  machine.run(words("--arg 2 -d opencl:1 -o alone.json"));
  check_mentions(contents_of(machine.folder / "alone.json"), {"only one device"});
  check_fails(machine.run(words("--arg nan")), 0, {"all NaN"});

  machine.variables["POLYKERN_FAULT"] = "crash-second-device";
  const io::List results = machine.json(words("--arg 2 -d opencl:1,opencl:0"), 3)["results"].list();
  check_mentions(results.at(0)["message"].text(), {"crashed"});
  CHECK(results.at(1)["status"].text() == "ok");
}

// The flags on a file's first line, after the colon.
Words flags_in(const fs::path& file) {
  const std::string line = core::split(contents_of(file), '\n').front();
  return core::words(line.substr(line.find(':') + 1));
}

TEST_CASE("the corpus gives the same answers on every device, and as its CUDA twins") {
  const bool has_cuda = core::contains(all_kernel_devices(), "cuda");
  if (!has_cuda) skip("with no CUDA device, the corpus only has to run");
  std::size_t kernels = 0;
  for (const fs::path& file : os::entries_of(POLYKERN_SOURCE_DIR "/tests/corpus")) {
    if (file.extension() != ".cl") continue;
    ++kernels;
    Words words{"compare", file, "--check", "--seconds", "0.001", "--json", "-d", all_kernel_devices()};
    std::ranges::copy(flags_in(file), std::back_inserter(words));
    const fs::path twin = (file.parent_path() / "../twins" / file.stem()).concat(".cu");
    if (fs::exists(twin)) {
      words.insert(words.end(), {"--cuda", twin});
      std::ranges::copy(flags_in(twin), std::back_inserter(words));
    }
    const Outcome outcome = run_polykern(words);
    INFO(file.filename().string(), ": ", outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(!core::contains(outcome.errors, "is all"));
    const io::Value json = outcome.json();
    for (const io::Value& result : json["results"].list()) {
      const io::Value* message = result.find("message");
      const bool lacks_type = message != nullptr && core::contains(message->text(), "has no f64");
      CHECK_MESSAGE((message == nullptr || lacks_type), result["device"].text(), ": ",
                    (message == nullptr ? "" : message->text()));
    }
  }
  CHECK(kernels >= 25);
}

}  // namespace
}  // namespace polykern::test
