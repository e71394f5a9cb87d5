#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

namespace fs = std::filesystem;

std::string ids_in(const JsonValue& json) {
  std::vector<std::string> ids;
  for (const JsonValue& device : json["devices"].list()) ids.push_back(device["id"].text());
  return core::joined(ids, " ");
}

Outcome draw(const FakeMachine& machine, const std::string& device = "auto") {
  return machine.run({"fractal", "mandelbrot", "--size", "64", "--verify", "-d", device, "-o", "out.npy"});
}

TEST_CASE("the full facts are clinfo's") {
  const fs::path clinfo = os::find_program("clinfo");
  if (clinfo.empty()) return skip("clinfo is not installed");
  const FakeMachine machine("", {kPocl});
  const std::string theirs =
      core::joined(core::words(run_program({clinfo, "--raw"}, ".", machine.variables).output), " ");
  const JsonValue ours = machine.json({"devices", "--full"})["devices"].list().at(0);
  for (const auto& [fact, query] : {std::pair{"name", "NAME"},
                                    {"compute_units", "MAX_COMPUTE_UNITS"},
                                    {"local_memory_bytes", "LOCAL_MEM_SIZE"},
                                    {"cache_bytes", "GLOBAL_MEM_CACHE_SIZE"},
                                    {"cache_line_bytes", "GLOBAL_MEM_CACHELINE_SIZE"},
                                    {"max_group_size", "MAX_WORK_GROUP_SIZE"},
                                    {"language_version", "OPENCL_C_VERSION"},
                                    {"image3d_max_depth", "IMAGE3D_MAX_DEPTH"},
                                    {"max_argument_bytes", "MAX_PARAMETER_SIZE"}}) {
    const JsonValue& value = ours.find(fact) != nullptr ? ours[fact] : ours["details"][fact];
    const std::string line =
        fmt::format("CL_DEVICE_{} {} ", query, core::joined(core::words(json_text(value)), " "));
    CHECK_MESSAGE(core::contains(theirs, line), line);
  }
  check_mentions(theirs,
                 {fmt::format("CL_DEVICE_MEM_BASE_ADDR_ALIGN {} ", 8 * ours["alignment_bytes"].number())});
}

TEST_CASE("a machine with no GPU is healthy, with or without OpenCL") {
  CHECK(ids_in(FakeMachine("", {kPocl}).json({"doctor"})) == "opencl:0 openmp serial");
  const FakeMachine bare("", {});
  CHECK(ids_in(bare.json({"doctor"})) == "openmp serial");
  check_fails(draw(bare), 0, {"running on openmp", "no OpenCL driver"});
  check_fails(draw(bare, "opencl"), 3, {"pocl-opencl-icd"});
}

TEST_CASE("a driver that does not load is named, with the reason") {
  const Outcome unprobed = run_program({POLYKERN_BINARY_DIR "/polykern-fake-application", "--unprotected"},
                                       ".", FakeMachine("", {"libgone.so"}).variables);
  check_mentions(unprobed.errors, {"that is installed works", "polykern doctor"});
  check_problem(FakeMachine("", {"libgone.so", kPocl}).json({"doctor"}, 1),
                {"libgone.so", "0.icd", "cannot open shared object"});
  check_problem(FakeMachine("", {"", kPocl}).json({"devices"}), {"0.icd", "empty"});
}

TEST_CASE("a driver that crashes or hangs is named and left out") {
  for (const auto& [fault, word] : {std::pair{"abort-on-load", "Abort"},
                                    {"crash-in-listing", "Segmentation"},
                                    {"exit-in-listing", "ended its process"},
                                    {"hang-in-listing", "hung"},
                                    {"clash", "works alone"}}) {
    INFO(std::string(fault));
    FakeMachine machine(fault, {kPocl});
    if (fault == std::string_view("hang-in-listing")) {
      machine.json({"devices"});  // PoCL's verdict is kept, so only the driver that hangs meets the deadline
      machine.variables["POLYKERN_PROBE_SECONDS"] = "0.5";
    }
    machine.folder.write("vendors/1.icd", kFakeOpencl);
    const JsonValue listed = machine.json({"devices"});
    CHECK(ids_in(listed) == "opencl:0 openmp serial");
    check_problem(listed, {"polykern-fake-opencl.so", "1.icd", word});
    check_fails(draw(machine, "opencl:0"), 0, {"left out"});
    CHECK(draw(machine, "openmp").errors.empty());
  }
  check_problem(FakeMachine("abort-on-load", {kFakeOpencl, kPocl}).json({"doctor"}, 1), {"sudo rm", "0.icd"});
}

