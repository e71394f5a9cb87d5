// The services as a program uses them, through the public headers.
#include <doctest/doctest.h>

#include <polykern/polykern.hpp>
#include <polykern/process.hpp>

#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

// Doubles an array on the host, and reports a time that depends on its configuration, not on the machine.
// STEP is the number of seconds, except that 2 gives a wrong answer and 3 calls `at_three`.
Workload doubling(
    const std::function<void()>& at_three = [] {},
    const Variant& stepped = {"stepped", {{"STEP", 5, {2, 3, 4, 5}}}, {"serial", "openmp"}}) {
  const Routine routine({.name = "doubling", .variants = {{"plain", {}, {"serial", "openmp"}}, stepped}});
  const auto make = [=](const Settings& settings) {
    const Array<int> x = Array<int>::copy_of(std::vector<int>(settings.count("size"), 21));
    const Array<int> y(x.shape());
    const auto run = [=](const Team& team, const CallOptions& options) {
      std::size_t step = 9;
      routine.run(team, {.operands = {out(y), in(x)}}, options, [&](Call& call, const Piece&) {
        if (call.variant() != "plain") step = call.parameter("STEP");
        if (step == 3) at_three();
        std::ranges::transform(x.read(), y.write().begin(),
                               [&](int value) { return step == 2 ? 0 : 2 * value; });
      });
      if (options.report != nullptr) options.report->kernel_seconds = static_cast<double>(step);
    };
    return Case{.parameters = {{"size", x.size()}}, .inputs = {x}, .outputs = {y}, .run = run, .verify = [=] {
                  return verdict_on(y, Array<int>::copy_of(std::vector<int>(x.size(), 42)));
                }};
  };
  return {.name = "doubling", .routine = routine, .cpu_size = "8", .make = make};
}

Workload altered(const std::function<void(Case&)>& change) {
  Workload workload = doubling();
  workload.make = [=, make = workload.make](const Settings& settings) {
    Case one = make(settings);
    change(one);
    return one;
  };
  return workload;
}

struct Home {
  Device device(const char* selector = "serial") const {
    return Runtime({.cache_folder = folder / "cache", .tuning_file = folder / "tuning.json"})
        .device(selector);
  }
  TemporaryFolder folder;
};

Configuration in_effect(const Workload& workload, const Device& device) {
  Report report;
  workload.make({{"size", "8"}}).run(device, {.report = &report});
  return {report.variant, report.parameters};
}

Status status_at(const Tuning& tuning, std::int64_t step) {
  const auto found =
      std::ranges::find(tuning.attempts, Configuration{"stepped", {{"STEP", step}}}, &Attempt::configuration);
  REQUIRE(found != tuning.attempts.end());
  return found->result.status;
}

}  // namespace

TEST_CASE("a routine's quickest right configuration is stored, and used by this runtime and the next") {
  const Home home;
  const Device device = home.device();
  const Workload workload = doubling([] { throw std::logic_error("no threes"); });
  CHECK(in_effect(workload, device).variant == "plain");
  const Tuning tuning = tune({device}, {workload}, {.seconds = 900}).at(0);
  CHECK(status_at(tuning, 2) == Status::mismatch);
  CHECK(status_at(tuning, 3) == Status::failed);
  check_mentions(to_json(tuning), {"doubling (stepped) gives a wrong answer on serial", "no threes"});
  const Configuration best{"stepped", {{"STEP", 4}}};
  CHECK(tuning.winner.value().configuration == best);
  CHECK(tuning.tuning_file == home.folder / "tuning.json");
  CHECK(in_effect(workload, device) == best);
  CHECK(in_effect(workload, home.device()) == best);
}

