// What the vendors' drivers do, and documents say they do, that the standard does not lead one to expect.
#include "runtime/core/text.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr const char* kNvrtc11 = POLYKERN_BINARY_DIR "/fakes/polykern-fake-nvrtc11.so";
constexpr const char* kNvrtc12 = POLYKERN_BINARY_DIR "/fakes/polykern-fake-nvrtc12.so";
constexpr const char* kNvrtc13 = POLYKERN_BINARY_DIR "/fakes/polykern-fake-nvrtc13.so";

Outcome run_kernel(const FakeMachine& machine, const std::string& text, const std::string& flags) {
  machine.folder.write("k.cl", text);
  return machine.run(core::words("run k.cl " + flags));
}

TEST_CASE("partitions of one card are separate devices") {
  const DeviceInfo first{.id = "opencl:0",
                         .type = DeviceType::gpu,
                         .platform = "AMD",
                         .uuid = "1",
                         .pci_address = "0000:01:00.0"};
  DeviceInfo second = first;
  second.id = "opencl:1";
  CHECK(same_hardware(first, second));
  second.uuid = "2";
  CHECK(!same_hardware(first, second));
  second.platform = "rusticl";  // which makes up its own UUIDs
  CHECK(same_hardware(first, second));
}

TEST_CASE("on AMD a kernel that declares a large group gets it") {
  const FakeMachine machine("amd");
  check_fails(
      run_kernel(
          machine,
          "kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void k(global int* o) { o[0] = 1; }",
          "--global 1024 --arg scratch:i32:1"),
      0, {});
  check_fails(run_kernel(machine, "kernel void k(global int* o) { o[0] = 1; }",
                         "--global 1024 --local 1024 --arg scratch:i32:1"),
              3, {"kernel's work-group limit is 256"});
}

TEST_CASE("on Intel's GPUs host memory is used in whole cache lines, and exhausted memory is known") {
  FakeMachine machine("intel");
  machine.folder.write("x.txt", "1\n2\n3\n");
  CHECK(machine.json({"reduce", "sum", "x.txt", "-d", "opencl:0"})["value"].number() == 6);
  machine.variables["POLYKERN_FAULT"] = "intel=1";
  check_fails(machine.run({"reduce", "sum", "x.txt", "-d", "opencl:0"}), 3,
              {"CL_OUT_OF_RESOURCES", "out of memory"});
}

TEST_CASE("a compiler that runs out of memory gives an error") {
  check_fails(run_kernel(FakeMachine("compiler-out-of-memory"), "kernel void k() {}", "--global 1"), 3,
              {"ran out of memory", "k.cl"});
  check_fails(
      FakeMachine("compiler-out-of-memory").run(core::words("fractal julia --size 8 -d opencl:0 -o a.npy")),
      3, {"ran out of memory"});
  check_fails(
      FakeMachine("little-address-space").run(core::words("fractal julia --size 8 -d opencl:0 -o a.npy")), 3,
      {"compiler", "ulimit"});
}

TEST_CASE("PoCL's cache folder is named when it cannot be written") {
  for (const char* variable : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) {
    FakeMachine machine("", {kPocl});
    std::vector<std::string> words{
        "env",     "-u",     "POCL_CACHE_DIR", "-u", "XDG_CACHE_HOME", variable + std::string("=/proc/none"),
        kPolykern, "doctor", "--json"};
    const Outcome outcome = run_program(words, machine.folder.path(), machine.variables);
    CHECK(outcome.status == 1);
    check_problem(outcome.json(), {"/proc/none", "POCL_CACHE_DIR"});
  }
}

TEST_CASE("PoCL's basic device streams, and serves many threads") {
  FakeMachine machine("", {kPocl});
  machine.variables["POCL_DEVICES"] = "basic";
  machine.variables["POLYKERN_TEST_DEVICES"] = "";  // the outer run's may name a device that is hidden here
  const JsonValue json =
      machine.json(core::words("bench add --size 1e6 --memory-limit 256K --seconds 0.3 -d opencl:0"));
  CHECK(json["results"].list().at(0)["status"].text() == "ok");
  const Outcome threads = run_program(
      {POLYKERN_BINARY_DIR "/polykern-tests", "--test-case=*threads*", "--source-file=*storage_test.cpp"},
      machine.folder.path(), machine.variables);
  CHECK_MESSAGE(threads.status == 0, threads.output);
}

TEST_CASE("each card gets an NVRTC that suits it and its driver") {
  if (!std::filesystem::exists(kFakeCuda)) return skip("built without CUDA");
  const auto doctor = [](const std::string& fault, const std::string& libraries) {
    FakeMachine machine(fault, {});
    machine.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
    machine.variables["POLYKERN_NVRTC_LIBRARY"] = libraries;
    return machine.run({"doctor"}).output;
  };
  const std::string both = std::string(kNvrtc13) + ':' + kNvrtc12;
  check_mentions(doctor("", both), {"uses NVRTC 13.0"});
  check_mentions(doctor("capability=60", both), {"uses NVRTC 12.0"});
  check_mentions(doctor("driver=12040", both), {"uses NVRTC 12.0"});
  check_mentions(doctor("driver=11020", both), {"NVRTC 13.0 is newer than the driver", "CUDA 11.2"});
  check_mentions(doctor("capability=60", kNvrtc13), {"13.0 no longer supports sm_60"});
  check_mentions(doctor("", std::string("missing.so:") + kNvrtc11), {"is NVRTC 11.0", "needs 11.8 or later"});
  check_mentions(doctor("", std::string(kNvrtc11) + ':' + kNvrtc12), {"uses NVRTC 12.0"});
}

TEST_CASE("a CUDA launch pushes its context only for a driver that needs that") {
  if (!std::filesystem::exists(kFakeCuda)) return skip("built without CUDA");
  const auto launch = [](const std::string& contexts) {
    FakeMachine machine("launch-contexts=" + contexts, {});
    machine.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
    return run_kernel(machine, "kernel void k() {}", "--global 1 -d cuda:0");
  };
  for (const char* contexts : {"0", "1"}) {
    const auto outcome = launch(contexts);
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  }
  check_mentions(launch("2").errors, {"cuLaunchKernel failed"});
}

TEST_CASE("a module that does not load blames the driver's age only if it is old") {
  if (!std::filesystem::exists(kFakeCuda)) return skip("built without CUDA");
  const auto errors = [](const std::string& fault) {
    FakeMachine machine(fault, {});
    machine.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
    return run_kernel(machine, "kernel void k() {}", "--global 1 -d cuda:0").errors;
  };
  check_mentions(errors("driver=11020"), {"upgrade the driver"});
  for (const char* fault : {"", "out-of-memory"}) {
    const std::string message = errors(fault);
    check_mentions(message, {*fault == 0 ? "cannot load" : "smaller size"});
    CHECK(!core::contains(message, "upgrade"));
  }
}

}  // namespace
}  // namespace polykern::test
