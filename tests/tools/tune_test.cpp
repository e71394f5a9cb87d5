#include <cmath>

#include "host/services/tune/search.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/tuning.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

TEST_CASE("the search climbs a ridge on which parameters fit only in pairs, and then ends") {
  const std::vector<Variant> variants{
      {.name = "tiled", .parameters = {{"A", 1, {1, 2, 4, 8, 16}}, {"B", 1, {1, 2, 4, 8, 16}}}}};
  std::vector<Attempt> attempts;
  while (const auto candidate =
             services::next_candidate(variants, {{"tiled", {{"A", 1}, {"B", 1}}}}, attempts)) {
    const std::int64_t a = candidate->parameters.at("A");
    const double seconds = 1 + std::abs(std::log2(a) - 3);
    const Status status = a == candidate->parameters.at("B") ? Status::ok : Status::unsupported;
    attempts.push_back({*candidate, {}, {.status = status, .kernel = {{seconds}}}});
    REQUIRE(attempts.size() <= 25);
  }
  CHECK(std::ranges::count_if(attempts,
                              [](const Attempt& one) { return one.result.ok() && one.seconds() == 1; }) == 1);
}

namespace {

// Tunes the group size of `add`, from 256, on a driver with a fault. The search ends when all four are tried.
struct GroupTuner : FakeMachine {
  explicit GroupTuner(const std::string& fault) : FakeMachine(fault) {
    variables["XDG_CONFIG_HOME"] = folder.path();
  }

  JsonValue tune(const std::string& timeout) const {
    return json(core::words("tune add --size 64 -d opencl:0 --variant gpu --seconds 900 --timeout " +
                            timeout))["results"]
        .list()
        .at(0);
  }

  std::filesystem::path file =
      folder.write("polykern/tuning.json", R"({"schema": 1, "comment": "mine", "entries": [
      {"routine": "vector", "for": {"backend": "opencl"}, "variant": "gpu", "parameters": {"GROUP": 256}}]})");
};

// For each group size tried, whether it got a time.
std::map<double, bool> timed_groups(const JsonValue& result) {
  std::map<double, bool> timed;
  for (const JsonValue& attempt : result["attempts"].list())
    timed[attempt["variant_parameters"]["GROUP"].number()] = attempt.find("kernel_seconds") != nullptr;
  return timed;
}

}  // namespace

TEST_CASE("tune replaces poor tuning, keeps the rest of the file, and later runs use the winner") {
  if (skip_on_windows("fake drivers")) return;
  const GroupTuner machine("clock-by-group");
  const auto group = [&] {
    const JsonValue json = machine.json(core::words("bench add --size 64 -d opencl:0 --seconds 0.001"));
    return json["results"].list().at(0)["variant_parameters"]["GROUP"].number();
  };
  CHECK(group() == 256);
  const Outcome tuned =
      machine.run(core::words("tune add --size 64 -d opencl:0 --variant gpu --seconds 900 --timeout 300"));
  check_mentions(tuned.output, {"winner", "stored in"});
  CHECK(group() == 64);
  check_mentions(contents_of(machine.file), {"mine", "256"});
}

TEST_CASE("a candidate that crashes its driver costs only its turn") {
  if (skip_on_windows("fake drivers")) return;
  GroupTuner machine("crash-on-source");
  machine.variables["POLYKERN_FAULT_TEXT"] = "#define GROUP 128";
  CHECK(timed_groups(machine.tune("300")) ==
        std::map<double, bool>{{64, true}, {128, false}, {256, true}, {512, true}});
}

TEST_CASE("a candidate that hangs its driver costs only its turn") {
  if (skip_on_windows("fake drivers")) return;
  GroupTuner machine("hang-on-source");
  machine.variables["POLYKERN_FAULT_TEXT"] =
      "#define GROUP 512";  // the first step from 256, whatever the times
  const JsonValue result = machine.tune("3");
  // On a slow machine others may run out of time too, but each gets its turn, and the default has no limit.
  const std::map<double, bool> timed = timed_groups(result);
  CHECK(timed.size() == 4);
  CHECK(!timed.at(512));
  CHECK(timed.at(256));
  CHECK(result["attempts"].list().back()["variant_parameters"]["GROUP"].number() != 512);
}

