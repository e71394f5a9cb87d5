// The trial of a variant before its first use on an unknown GPU, and the report that a volunteer sends.
#include <polykern/workload.hpp>

#include "host/services/doctor/anonymizer.hpp"
#include "host/services/trial/trial.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

// Its faults are only in the variant `gpu`.
struct UnknownGpu : FakeMachine {
  explicit UnknownGpu(const std::string& fault) : FakeMachine(fault) {
    variables["POLYKERN_FAKE_GPU"] = "Newcomer 9000";
    variables["POLYKERN_FAULT_TEXT"] = "#define GROUP ";
    folder.write("x.txt", "1\n2\n3\n");
  }

  Outcome attempt_sum(const std::string& flags = "") const {
    return run(core::words("reduce sum x.txt -v --json " + (flags.empty() ? "-d opencl:0" : flags)));
  }

  // Checks the answer, the variant that gave it, and how many trials came first. Returns all that was said.
  std::string check_sum(const std::string& variant, std::size_t trials, const std::string& flags = "") const {
    const Outcome outcome = attempt_sum(flags);
    INFO(outcome.errors, outcome.output);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.json()["value"].number() == 6);
    CHECK(outcome.json()["variant"].text() == variant);
    CHECK(trials_in(outcome) == trials);
    return outcome.output + outcome.errors;
  }

  static std::size_t trials_in(const Outcome& outcome) {
    return static_cast<std::size_t>(
        std::ranges::count_if(core::split(outcome.errors, '\n'),
                              [](const auto& line) { return core::contains(line, "before its first use"); }));
  }
};

TEST_CASE("a right variant is tried once for each driver, type and set of parameters") {
  UnknownGpu machine("version=1");
  machine.check_sum("gpu", 1);
  machine.check_sum("gpu", 0);
  machine.check_sum("gpu", 1, "-d opencl:0 --precision f32");
  machine.check_sum("gpu", 1, "-d opencl:0 --set GROUP=64");
  machine.variables["POLYKERN_FAULT"] = "version=2";
  machine.check_sum("gpu", 1);
  for (const auto& file : os::entries_of(machine.folder / "cache/variants")) os::write_file(file, "damaged");
  machine.check_sum("gpu", 1);
}

TEST_CASE("a variant that is wrong, fails, crashes or hangs gives way to plain, and is not tried again") {
  for (const auto& [fault, symptom] : {std::pair{"skip-on-source", "wrong answer"},
                                       {"fail-on-source", "CL_OUT_OF_RESOURCES"},
                                       {"crash-on-source", "it crashed"},
                                       {"hang-on-source", "it hung"}}) {
    INFO(std::string(fault));
    UnknownGpu machine(fault);
    if (std::string_view(fault) == "hang-on-source") machine.variables["POLYKERN_TRIAL_SECONDS"] = "0.3";
    for (const std::size_t trials : {1, 0})
      check_mentions(machine.check_sum("plain", trials),
                     {"fell back from the variant gpu to plain", symptom});
  }
}

TEST_CASE("a trial that ran out of time is repeated when there is more") {
  UnknownGpu machine("hang-on-source");
  machine.variables["POLYKERN_TRIAL_SECONDS"] = "0.1";
  machine.check_sum("plain", 1);
  machine.variables["POLYKERN_FAULT_TEXT"] = "no kernel has this";
  machine.check_sum("plain", 0);
  machine.variables["POLYKERN_TRIAL_SECONDS"] = "600";
  machine.check_sum("gpu", 1);
}