TEST_CASE("a candidate that ends the process is skipped by every later search") {
  const Home home;
  const Workload workload = doubling([] { _exit(33); });
  if (const char* folder = std::getenv("POLYKERN_TEST_CRASH_IN")) {
    const std::filesystem::path path = folder;
    tune({Runtime({.cache_folder = path / "cache", .tuning_file = ""}).device("serial")}, {workload},
         {.seconds = 900});
  }
  const Outcome crashed = run_program({executable_path().string(), "-tc=a candidate that ends the process*"},
                                      ".", {{"POLYKERN_TEST_CRASH_IN", home.folder.path()}});
  REQUIRE(crashed.status == 33);
  for (int search = 0; search < 2; ++search) {
    const Tuning tuning = tune({home.device()}, {workload}, {.seconds = 900}).at(0);
    CHECK(status_at(tuning, 3) == Status::failed);
    check_mentions(to_json(tuning), {"crashed an earlier search", "delete"});
    // The second search starts from the stored winner, so it has nothing to beat.
    if (search == 0) CHECK(tuning.winner.value().configuration.parameters.at("STEP") == 4);
    CHECK(in_effect(workload, home.device()).parameters.at("STEP") == 4);
  }
}

TEST_CASE("every variant of a routine is tuned, whatever its name, and even if its defaults fail") {
  const Home home;
  const Workload workload = doubling([] {}, {"gpu", {{"STEP", 2, {2, 4}}}, {"serial"}});
  CHECK(tune({home.device()}, {workload}, {.seconds = 900}).at(0).winner.value().configuration ==
        Configuration{"gpu", {{"STEP", 4}}});
  const Tuning again = tune({home.device()}, {workload}, {.seconds = 900}).at(0);
  CHECK(std::ranges::count(again.attempts, Configuration{"plain"}, &Attempt::configuration) == 1);
}

TEST_CASE("a case that drops its options is refused, not passed") {
  const Home home;
  for (const bool keeps_report : {false, true}) {
    const Workload workload = altered([=](Case& one) {
      one.run = [=, run = one.run](const Team& team, const CallOptions& options) {
        run(team, {.report = keeps_report ? options.report : nullptr});
      };
    });
    const auto refuses = [](const auto& call) { check_refuses<InputError>(call, {"doubling: ", "options"}); };
    refuses([&] { verify(home.device(), workload); });
    refuses([&] { bench({home.device("openmp")}, {workload}, {.forced = {"stepped"}, .seconds = 0.001}); });
    refuses([&] { tune({home.device()}, {workload}); });
  }
}

TEST_CASE("what a workload's callbacks throw names the routine, and costs bench only that result") {
  const Home home;
  const auto fail = [](const auto&...) { throw std::logic_error("oops"); };
  check_refuses<Error>([&] { verify(home.device(), altered(fail)); }, {"doubling: oops"});
  for (const Workload& workload : {altered([=](Case& one) { one.run = fail; }), altered([](Case& one) {
                                     one.verify = []() -> Verdict { throw std::logic_error("oops"); };
                                   })}) {
    check_refuses<Error>([&] { verify(home.device(), workload); }, {"doubling: oops"});
    CHECK(bench({home.device()}, {workload}, {.seconds = 0.001}).results.at(0).message == "doubling: oops");
  }
}

TEST_CASE("verify finds a wrong member that the team would give no work") {
  const Home home;
  const Workload workload = altered([](Case& one) {
    one.run = [run = one.run, y = one.outputs[0]](const Team& team, const CallOptions& options) {
      run(team, options);
      if (options.report->shares.at(0).device == "serial") y.as<int>().write()[0] = 0;
    };
  });
  check_refuses<CheckError>([&] { verify(Team({home.device("openmp"), home.device()}), workload); },
                            {"doubling (plain) gives a wrong answer on serial"});
}