// Users have such files, so it is never edited: a new schema gets a new one.
TEST_CASE("a stored tuning file of schema 1 opens whole") {
  const std::vector<core::TuningEntry> entries = core::parse_tuning(
      contents_of(POLYKERN_SOURCE_DIR "/tests/release/frozen/every-key-tuning.json"), "the stored file");
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].routine == "matmul");
  CHECK(entries[0].devices == core::DeviceMatch{"Example GPU", "gfx1030", "Example", "gpu", "opencl"});
  CHECK(entries[0].traits == std::vector<std::string>{"exact", "large", "f32"});
  CHECK(entries[0].variant == "gpu");
  CHECK(entries[0].parameters == core::Parameters{{"TILE_M", 128}});
  CHECK(entries[1].devices == core::DeviceMatch{});
  CHECK(entries[1].variant == "plain");
}

TEST_CASE("a tuning entry names a device in full, or by a part between stars") {
  const DeviceInfo info{.name = "NVIDIA H100 80GB HBM3"};
  for (const char* name : {"NVIDIA H100 80GB HBM3", "*H100*"}) CHECK(core::DeviceMatch{name}.fits(info));
  for (const char* name : {"H100", "*H200*", "*H100", "*", "**"})
    CHECK_FALSE(core::DeviceMatch{name}.fits(info));
}

TEST_CASE("a damaged or newer tuning file is reported, done without, and never overwritten") {
  const TemporaryFolder folder;
  const Environment home{{"XDG_CONFIG_HOME", folder.path()}};
  folder.write("x.txt", "1 2");
  for (const char* text :
       {R"({"schema": 1, "entries": [{"rout)", R"({"schema": 2, "entries": []})",
        R"({"schema": 1.5, "entries": []})", R"({"schema": 4294967297, "entries": []})",
        R"({"schema": 1, "entries": [{"routine": "vector", "for": {"card": "x"}, "variant": "plain"}]})"}) {
    const std::filesystem::path file = folder.write("polykern/tuning.json", text);
    check_fails(run_polykern({"tune", "add", "-d", "openmp"}, ".", home), 2,
                {"tuning.json", "left as it is"});
    check_fails(run_polykern({"reduce", "sum", "x.txt", "-d", "openmp"}, folder.path(), home), 0,
                {"tuning.json", "shipped tuning"});
    CHECK(contents_of(file) == text);
  }
}

TEST_CASE("tuning a user's kernel survives values that are wrong, do not build or hang") {
  const TemporaryFolder folder;
  folder.write("k.cl", R"(
    #if MODE == 3
    #error no
    #endif
    __kernel void k(__global volatile int* out) {
      out[get_global_id(0)] = MODE == 2 ? 0 : 1;
      while (MODE == 4 && out[0] == 1) {}
    })");
  const Outcome outcome =
      run_polykern({"tune", "k.cl", "-d", "cpu", "--global", "64", "--local", "8", "--arg",
                    "out:o.npy:i32:64", "--try", "MODE=1,2,3,4", "--seconds", "600", "--json"},
                   folder.path());
  const JsonValue result = outcome.json()["results"].list().at(0);
  std::vector<std::string> statuses;
  for (const JsonValue& attempt : result["attempts"].list()) statuses.push_back(attempt["status"].text());
  CHECK(statuses == std::vector<std::string>{"ok", "mismatch", "failed", "failed"});
  CHECK(result["winner"]["defines"].list().at(0).text() == "MODE=1");
}