TEST_CASE("a worker that is stopped from outside leaves no verdict") {
  UnknownGpu machine("hang-on-source");
  // The shell becomes the command, and ends its worker once that has the trial.
  constexpr const char* kScript = R"sh(
      (until grep -qs trial "$TMPDIR"/*/request && pkill -KILL -f "worker $TMPDIR/"; do sleep 0.02; done) &
      exec "$0" reduce sum x.txt --json -d opencl:0)sh";
  const TemporaryFolder scratch;
  Environment variables = machine.variables;
  variables["TMPDIR"] = scratch.path();
  const Outcome outcome = run_program({"sh", "-c", kScript, kPolykern}, machine.folder.path(), variables);
  check_mentions(outcome.output, {"the trial of the variant gpu was interrupted"});
  machine.variables["POLYKERN_FAULT_TEXT"] = "no kernel has this";
  machine.check_sum("gpu", 1);
}

TEST_CASE("a parameter that the device cannot take is no failure of a trial") {
  const Outcome outcome = UnknownGpu("").attempt_sum("-d opencl:0 --set GROUP=65536");
  check_mentions(outcome.output + outcome.errors, {"65536"});
  CHECK(!core::contains(outcome.output + outcome.errors, "failed its trial"));
}

TEST_CASE("a CPU, an H100, a forced variant and a limit of 0 have no trial") {
  UnknownGpu machine("");
  machine.check_sum("gpu", 0, "-d opencl:0 --variant gpu");
  machine.variables["POLYKERN_TRIAL_SECONDS"] = "soon";
  check_fails(machine.attempt_sum(), 2, {"POLYKERN_TRIAL_SECONDS", "soon"});
  machine.variables["POLYKERN_TRIAL_SECONDS"] = "0";
  machine.check_sum("gpu", 0);
  machine.variables.erase("POLYKERN_TRIAL_SECONDS");
  machine.variables["POLYKERN_FAKE_GPU"] = "NVIDIA H100 PCIe";
  machine.check_sum("gpu", 0);
  machine.variables.erase("POLYKERN_FAKE_GPU");
  machine.check_sum("cpu", 0);
}

TEST_CASE("a variant that is wrong exactly as plain is runs, with a note") {
  const Outcome outcome =
      UnknownGpu("skip-kernels").run(core::words("add x.txt x.txt -o y.npy -d opencl:0 --json"));
  CHECK(outcome.json()["variant"].text() == "gpu");
  check_mentions(outcome.output, {"failed its trial on opencl:0, exactly as plain does"});
}

TEST_CASE(
    "with no cache, and a card that refuses workers, a job's threads share one trial in their process") {
  UnknownGpu machine("skip-on-source");
  machine.variables["POLYKERN_FAKE_EXCLUSIVE"] = "1";
  machine.variables["POLYKERN_CACHE_DIR"] = (machine.folder / "x.txt/cache").string();
  check_mentions(machine.check_sum("plain", 1), {"the trial is in this process", "wrong answer"});

  machine.variables["POLYKERN_FAULT"] =
      "scarce-memory=1000000000";  // and apart from the host's, so it streams
  std::string zeros;
  for (int line = 0; line < 300'000; ++line) zeros += "0\n";
  machine.folder.write("x.txt", zeros + "6\n");
  machine.check_sum("gpu", 1, "-d opencl:0 --memory-limit 1M");
}

TEST_CASE("each member of a team falls back for itself") {
  UnknownGpu machine("crash-on-source");
  machine.variables["POCL_DEVICES"] = "pthread pthread";
  std::string ones;
  for (int line = 0; line < 300'000; ++line) ones += "1\n";
  machine.folder.write("x.txt", ones);
  const JsonValue json = machine.json({"reduce", "sum", "x.txt", "-d", "opencl:0+opencl:1"});
  CHECK(json["value"].number() == 300'000);
  CHECK(json["variant"].text() == "plain");
  for (const JsonValue& note : json["notes"].list()) check_mentions(note.text(), {"to plain", "it crashed"});
  CHECK(!json["notes"].list().empty());
}

TEST_CASE("every built-in routine has trials that suit the variants of each job") {
  const DeviceInfo gpu{
      .backend = Backend::opencl, .type = DeviceType::gpu, .vendor = "NVIDIA", .architecture = "sm_90"};
  for (const Workload& workload : builtin_workloads()) {
    const Routine& routine = workload.routine;
    for (const std::vector<std::string>& traits : services::reported_jobs(routine.name())) {
      for (services::TrialCase named : services::trial_cases(routine.name(), traits)) {
        if (named.extract("workload").mapped() != workload.name) continue;
        INFO(workload.name, " for ", core::joined(traits));
        Settings settings;
        for (const auto& [name, value] : named) {
          CHECK((name == "size" || std::ranges::count(workload.settings, name, &Setting::name) == 1));
          settings.set(name, {value});
        }
        const std::vector<Variant> offered = routine.variants(gpu, workload.make(settings).traits);
        for (const Variant& variant : routine.variants(gpu, traits))
          CHECK(std::ranges::count(offered, variant.name, &Variant::name) == 1);
      }
    }
  }
}

TEST_CASE("the doctor's report has each variant's verdict, and names nobody") {
  UnknownGpu machine("uuids=1");
  const std::string host = os::host_name();
  const std::filesystem::path home = machine.folder / "Residence";
  machine.variables["HOME"] = home.string();
  machine.variables["USER"] = "wilhelmina";
  machine.variables["LOGNAME"] = "newcomer";  // as the GPU is called
  machine.variables["POLYKERN_CACHE_DIR"] = (home / "WILHELMINA" / host).string();
  machine.variables["CUDA_VISIBLE_DEVICES"] = "GPU-8932f937";
  machine.variables["POLYKERN_FAKE_CHATTER"] = "by wilhelmina@" + host + " in " + home.string() + "/src\n";
  const std::vector<std::string> words =
      core::words("doctor --report report.json --routines solid -d opencl:0");
  const Outcome outcome = machine.run(words);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors, outcome.output);
  check_mentions(outcome.output, {"Residence/WILHELMINA/" + host, "never run on a GPU like opencl:0"});

  const std::string text = contents_of(machine.folder / "report.json");
  const std::string uuid = machine.json({"devices", "--full"})["devices"].list().at(0)["uuid"].text();
  for (const std::string& secret :
       std::vector<std::string>{"wilhelmina", "residence", "8932f937", uuid, '/' + host, '@' + host})
    CHECK_MESSAGE(!core::contains(core::lower_case(text), core::lower_case(secret)), secret);
  check_mentions(text, {"cache: ~/<user>/<host>", "by <user>@<host> in ~/src"});
  const JsonValue report = read_json(text, "the report");
  CHECK(report["devices"].list().at(0)["name"].text() == "Newcomer 9000");
  CHECK(report["devices"].list().at(0)["local_memory_bytes"].number() > 0);
  const JsonValue row = report["variants"].list().at(0);
  CHECK(row["verdict"].text() == "right");
  CHECK(row["build_seconds"].number() > 0);
  CHECK(row["kernel_seconds"].number() > 0);
  check_mentions(row["log"].text(), {"compiling", "solid"});

  machine.variables["POLYKERN_FAULT"] = "crash-on-source";
  machine.variables["POLYKERN_FAULT_TEXT"] = "#define T ";
  CHECK(machine.run(words).status == 1);
  const JsonValue failed = read_json(contents_of(machine.folder / "report.json"), "the report");
  CHECK(failed["variants"].list().at(0)["verdict"].text() == "crashed");
  check_problem(failed, {"the variant plain of solid", "crashed"});

  check_fails(machine.run({"doctor", "--report", "r.json", "--routines", "sorting"}), 2,
              {"sorting", "matmul"});
  check_fails(machine.run({"doctor", "--report", "no/r.json"}), 2, {"no/r.json"});
  check_fails(machine.run({"doctor", "--routines", "sort"}), 2, {"--routines needs --report"});
}

TEST_CASE("names are hidden in any form, and other words are left") {
  const os::ScopedVariables person({{"USER", "al"},
                                    {"HOME", "/srv/al"},
                                    {"USERPROFILE", "D:\\Profiles\\Al Khwarizmi"},
                                    {"HOSTNAME", "abacus.example.org"}});
  const services::Anonymizer anonymous;
  CHECK(anonymous("/srv/al/x /srv/algebra /tmp/al-1 local") == "~/x /srv/algebra /tmp/<user>-1 local");
  CHECK(anonymous("d:/profiles/al khwarizmi/x") == "~/x");
  CHECK(anonymous("C:\\Users\\Jo Doe\\x, /home/someone is") == "C:\\Users\\<user>\\x, /home/<user> is");
  CHECK(anonymous("ABACUS.example.org abacus2") == "<host> <host>2");
  CHECK(anonymous("MIG-12345678-9abc-def0-1234-56789abcdef0, 12345678-9abc-def0-1234-56789abcdef0") ==
        "<id>, <id>");
  CHECK(anonymous("gfx1100 580.65 0000:03:00.0") == "gfx1100 580.65 0000:03:00.0");
}

}  // namespace
}  // namespace polykern::test