TEST_CASE("a verdict is remembered until the driver's file changes") {
  const TemporaryFolder elsewhere;
  fs::copy_file(kFakeOpencl, elsewhere / "driver.so");
  FakeMachine machine("empty", {elsewhere / "driver.so"});
  check_mentions(machine.run({"devices", "-v"}).errors, {"in a worker"});
  CHECK(machine.run({"devices", "-v"}).errors.empty());
  elsewhere.write("driver.so", contents_of(kFakeOpencl));
  machine.variables["POLYKERN_FAULT"] = "abort-on-load";
  check_problem(machine.json({"devices"}), {"crashed"});
  machine.variables["POLYKERN_FAULT"] = "empty";
  CHECK(machine.json({"doctor"})["problems"].list().empty());
}

TEST_CASE("an application can opt in to the protection") {
  const FakeMachine machine("abort-on-load", {kFakeOpencl, kPocl});
  const Outcome outcome =
      run_program({POLYKERN_BINARY_DIR "/polykern-fake-application"}, ".", machine.variables);
  CHECK(outcome.status == 0);
  check_mentions(outcome.output, {"crashed", "sum 3"});
}

TEST_CASE("an empty platform hides nothing, and rusticl's gets its hint") {
  FakeMachine machine("empty", {kFakeOpencl, kPocl});
  machine.variables["OCL_ICD_PLATFORM_SORT"] = "none";
  check_mentions(machine.run({"devices"}).output, {"opencl:0", "rusticl has no device", "RUSTICL_ENABLE"});
}

TEST_CASE("the doctor knows a wrong loader, and a variable that the loader ignores") {
  FakeMachine machine("", {});
  machine.variables["OCL_ICD_FILENAMES"] = kPocl;
  if (!core::contains(machine.run({"devices"}).output, "opencl:0"))
    check_problem(machine.json({"doctor"}, 1),
                  {"ignores OCL_ICD_FILENAMES", "echo libpocl.so.2 | sudo tee", "pocl.icd"});
  machine.variables["POLYKERN_OPENCL_LIBRARY"] = kFakeOpencl;
  check_problem(machine.json({"doctor"}, 1),
                {"polykern-fake-opencl.so lacks", "unset POLYKERN_OPENCL_LIBRARY"});
}

TEST_CASE("the doctor finds NVIDIA's driver where no file registers it") {
  const FakeMachine machine("", {});
  fs::copy_file(kFakeOpencl, machine.folder / os::kNvidiaOpenClLibrary, fs::copy_options::overwrite_existing);
  check_problem(machine.json({"doctor"}, 1), {"no .icd file", "nvidia.icd"});
}

TEST_CASE("the doctor looks at the bus, the device nodes and the cache") {
  FakeMachine machine("", {});
  machine.folder.write("sys/bus/pci/devices/0000:02:00.0/class", "0x030000\n");
  machine.folder.write("sys/bus/pci/devices/0000:02:00.0/vendor", "0x1a03\n");  // a server's console
  SUBCASE("a GPU with no driver") {
    machine.folder.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n");
    machine.folder.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
    check_problem(machine.json({"doctor"}, 1), {"NVIDIA GPU at 0000:01:00.0", "nvidia-driver"});
  }
  SUBCASE("a closed node") {
    fs::permissions(machine.folder.write("dev/dri/renderD128", ""), fs::perms::none);
    check_problem(machine.json({"doctor"}, 1), {"renderD128", "group is", "sudo"});
  }
  SUBCASE("a file in the cache's place") {
    machine.folder.write("cache", "");
    check_problem(machine.json({"doctor"}, 1), {"cache", "POLYKERN_CACHE_DIR"});
  }
}