TEST_CASE("what tune finds for a user's kernel is stored by source and device, and --tuned uses it") {
  const TemporaryFolder folder;
  const std::string released = contents_of(POLYKERN_SOURCE_DIR "/tests/release/frozen/every-key-tuning.json");
  const std::filesystem::path store = folder.write("polykern/tuning.json", released);
  const std::string source = R"(#include "scale.h"
    #ifndef V
    #define V 1
    #endif
    kernel void k(global int* y) { y[0] = SCALE * V + get_local_size(0); })";
  for (const std::string place : {"", "moved/"}) {
    folder.write(place + "k.cl", source);
    folder.write(place + "scale.h", "#define SCALE 100");
  }
  const auto polykern = [&](const std::string& line) {
    return run_polykern(core::words(line + " -d opencl:0 --global 8 --arg out:y.txt:i32:1"), folder.path(),
                        {{"XDG_CONFIG_HOME", folder.path()}});
  };
  const auto answer = [&](const std::string& line, std::string_view note) {
    check_fails(polykern("run " + line), 0, {note});
    return std::stoi(contents_of(folder / "y.txt"));
  };
  CHECK(answer("k.cl --tuned --local 8", "k.cl has not been tuned on opencl:0") == 108);

  folder.write("right.txt", "404");
  for (int round = 0; round < 2; ++round) {
    check_mentions(
        polykern("tune k.cl --try V=2,4 --local V --expect y=right.txt --seconds 900 --timeout 300").output,
        {"best: -D V=4", "stored in"});
  }
  CHECK(read_json(contents_of(store), "the store")["kernels"].list().size() == 1);
  CHECK(core::parse_tuning(contents_of(store), "the store").size() == 2);
  CHECK(answer("k.cl --tuned", "V=4, --local 4") == 404);
  CHECK(answer("moved/k.cl --tuned", "V=4") == 404);
  CHECK(answer("k.cl --local 8", "") == 108);
  CHECK(answer("k.cl --tuned -D V=2", "") == 202);
  CHECK(answer("k.cl --tuned --local 8", "") == 408);
  CHECK(answer("k.cl --tuned --cl-options=-DV=3 --local 8", "given explicitly") == 308);
  CHECK(polykern("compare k.cl --tuned --expect y=right.txt --seconds 0.001").status == 0);

  folder.write("scale.h", "#define SCALE 1000");
  CHECK(answer("k.cl --tuned --local 8", "has changed since it was tuned") == 1008);
  std::string elsewhere = contents_of(store);
  elsewhere.insert(elsewhere.rfind("\"device\": \"") + 11, "Another ");
  folder.write("polykern/tuning.json", elsewhere);
  CHECK(answer("moved/k.cl --tuned --local 8", "has not been tuned") == 108);

  const std::string damaged = R"({"schema": 1, "entries": [], "kernels": [{"kernel": "k"}]})";
  folder.write("polykern/tuning.json", damaged);
  CHECK(answer("k.cl --tuned --local 8", "tuning.json is damaged") == 1008);
  check_fails(polykern("tune k.cl --try V=2 --local 8"), 0, {"not stored", "left as it is"});
  CHECK(contents_of(store) == damaged);
}

// A kernel that gives its macros and its group's size as the digits of one number.
struct TunedKernel {
  TunedKernel() {
    folder.write("k.cl",
                 "kernel void k(global int* y) { if (get_global_id(0) == 0) y[0] = 1000 * A + 100 * B + "
                 "get_local_size(0); }");
  }
  Outcome operator()(const std::string& command, const std::string& flags) const {
    return run_polykern(core::words(command + " k.cl -d opencl:0 --global 16 --arg out:y.txt:i32:1 " + flags),
                        folder.path(), {{"XDG_CONFIG_HOME", folder.path()}});
  }
  int answer(const std::string& flags, std::string_view note = "") const {
    check_fails((*this)("run", "--tuned " + flags), 0, {note});
    return std::stoi(contents_of(folder / "y.txt"));
  }
  TemporaryFolder folder;
};

