// What the workloads do on a driver that has one limit or one fault.
#include <polykern/workload.hpp>

#include "runtime/core/text.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

std::vector<std::string> drawing(const std::string& device = "opencl:0", const std::string& size = "96") {
  return {"fractal", "mandelbrot", "--size", size, "--verify", "-d", device, "-o", "out.npy"};
}

// The first value of `sizes` is for workloads whose size is a count, the second for a side.
void check_every_workload(const FakeMachine& machine, std::pair<std::string, std::string> sizes,
                          std::string_view limit, const std::vector<std::string>& more = {}) {
  for (const Workload& workload : builtin_workloads()) {
    INFO(workload.name);
    const bool is_count = Settings{{"size", workload.gpu_size}}.extents("size").front() > 100'000;
    std::vector<std::string> words{"bench",    workload.name, "-d",
                                   "opencl:0", "--seconds",   "0.001",
                                   "--json",   "--size",      is_count ? sizes.first : sizes.second};
    words.insert(words.end(), more.begin(), more.end());
    // Each of its kinds of work builds a program, and they meet limits alike.
    if (workload.name == "arrays") words.insert(words.end(), {"--work", "column-sums"});
    const Outcome outcome = machine.run(words);
    if (outcome.status == 2 && !more.empty()) continue;  // it has no such option or variant
    REQUIRE_MESSAGE((outcome.status == 0 || outcome.status == 3), outcome.errors, outcome.output);
    const JsonValue result = outcome.json()["results"].list().at(0);
    if (result["status"].text() == "ok") continue;
    CHECK(result["status"].text() == "unsupported");
    check_mentions(result["message"].text(), {limit});
  }
}

TEST_CASE("each workload is right on a limited device, or names the limit") {
  FakeMachine machine("");
  for (const char* fault : {"flat-groups", "small-groups", "small-kernel-groups"}) {
    INFO(std::string(fault));
    machine.variables["POLYKERN_FAULT"] = fault;
    check_every_workload(machine, {"5003", "37"}, "work-group");
    check_every_workload(machine, {"5003", "37"}, "work-group", {"--variant", "gpu"});
  }
  machine.variables["POLYKERN_FAULT"] = "small-allocations";
  check_every_workload(machine, {"300007", "520"}, "largest allocation");
  machine.variables["POLYKERN_FAULT"] = "no-f64";
  check_every_workload(machine, {"5003", "37"}, "f64", {"--precision", "f64"});
  check_fails(machine.run({"fractal", "julia", "--precision", "f64", "-d", "opencl:0", "-o", "out.png"}), 3,
              {"f64"});
}

TEST_CASE("a variant falls back when the device limits one of its later kernels") {
  FakeMachine machine("small-later-kernels");
  machine.variables["XDG_CONFIG_HOME"] = machine.folder.path();
  std::filesystem::create_directory(machine.folder / "polykern");
  for (const std::string routine : {"sort", "knn", "sht"}) {
    INFO(routine);
    machine.folder.write("polykern/tuning.json",
                         R"({"schema": 1, "entries": [{"variant": "gpu", "routine": ")" + routine + "\"}]}");
    const char* size = routine == "sort" ? "5000" : "21";  // fewer keys take a single kernel
    const JsonValue json =
        machine.json({"bench", routine, "-d", "opencl:0", "--seconds", "0.001", "--size", size});
    CHECK(json["results"].list().at(0)["status"].text() == "ok");
    check_mentions(json_text(json), {"fell back from the variant gpu to", "only 16"});
  }
}

TEST_CASE("exact division is not asked of a device that lacks it") {
  CHECK(FakeMachine("inexact-division").run(drawing()).status == 0);
}

TEST_CASE("a cached program is not used after an upgrade, and is built again if it is refused") {
  FakeMachine machine("");
  const auto compiles = [&](const std::string& fault) {
    machine.variables["POLYKERN_FAULT"] = fault;
    std::vector<std::string> words = drawing();
    words.emplace_back("-v");
    const Outcome outcome = machine.run(words);
    CHECK(outcome.status == 0);
    return core::contains(outcome.errors, "compiling");
  };
  CHECK(compiles(""));
  CHECK(!compiles(""));
  CHECK(compiles("version=2"));
  CHECK(compiles("refuse-binaries=-30"));
  CHECK(compiles("refuse-binaries=-42"));
}

TEST_CASE("memory that runs out late gets a second chance, or a clear error") {
  CHECK(FakeMachine("fail-launch=1").run(drawing()).status == 0);
  const FakeMachine failing_write("fail-write=1");
  failing_write.folder.write("x.txt", "1\n2\n3\n");
  CHECK(failing_write.json({"reduce", "sum", "x.txt", "-d", "opencl:0"})["value"].number() == 6);
  const FakeMachine late("fail-event=1");
  check_fails(late.run(drawing()), 3, {"out of memory"});
  CHECK(!std::filesystem::exists(late.folder / "out.npy"));
}

TEST_CASE("after a watchdog's reset nothing waits for the device again") {
  check_fails(FakeMachine("watchdog=1").run(drawing()), 3, {"CL_OUT_OF_RESOURCES", "watchdog"});
}

TEST_CASE("a team finishes the work of a member that fails, and says so") {
  for (const char* fault : {"fail-second-device-first=1", "fail-second-device-first=2"}) {
    FakeMachine machine(fault);
    machine.variables["POCL_DEVICES"] = "basic basic";
    std::vector<std::string> words = drawing("opencl:0+opencl:1", "1024");
    words.insert(words.end(), {"--iterations", "2000", "--variant", "plain"});
    const JsonValue json = machine.json(words);
    CHECK(json_text(json["verified"]) == "true");
    check_mentions(json_text(json["notes"]), {"opencl:1 failed, and the others redid its work"});
  }
}

TEST_CASE("Life goes on when a member fails midway") {
  FakeMachine machine("fail-second-device=40");
  machine.variables["POCL_DEVICES"] = "basic basic";
  const JsonValue json = machine.json(
      {"life", "--size", "200x256", "--generations", "4000", "--verify", "-d", "opencl:0+opencl:1"});
  CHECK(json_text(json["verified"]) == "true");
  check_mentions(json_text(json["notes"]), {"opencl:1 failed, and the others redid its work"});
  CHECK(json["shares"].list().at(1)["fraction"].number() > 0);  // so it had done some before it failed
}

TEST_CASE("an impossible clock falls back to the host's") {
  FakeMachine machine("");
  for (const char* fault :
       {"clock-unwritten", "clock-reversed", "clock-scaled=0", "clock-scaled=2", "clock-constant"}) {
    machine.variables["POLYKERN_FAULT"] = fault;
    const JsonValue json = machine.json(drawing());
    check_mentions(json_text(json["notes"]), {"by the host's"});
    CHECK(json["kernel_seconds"].number() > 0);
    CHECK(json["kernel_seconds"].number() <= json["total_seconds"].number());
  }
}

TEST_CASE("an application may keep global handles, fork and set a locale") {
  const Outcome outcome =
      run_program({POLYKERN_BINARY_DIR "/polykern-fake-application"}, ".", FakeMachine("").variables);
  CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  check_mentions(outcome.output, {"sum 3", "cannot be used after a fork"});
}

TEST_CASE("Ctrl-C is heard though the driver has installed a handler") {
  // The driver sends the signal at the first launch, of work that would take hours.
  check_fails(
      FakeMachine("signal-handlers")
          .run(core::words("fractal julia-rational --size 8000 --iterations 1000000 -d opencl:0 -o out.npy")),
      130, {"interrupted"});
}

}  // namespace
}  // namespace polykern::test