TEST_CASE("the doctor runs a kernel on each device") {
  check_problem(FakeMachine("skip-kernels").json({"doctor"}, 1), {"opencl:0", "results are wrong"});
  check_problem(FakeMachine("hang-in-build").json({"doctor", "--timeout", "1"}, 1), {"opencl:0", "hung"});
  check_fails(FakeMachine("").run({"doctor", "--timeout", "0"}), 2, {"--timeout"});
}

TEST_CASE("hardware is told apart by UUID, never by name") {
  for (const std::size_t cards : {1, 2}) {
    FakeMachine machine(fmt::format("uuids={}", cards));
    machine.variables["POCL_DEVICES"] = "basic basic";
    const JsonValue first = machine.json({"devices"})["devices"].list().at(0);
    CHECK(first["same_hardware"].list().size() == 2 - cards);
    CHECK(machine.run({"devices", "-d", first["name"].text()}).status == (cards == 1 ? 0 : 2));
  }
}

TEST_CASE("a driver's strings are cut, trimmed and kept as text") {
  const FakeMachine machine("strings");
  const JsonValue device = machine.json({"devices", "--full"})["devices"].list().at(0);
  CHECK(device["name"].text() == "A/B, \"C\" (\x1b[2J)");
  CHECK(device["vendor"].text().empty());
  CHECK(device["extensions"].list().back().text() == "cl_last");
  CHECK(!core::contains(machine.run({"devices", "--full"}).output, "\x1b"));
  CHECK(draw(machine, "a/b, \"c\"").status == 0);
}

TEST_CASE("CUDA's faults") {
  if (!fs::exists(kFakeCuda)) return skip("built without CUDA");
  const auto with = [](const std::string& fault, const std::vector<std::string>& arguments) {
    FakeMachine machine(fault, {});
    machine.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
    if (fault == "hang-in-listing") machine.variables["POLYKERN_PROBE_SECONDS"] = "0.5";
    return machine.run(arguments);
  };
  for (const char* fault : {"abort-on-load", "crash-in-listing"})
    check_problem(with(fault, {"devices", "--json"}).json(), {"fake-cuda", "crashed"});
  check_problem(with("hang-in-listing", {"devices", "--json"}).json(), {"fake-cuda", "hung"});
  check_problem(with("driver-mismatch", {"devices", "--json"}).json(), {"does not start", "reboot"});
  check_mentions(with("driver=11020", {"doctor"}).output,
                 {"is newer than the driver", "CUDA 11.2", "FAKE_GOT_MACHINE_CODE"});
  check_mentions(with("capability=990", {"doctor"}).output, {"FAKE_GOT_PTX"});
  check_mentions(with("capability=21", {"doctor"}).output, {"no longer supports sm_21", "through OpenCL"});
}

TEST_CASE("bench shows a share of the limit once peak has measured it") {
  const FakeMachine machine("", {kPocl});
  const std::vector<std::string> bench{
      "bench", "add", "--size", "4e6", "--seconds", "0.02", "-d", "opencl:0,openmp", "--memory-limit", "64M"};
  const JsonValue before = machine.json(bench);
  CHECK(json_text(before["results"].list().at(0)["share_of_limit"]) == "null");
  check_mentions(json_text(before["notes"]), {"polykern peak"});
  const JsonValue peaks = machine.json({"peak", "--transfer-size", "4M", "--memory-limit", "64M"})["results"];
  CHECK(peaks.list().at(0)["library_copied_bytes"].number() == 0);
  const JsonValue after = machine.json(bench)["results"];
  for (std::size_t index = 0; index < 2; ++index) {
    const JsonValue& peak = peaks.list().at(index);
    const JsonValue& result = after.list().at(index);
    const double limit =
        std::max(peak["copy_bytes_per_second"].number(), peak["read_bytes_per_second"].number());
    CHECK(result["share_of_limit"].number() == doctest::Approx(result["rate"].number() / limit));
  }
  check_fails(FakeMachine("skip-kernels").run({"peak", "-d", "opencl:0"}), 3, {"wrong result"});
}

}  // namespace
}  // namespace polykern::test