TEST_CASE("a tuned group needs none of the search's names, and gives way to a range that it does not suit") {
  const TunedKernel kernel;
  check_fails(kernel("tune", "--try A=2 -D B=1 --let L=M*B --let M=2 --local A*L"), 0, {});
  CHECK(kernel.answer("", "A=2, B=1, --local 4") == 2104);
  CHECK(kernel.answer("-D B=2") == 2208);
  CHECK(kernel.answer("--cl-options=-DA=4") == 4108);
  CHECK(kernel.answer("--let A=12 --let L=3 --global A") == 2104);
  CHECK(kernel.answer("--global 1", "not used: 4 does not divide the global size 1") == 2101);
  CHECK(kernel.answer("--global 1,1", "another number of axes") == 2101);
  check_fails(kernel("run", "--tuned -D A=1 --let A=1"), 2, {"one already"});
  if (!os::find_program("oclgrind").empty())
    CHECK(kernel.answer("--oclgrind", "A=2, B=1, --local 4") == 2104);

  for (const JsonValue& result :
       {kernel("run", "--tuned -D A=4 --json").json(),
        kernel("compare", "--tuned -D A=4 --seconds 0.001 --json").json()["results"].list().at(0)}) {
    CHECK(result["variant_parameters"]["A"].number() == 4);
    CHECK(result["variant_parameters"]["B"].number() == 1);
    CHECK(result["variant_parameters"]["local_x"].number() == 8);
    CHECK(result["details"]["tuned"].list().at(0).text() == "A=4");
  }
}

TEST_CASE("a second search keeps the macros that it does not try, until the source changes") {
  const TunedKernel kernel;
  check_fails(kernel("tune", "--try A=2 -D B=1 --local A"), 0, {});
  check_fails(kernel("tune", "--try B=3 -D A=1"), 0, {"kept from an earlier search: A=2, --local A"});
  CHECK(kernel.answer("") == 2302);
  check_fails(kernel("tune", "--try A=4 -D B=1 --local 2*A"), 0, {"B=3"});
  CHECK(kernel.answer("") == 4308);

  kernel.folder.write("k.cl", "#ifndef B\n#define B 9\n#endif\n" + contents_of(kernel.folder / "k.cl"));
  check_fails(kernel("tune", "--try A=1 --local 1"), 0, {});
  CHECK(kernel.answer("") == 1901);
}

TEST_CASE("tune gives the whole reason why a value was no use") {
  const TemporaryFolder folder;
  const std::string reason = std::string(150, 'x') + " to the end";
  folder.write(
      "k.cl", "#if MODE == 2\n#error " + reason + "\n#endif\nkernel void k(global int* out) { out[0] = 1; }");
  check_mentions(
      run(folder,
          "tune k.cl -d opencl --global 1 --arg out:o.npy:i32:1 --try MODE=1,2 --seconds 600 --timeout 300")
          .output,
      {"MODE=2: ", reason});
}

TEST_CASE("tune tells a variant that a device lacks from one that does not exist") {
  const TemporaryFolder folder;
  const auto tune = [&](const char* variant) {
    return run_polykern({"tune", "add", "-d", "openmp", "--size", "1000", "--variant", variant}, ".",
                        {{"XDG_CONFIG_HOME", folder.path()}});
  };
  check_fails(tune("gpu"), 3, {"nothing could be tuned", "no variant"});
  check_fails(tune("nonesuch"), 2, {"no variant"});
}

TEST_CASE("tune fails, with the reason, if nothing can be timed") {
  const TemporaryFolder folder;
  check_fails(run_polykern({"tune", "sort", "-d", "opencl", "--size", "100000", "--memory-limit", "16K",
                            "--seconds", "1"},
                           ".", {{"XDG_CONFIG_HOME", folder.path()}}),
              3, {"nothing could be tuned", "memory limit"});
}

}  // namespace polykern::test
