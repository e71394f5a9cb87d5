// The commands, with users' kernels on `openmp` and `serial`.
#include <fmt/core.h>

#include "runtime/core/user_source.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/memory.hpp"
#include "tests/support/skips.hpp"
#include "tests/tools/desk.hpp"

namespace polykern::test {
namespace {

struct MachineWithoutDrivers : FakeMachine {
  MachineWithoutDrivers() : FakeMachine("", {}) {
    folder.write("k.cl", kKernels);
    folder.write("x.txt", "1\n2\n3\n4\n");
    variables["XDG_CONFIG_HOME"] = folder / "config";
  }
  Outcome operator()(const std::string& line) const { return run(core::words(line)); }
};

Words devices_in(const JsonValue& json) {
  Words ids;
  for (const JsonValue& result : json["results"].list()) ids.push_back(result["device"].text());
  return ids;
}

TEST_CASE("with no driver, a kernel runs, is compared, tuned and built on the host") {
  const MachineWithoutDrivers machine;
  machine.folder.write("twice.txt", "2\n4\n6\n8\n");
  const std::string job = kScale + "--arg 2 --expect y=twice.txt";
  check_fails(machine("run" + job), 0, {"using openmp, because"});
  CHECK(devices_in(machine("compare --json --seconds 0.001" + job).json()) == Words{"openmp", "serial"});
  CHECK(devices_in(machine("tune --json --try UNUSED=1,2 --seconds 20" + job).json()) == Words{"openmp"});
  check_fails(machine("run --tuned -d openmp+serial --local 2 --divide y" + job), 0, {"tuned for openmp"});
  CHECK(machine("build k.cl --json").json()["target"].text() == "openmp");

  const JsonValue built = machine("build k.cl --for host --emit k.cpp --json").json();
  CHECK(built["target"].text() == "host");
  CHECK(built["kernels"].list().size() == 7);
  check_mentions(contents_of(machine.folder / "k.cpp"), {"cl_scale_kernel"});
}

TEST_CASE("beside a driver, the host takes part only when named, or when nothing else can run the kernel") {
  FakeMachine machine("", {kPocl});
  machine.folder.write("plain.cl", "kernel void k(global int* y) { y[get_global_id(0)] = 1; }");
  const auto command = [&](const std::string& line) {
    return machine.run(core::words(line + " --global 4 --arg out:y.npy:i32:4"));
  };
  CHECK(command("run plain.cl --json").json()["device"].text() == "opencl:0");
  CHECK(devices_in(command("compare plain.cl --json --seconds 0.001").json()) == Words{"opencl:0"});
  CHECK(devices_in(command("compare plain.cl --json --seconds 0.001 -d all,openmp").json()) ==
        Words{"opencl:0", "openmp"});
  check_mentions(command("compare plain.cl --seconds 0.001").output, {"-d opencl:0,openmp,serial"});

  machine.folder.write("votes.cl",
                       "kernel void k(global int* y) { y[get_global_id(0)] = sub_group_rotate(1, 1); }");
  check_fails(command("run votes.cl -d opencl:0"), 3, {"sub_group_rotate"});
  check_fails(command("run votes.cl"), 0, {"ran on openmp, because opencl:0 has no sub-groups"});
  CHECK(devices_in(command("compare votes.cl --json --seconds 0.001").json()) ==
        Words{"opencl:0", "openmp", "serial"});

  machine.folder.write("sums.cl", "kernel void k(global int* y) { y[0] = work_group_reduce_add(1); }");
  machine.folder.write("counts.cl", "global int count = 5; kernel void k(global int* y) { y[0] = count; }");
  for (const std::string version : {"2.0", "3.0"}) {
    check_fails(command("run sums.cl --cl-options=-cl-std=CL" + version), 0,
                {"ran on openmp, because opencl:0 has no work-group functions\n"});
  }
  check_fails(command("run counts.cl --cl-options=-cl-std=CL3.0"), 0, {});
  check_fails(command("run counts.cl"), 3, {"constant address space"});

  machine.variables["POCL_DEVICES"] = "pthread basic";
  CHECK(devices_in(command("tune votes.cl --json --try UNUSED=1,2 --seconds 20").json()) == Words{"openmp"});
  machine.variables["CXX"] = "no-such-compiler";
  check_fails(command("run votes.cl"), 3,
              {"has no sub-groups", "openmp cannot run it either", "install g++"});
}

TEST_CASE("without a compiler, the message says what to install, and workloads still run") {
  MachineWithoutDrivers machine;
  check_mentions(machine("doctor").output, {"openmp and serial build kernels with"});
  machine.variables["CXX"] = "no-such-compiler -O2";
  check_mentions(machine("doctor").output, {"CXX names no-such-compiler", "install g++"});
  check_fails(machine("run" + kScale + "--arg 2"), 3, {"CXX names no-such-compiler", "install g++"});
  machine.variables["CXX"] = kPolykern;  // which refuses a compiler's options
  check_fails(machine("build k.cl --for host"), 3, {"status 2", "install g++"});
  machine.variables["CXX"] = "";
  // On Windows the rest of it is needed to find DLLs.
  const std::filesystem::path compilers = os::find_program("g++").parent_path();
  std::vector<std::filesystem::path> others =
      kOnWindows ? os::program_folders() : std::vector<std::filesystem::path>();
  std::erase(others, compilers);
  others.push_back(machine.folder.path());
  machine.variables["PATH"] = core::joined_paths(others, std::string(1, os::kPathSeparator));
  check_fails(machine("run" + kScale + "--arg 2"), 3, {"no c++ on the PATH", "install g++"});
  check_fails(machine("reduce sum x.txt"), 0, {"openmp"});
}

TEST_CASE("paths and macros reach no shell, and the cache knows the compiler") {
  if (skip_on_windows("POSIX shell")) return;
  MachineWithoutDrivers machine;
  const std::string odd = "a b;$(touch hit)`touch hit`'\"é";
  machine.folder.write(odd + "/k.cl", "kernel void k(global int* y) { y[0] = sizeof(TEXT); }");
  machine.variables["TMPDIR"] = machine.folder / odd;
  const auto compiles = [&] {
    const Outcome outcome =
        machine.run({"run", odd + "/k.cl", "-v", "-D", "TEXT=\"$(touch hit); `touch hit`\"", "--global", "1",
                     "--arg", "out:y.txt:i32:1"});
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
    CHECK(contents_of(machine.folder / "y.txt") == "26\n");
    return core::contains(outcome.errors, "compiling");
  };
  CHECK(compiles());
  CHECK(!compiles());
  machine.variables["CXX"] = "clang++-15";
  CHECK(compiles());
  CHECK(!std::filesystem::exists(machine.folder / "hit"));

  std::filesystem::permissions(machine.folder / "cache", std::filesystem::perms::all);
  check_fails(machine("run" + kScale + "--arg 2"), 0, {"others can write there", "chmod go-w"});
}

TEST_CASE("a kernel that crashes or hangs on the host gives a message and status 3") {
  const Desk desk;
  for (const char* device : {"openmp", "serial"}) {
    check_fails(desk("run k.cl --kernel poke --global 1 --arg out:y.npy:i32:1 --arg 1<<44 -d", {device}), 3,
                {"crashed", device});
  }
  check_fails(desk("run k.cl --kernel forever --global 1 --arg scratch:i32:2 --timeout 3 -d openmp"), 3,
              {"hung"});
}

TEST_CASE("--check on serial names the line and work-item of a bad access or barrier") {
  if (skip_on_windows("sanitizers")) return;
  if (kSanitized) return skip("the tests have a sanitizer of their own");
  const Desk desk;
  const auto check = [&](const std::string& statement) {
    desk.folder.write(
        "src/my kernel.cl",
        fmt::format(R"(kernel void k(global const float* x, global float* y, local float* given) {{
      const int i = get_global_id(0) + 32 * get_global_id(1);
      local float tile[16]; float own[4] = {{0}}; y[i] = 0;
      {} }})",
                    statement));
    return desk(
        "run --check -d serial --global 32,2 --local 16,1 --arg random:f32:64 --arg out:y.npy:f32:64 --arg "
        "local:64",
        {"src/my kernel.cl"});
  };
  const std::pair<const char*, const char*> faults[] = {
      {"y[i] = x[i + 1];",
       "work-item (31, 1) read out of bounds, at byte 256 of argument 1 (x), which has 256"},
      {"const float next = x[i + 1]; if (i == 63) return; y[i] = next;",
       "work-item (31, 1) read out of bounds"},
      {"const float unused = x[i + 1];", "work-item (31, 1) read out of bounds"},
      {"y[i - 1] = 1;", "work-item (0, 0) wrote out of bounds, at byte -4 of argument 2 (y)"},
      {"y[i * 9000000] = 1;", "work-item (1, 0) wrote out of bounds, at byte 36000000 of argument 2"},
      {"barrier(CLK_LOCAL_MEM_FENCE); y[i] = vload4(i, x).w;", "work-item (16, 0) read out of bounds"},
      {"given[i] = 1;", "work-item (16, 0) wrote out of bounds, at byte 64 of argument 3 (given)"},
      {"tile[i] = 1;", "work-item (16, 0) has undefined behaviour: index 16 out of bounds"},
      {"local float* p = tile; p[i] = 1; y[i] = tile[0];",
       "work-item (16, 0) wrote outside a local or constant variable, next to 'tile'"},
      {"float* p = own; y[i] = p[i];", "work-item (4, 0) read outside a private variable"},
      {"y[i] = ((global const float4*)(x + i % 8))->y;",
       "work-item (1, 0) has undefined behaviour: member access within misaligned"},
      {"y[i] = i * 2000000000;", "work-item (2, 0) has undefined behaviour: signed integer overflow"},
      {"if (i < 20) barrier(CLK_LOCAL_MEM_FENCE);",
       "only 4 of the 16 work-items of a group reach this barrier: work-item (16, 0) waits here, and "
       "work-item (20, 0) has ended"},
      {"for (int j = 0; j < 2; ++j) if (j == i % 2) barrier(CLK_LOCAL_MEM_FENCE);", "only 8 of the 16"},
      {"if (i % 2) y[i] = sub_group_reduce_add(1);", "only some work-items of a sub-group"}};
  for (const auto& [statement, message] : faults)
    check_fails(check(statement), 1, {std::string("src/my kernel.cl:4: ") + message});
  check_fails(check("tile[i % 16] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = tile[1] + 7 / (i % 2) + "
                    "(int)(1e30f * x[i]);"),
              0, {});
}