TEST_CASE("verify and bench name the routine and the variant that gives a wrong answer") {
  const Home home;
  const Workload workload = doubling();
  CHECK(verify(home.device(), workload) == std::vector<std::string>{"plain", "stepped"});
  home.folder.write("tuning.json", R"({"schema": 1, "entries": [
      {"routine": "doubling", "variant": "stepped", "parameters": {"STEP": 2}}]})");
  check_refuses<CheckError>([&] { verify(home.device(), workload); },
                            {"doubling (stepped)", "index 0: 0 against 42"});
  const Results results =
      bench({home.device()}, {workload}, {.settings = {{"size", "3,4"}}, .seconds = 0.001});
  CHECK(results.count(Status::mismatch) == 2);
  check_mentions(to_text(results.results), {"doubling size=3", "doubling size=4", "wrong answer"});
  check_refuses<UnsupportedError>([&] { verify(home.device("opencl"), workload); },
                                  {"doubling", "no variant"});
}

TEST_CASE("the library's messages name settings, not flags") {
  const Team serial = Home().device();
  const auto bench_add = [&](const Settings& settings) {
    bench({serial}, {builtin_workload("add")}, {settings});
  };
  check_refuses<InputError>([&] { bench_add({{"size", "many"}}); }, {"`size` must be"});
  check_refuses<InputError>([&] { bench_add({{"szie", "8"}}); }, {"no workload takes `szie`"});
  check_refuses<InputError>([&] { bench({serial}, {{"empty", doubling().routine}}); }, {"empty", "`make`"});
}

TEST_CASE("results go from bench through a file to report and diff") {
  const Home home;
  Results before = bench({home.device("openmp")}, {doubling()}, {.forced = {"stepped"}, .seconds = 0.001});
  const Results after = bench({home.device("openmp")}, {doubling()}, {.seconds = 0.001});
  // A busier machine would excuse the change.
  before.results.at(0).pace_seconds = after.results.at(0).pace_seconds;
  report(home.folder / "before.json", {before});
  const std::vector<Change> changes = diff(load_results(home.folder / "before.json"), after);
  REQUIRE(changes.size() == 1);
  CHECK(changes[0].verdict == Change::Verdict::slower);
  CHECK(changes[0].old_seconds == 5);
  check_mentions(report({before, after}), {"doubling size=8", "5.00 s", "9.00 s"});
  check_refuses<InputError>([&] { report(home.folder / "two.json", {before, after}); }, {"one run"});
}

TEST_CASE("a kernel file runs, is compared and is tuned in the library's own worker") {
  const Home home;
  const Device device = home.device("opencl");
  // Not UTF-8, as a file's name need not be on Linux.
  const auto file = home.folder.write(kOnWindows ? "café.cl" : "caf\xe9.cl",
                                      "kernel void k(global int* y) { y[get_global_id(0)] = V; }");
  KernelJob job{.file = file, .global = "4", .build = {.defines = {{"V", "7"}}}};
  check_refuses<MissingArguments>([&] { polykern::run(device, job); }, {"k(", "`arguments`"});
  job.arguments = {"out:" + (home.folder / "y.npy").string() + ":i32:4"};
  CHECK(polykern::run(device, job).outputs.at("y").as<int>().read()[3] == 7);

  job.expect = {{"y", home.folder / "y.npy"}};
  job.build.defines = {{"V", "8"}};
  const Result wrong = compare({device}, job, 0.001).results.at(0);
  CHECK(wrong.status == Status::mismatch);
  CHECK(wrong.differences.at(0).count == 4);

  job.build.defines = {};
  const Tuning tuning = tune({device}, job, {.seconds = 900, .defines_to_try = {{"V", {"8", "7"}}}}).at(0);
  CHECK(tuning.winner.value().defines == std::vector<std::string>{"V=7"});
}

TEST_CASE("a program that is no worker is named, and not taken for a crashing driver") {
  const Home home;
  const std::string stranger = os::find_program("hostname").string();
  const Runtime runtime({.cache_folder = "", .probe_drivers = true, .worker = stranger});
  const KernelJob job{.file = home.folder.write("k.cl", "kernel void k() {}"), .global = "1"};
  check_refuses<UnsupportedError>([&] { polykern::run(runtime.device("opencl"), job); },
                                  {stranger, "worker"});
}

}  // namespace polykern::test
