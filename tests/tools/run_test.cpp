#include <fmt/core.h>

#include <algorithm>
#include <polykern/io.hpp>

#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/memory.hpp"
#include "tests/support/skips.hpp"
#include "tests/tools/desk.hpp"

namespace polykern::test {
namespace {

namespace fs = std::filesystem;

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

TEST_CASE("--check finds a write to an input, and compare counts local arguments") {
  const Desk desk;
  desk.folder.write("spoil.cl",
                    "kernel void k(global float* x, global float* y, local int* tile) { y[0] = x[0]++; }");
  const std::string flags = " spoil.cl --global 1 --arg in:x.txt --arg out:y.npy:f32:1 --arg local:4096 -d ";
  for (const Device& device : program_devices())
    check_fails(desk("run --check" + flags + device.info().id), 1, {"wrote to its input x", "inout:"});
  const JsonValue json = desk("compare --json --seconds 0.001" + flags + all_program_devices()).json();
  for (const JsonValue& result : json["results"].list())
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
  CHECK(desk("run" + kScale + "--arg 1 --expect z=x.txt --json").json()["pieces"].number() == 1);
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
  for (const Device& device : program_devices()) {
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
  for (const Device& device : program_devices()) {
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
  desk.folder.write("late.cl",
                    "kernel void k(global int* y) {\n  int innocent = 1;\n\n  y[1] = innocent;\n}");
  const Outcome late = desk("run late.cl --oclgrind --global 1 --arg out:y.npy:i32:1 -D A -D B");
  check_fails(late, 1, {"Invalid write", "At line 4 (column 8) of late.cl"});
  CHECK(late.errors.ends_with("late.cl\n"));
  check_fails(desk("run" + kScale + "--arg 1 --oclgrind"), 0, {});
  for (const char* flags : {" --oclgrind", " --oclgrind --check"})
    check_fails(desk(copies_one_too_many + flags), 1, {"Invalid read", "Invalid write"});
  // With the whole command under Oclgrind, its device is the only one that runs kernels.
  const Outcome wrapped = run_program({os::find_program("oclgrind").string(), kPolykern, "run", "k.cl",
                                       "--kernel", "race", "--global", "1", "--arg", "out:y.npy:i32:1"},
                                      desk.folder.path());
  CHECK(wrapped.status == 0);
  check_mentions(wrapped.output + wrapped.errors, {"Oclgrind Simulator"});
}

TEST_CASE("a kernel with a multisample image is refused by name, and the file's other kernels run") {
  if (os::find_program("oclgrind").empty()) return skip("Oclgrind is not installed");  // PoCL lacks the type
  const Desk desk;
  desk.folder.write("msaa.cl", R"(
    #pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
    kernel void blend(global int* y, image2d_msaa_t samples) {}
    kernel void plain(global int* y) { y[0] = 7; })");
  const std::string start = "run msaa.cl --oclgrind --global 1 --arg out:y.npy:1 --kernel ";
  check_fails(desk(start + "blend --arg null"), 3, {"blend cannot run", "'samples'", "image2d_msaa_t"});
  check_fails(desk(start + "plain"), 0, {});
  CHECK(desk.saved<int>() == std::vector{7});
}

TEST_CASE("a kernel that crashes or hangs its driver ends only the worker") {
  const FakeMachine machine("", {kPocl});
  machine.folder.write("k.cl", kKernels);
  const char* const crashed = kOnWindows ? "ended its process" : "crashed";  // PoCL's threads are not Wine's
  check_fails(machine.run(core::words(
                  "run k.cl --kernel poke --global 1 --arg out:y.npy:i32:1 --arg 1000000000000000")),
              3, {crashed, "--check"});
  check_fails(
      machine.run(core::words("run k.cl --kernel forever --global 1 --arg out:y.npy:i32:2 --timeout 1")), 3,
      {"hung"});
  machine.folder.write("deep.cl",
                       "kernel void k(global int* y) { volatile int a[1 << 24]; for (int i = 0; i < 1 << 24; "
                       "++i) a[i] = i; y[0] = a[y[0]]; }");
  check_fails(machine.run(core::words("run deep.cl --global 1 --arg out:y.npy:i32:1")), 3,
              {crashed, "64 MiB", "stack"});
}

TEST_CASE("compare shows where answers differ, and the others report when one device fails") {
  if (skip_on_windows("fake drivers")) return;
  FakeMachine machine("");
  machine.variables["POCL_DEVICES"] = "basic basic";
  machine.folder.write("k.cl", kKernels);
  machine.folder.write("x.txt", "1\n2\n3\n4\n");
  machine.folder.write("wrong.txt", "2\n4.5\n7\n8\n");
  machine.folder.write("shuffled.txt", "8\n6\n4\n2\n");
  const auto words = [](const std::string& more) {
    return core::words("compare" + kScale + "--seconds 0.02 " + more);
  };

  const JsonValue agreed = machine.json(words("--arg 2"));
  CHECK(agreed["reference"].text() == "opencl:0");
  CHECK(agreed["results"].list().at(1)["kernel_samples"].list().size() >= 3);
  CHECK(!fs::exists(machine.folder / "y.npy"));
  const Outcome wrong = machine.run(words("--arg 2 --expect y=wrong.txt"));
  CHECK(wrong.status == 1);
  check_mentions(wrong.output,
                 {"2 of 4 elements", "first at index 1: 4 against 4.5, 1048576 ULPs", "worst at index 2"});
  CHECK(machine.run(words("--arg 2 --expect y=wrong.txt --atol 1")).status == 0);
  CHECK(machine.run(words("--arg 2 --expect y=shuffled.txt --compare-by y=sum")).status == 0);
  machine.variables["CXX"] = "no-such-compiler";
  check_fails(machine.run(words("--arg 0 -d opencl:1,serial")), 0, {"all zero", "only one device"});
  machine.run(words("--arg 2 -d opencl:1 -o alone.json"));
  check_mentions(contents_of(machine.folder / "alone.json"), {"only one device"});
  check_fails(machine.run(words("--arg nan")), 0, {"all NaN"});

  machine.variables["POLYKERN_FAULT"] = "crash-second-device";
  const JsonList results = machine.json(words("--arg 2 -d opencl:1,opencl:0"), 3)["results"].list();
  check_mentions(results.at(0)["message"].text(), {"crashed"});
  CHECK(results.at(1)["status"].text() == "ok");
}

TEST_CASE("compare's devices take turns at sampling") {
  if (skip_on_windows("second device under Wine")) return;
  FakeMachine machine("", {kPocl});
  machine.variables["POCL_DEVICES"] = "basic basic";
  machine.folder.write("k.cl", kKernels);
  machine.folder.write("x.txt", "1\n2\n3\n4\n");
  const Outcome outcome = machine.run(core::words("compare" + kScale + "--arg 2 --seconds 5 -vv"));
  CHECK(outcome.status == 0);
  std::string order;
  for (const std::string& line : core::split(outcome.errors, '\n')) {
    if (const std::size_t at = line.find(" has had a turn"); at != std::string::npos) order += line[at - 1];
  }
  CHECK_MESSAGE(order.starts_with("0101"), order);
}

TEST_CASE("a device that cannot run beside another is compared alone") {
  if (skip_on_windows("fake drivers")) return;
  FakeMachine machine("one-process-at-a-time");
  machine.variables["POCL_DEVICES"] = "basic basic";
  machine.folder.write("k.cl", kKernels);
  machine.folder.write("x.txt", "1\n2\n3\n4\n");
  const JsonList results =
      machine.json(core::words("compare" + kScale + "--arg 2 --seconds 0.001"))["results"].list();
  CHECK(results.at(1)["status"].text() == "ok");
  check_mentions(results.at(1)["notes"].list().at(0).text(), {"timed alone"});
}

// The flags on a file's first line, after the colon.
Words flags_in(const fs::path& file) {
  const std::string line = core::split(contents_of(file), '\n').front();
  return core::words(line.substr(line.find(':') + 1));
}

TEST_CASE("the corpus gives the same answers on every device, and as its CUDA twins") {
  const bool has_cuda = core::contains(all_program_devices(), "cuda");
  if (!has_cuda) skip("with no CUDA device, the twins do not run");
  std::size_t kernels = 0;
  for (const fs::path& file : os::entries_of(POLYKERN_SOURCE_DIR "/tests/corpus")) {
    if (file.extension() != ".cl") continue;
    ++kernels;
    Words words{"compare", file.string(), "--check", "--seconds",
                "0.001",   "--json",      "-d",      all_program_devices()};
    std::ranges::copy(flags_in(file), std::back_inserter(words));
    const fs::path twin = (file.parent_path() / "../twins" / file.stem()).concat(".cu");
    if (fs::exists(twin)) {
      words.insert(words.end(), {"--cuda", twin.string()});
      std::ranges::copy(flags_in(twin), std::back_inserter(words));
    }
    const Outcome outcome = run_polykern(words);
    INFO(file.filename().string(), ": ", outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(!core::contains(outcome.errors, "is all"));
    const JsonValue json = outcome.json();
    for (const JsonValue& result : json["results"].list()) {
      const JsonValue* message = result.find("message");
      const bool lacks_type = message != nullptr && core::contains(message->text(), "has no f64");
      CHECK_MESSAGE((message == nullptr || lacks_type), result["device"].text(), ": ",
                    (message == nullptr ? "" : message->text()));
    }
  }
  CHECK(kernels >= 25);
}

TEST_CASE("the sanitizers find no fault in the corpus") {
  if (skip_on_windows("sanitizers")) return;
  if (kSanitized) return skip("the tests have a sanitizer of their own");
  const Desk desk;
  for (const fs::path& file : os::entries_of(POLYKERN_SOURCE_DIR "/tests/corpus")) {
    if (file.extension() != ".cl") continue;
    Words words = flags_in(file);
    words.push_back(file.string());
    check_fails(desk("run --check -d serial", words), 0, {});
  }
}

}  // namespace
}  // namespace polykern::test