TEST_CASE("--check on serial finds a fault in a header or an image, and none in a right kernel") {
  if (skip_on_windows("sanitizers")) return;
  if (kSanitized) return skip("the tests have a sanitizer of their own");
  MachineWithoutDrivers machine;
  const Path scratch = machine.folder / "scratch";
  std::filesystem::create_directory(scratch);
  machine.variables["TMPDIR"] = scratch;
  machine.folder.write("inc/peek.h", "int peek(global int* p, int at) { return p[at]; }");
  machine.folder.write("more.cl", R"(#include "peek.h"
    kernel void peeks(global int* y) { y[0] = peek(y, 16); }
    kernel void draws(write_only image2d_t y) { write_imagef(y, (int2)(get_global_id(0), 1), 1); }
    kernel void right(global int* y) {
      int own[30000];
      const int i = get_local_id(0);
      for (int j = 0; j < 30000; ++j) own[j] = j;
      barrier(CLK_LOCAL_MEM_FENCE);
      y[i] = own[i]; })");
  const std::string start = "run more.cl -I inc --check -d serial --global 16 --local 16 --kernel ";
  check_fails(machine(start + "peeks --arg out:y.npy:i32:16"), 1, {"inc/peek.h:1: work-item (0) read"});
  check_fails(machine(start + "draws --arg out:y.npy:f32:2x8"), 1,
              {"more.cl:3: work-item (8)", "outside an image"});
  check_fails(machine(start + "right --arg out:y.npy:i32:16"), 0, {});
  CHECK(std::filesystem::is_empty(scratch));
}

TEST_CASE("a compiler that outlasts the timeout is killed, with what it has started") {
  if (skip_on_windows("POSIX shell")) return;
  MachineWithoutDrivers machine;
  // Its children hold a lock for as long as they live.
  const Path compiler = machine.folder.write("slow", "#!/bin/sh\nflock held sleep 1000\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  machine.variables["CXX"] = compiler;
  check_fails(machine("run" + kScale + "--arg 2 --timeout 3"), 3, {"still building"});
  CHECK(
      run_program({os::find_program("flock").string(), "--wait", "60", "held", "true"}, machine.folder.path())
          .status == 0);
}

TEST_CASE("with --debug, gdb stops on a line of the kernel and shows its variables") {
  if (skip_on_windows("gdb under Wine")) return;
  const Desk desk;
  desk.folder.write("steps.cl", R"(constant int kBias = 100, kSteps[] = {4, 5};
    int twice(int given) {
      return 2 * given; }
    kernel void k(global int* y) {
      local int tile[2];
      const int own = tile[get_local_id(0)] = get_global_id(0) + kSteps[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      y[get_global_id(0)] = twice(own) + kBias; })");
  const std::string job = "run --debug steps.cl --global 4 --local 2 --arg out:y.npy:i32:4";
  check_fails(desk(job), 0, {"gdb --args"});
  check_fails(desk(job + " -d opencl"), 2, {"--debug", "serial"});

  Words words{os::find_program("gdb").string(), "-nx", "-batch"};
  for (const char* command : {"set breakpoint pending on", "break steps.cl:8 if work_item.x == 3", "run",
                              "info locals", "print kSteps", "break twice", "continue", "continue"})
    words.insert(words.end(), {"-ex", command});
  words.insert(words.end(), {"--args", kPolykern});
  std::ranges::copy(core::words(job + " -d serial"), std::back_inserter(words));
  std::filesystem::remove(desk.folder / "y.npy");
  const Outcome session = run_program(words, desk.folder.path());
  check_mentions(session.output, {"steps.cl:8", "own = 7", "tile = {6, 7}", "= {4, 5}", "given=7"});
  CHECK(desk.saved<int>() == std::vector{108, 110, 112, 114});
}

}  // namespace
}  // namespace polykern::test
