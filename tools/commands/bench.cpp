#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/bench/measure.hpp"
#include "host/bench/peak.hpp"
#include "host/bench/table.hpp"
#include "host/io/formats.hpp"
#include "host/workloads/workloads.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "tools/invocation.hpp"
#include "tools/peers/load.hpp"

namespace polykern::cli {
namespace {

constexpr double kRowSeconds = 0.4;
// `serial` is the baseline only where one run is expected to take less than this many times a row's seconds.
constexpr double kSerialAllowance = 10;

struct Case {
  const bench::Workload* workload;
  io::Settings settings;
};

// One case for each combination of the comma-separated values of the workload's flags.
void add_cases(const bench::Workload& workload, const Invocation& invocation, bool has_gpu,
               std::vector<Case>& cases) {
  std::vector<io::Settings> sweep{{{"--size", has_gpu ? workload.gpu_size : workload.cpu_size}}};
  std::vector<std::string> flags{"--precision"};
  for (const bench::Flag& flag : workload.flags) flags.push_back(flag.name);
  flags.emplace_back("--size");
  for (const std::string& flag : flags) {
    if (!invocation.has(flag)) continue;
    std::vector<io::Settings> wider;
    for (const io::Settings& settings : sweep) {
      for (const std::string& value : core::split(invocation.text(flag), ','))
        wider.emplace_back(settings).set(flag, {value});
    }
    sweep = std::move(wider);
  }
  for (const io::Settings& settings : sweep) cases.push_back({&workload, settings});
}

std::vector<Case> cases_for(const Invocation& invocation, const std::vector<Team>& teams) {
  const bool has_gpu = std::ranges::any_of(
      teams, [](const Team& team) { return team.members().front().info().type == DeviceType::gpu; });
  std::vector<Case> cases;
  for (const std::string& name : invocation.texts("workloads"))
    add_cases(bench::workload_named(name), invocation, has_gpu, cases);
  if (!cases.empty()) return cases;
  for (const bench::Workload& workload : bench::workloads()) add_cases(workload, invocation, has_gpu, cases);
  return cases;
}

std::vector<bench::Result> run_case(Invocation& invocation, const Case& one, const std::vector<Team>& teams,
                                    const std::vector<bench::Peer>& peers) {
  const std::unique_ptr<bench::Problem> problem = one.workload->make(one.settings);
  CallOptions options = invocation.call_options(nullptr);
  options.progress = nullptr;
  const CallOptions unforced{.stop = invocation.stop};
  const bool serial_fits =
      problem->work.serial_seconds <= kSerialAllowance * invocation.real("--seconds", kRowSeconds);
  const bool serial_named = core::contains(core::lower_case(invocation.selector("all")), "serial");

  std::vector<bench::Entrant> entrants;
  for (const Team& team : teams) {
    if (team.id() == "serial") continue;
    entrants.push_back({team, options});
    for (const bench::Peer& peer : peers) {
      const bool runs_here =
          team.members().size() == 1 && team.members().front().info().backend == peer.backend;
      if (runs_here && problem->peer_task && peer.supports(*problem->peer_task))
        entrants.push_back({team, unforced, &peer});
    }
  }
  const bool has_serial = serial_fits || serial_named;
  if (has_serial) entrants.push_back({invocation.runtime().device("serial"), unforced});
  std::vector<bench::Result> results = bench::measure(
      *one.workload, *problem, entrants, {.budget_seconds = invocation.real("--seconds", kRowSeconds)});
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!bench::compare_with_limit(results[index], entrants[index].team))
      invocation.console.note(
          "run `polykern peak` once, to see each result as a share of its device's limit");
  }
  if (has_serial && std::ranges::count(teams, "serial", &Team::id) == 0)
    results.pop_back();  // it was only the baseline
  return results;
}

ExitStatus run(Invocation& invocation) {
  if (invocation.has("--output")) io::check_output_path(invocation.text("--output"), {".json"});
  const std::vector<Team> teams = invocation.teams();
  const std::vector<Case> cases = cases_for(invocation, teams);
  const std::vector<bench::Peer> peers =
      invocation.has("--peers") ? load_peers(teams, invocation.console) : std::vector<bench::Peer>();

  io::List records;
  ExitStatus status = kDeviceFailed;  // until something has run
  bool any_wrong = false;
  bool any_failed = false;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    invocation.console.progress(cases[index].workload->name,
                                static_cast<double>(index) / static_cast<double>(cases.size()));
    const std::vector<bench::Result> results = run_case(invocation, cases[index], teams, peers);
    invocation.console.print((index == 0 ? "" : "\n") + bench::describe_results(results));
    for (const bench::Result& result : results) {
      records.emplace_back(bench::to_record(result));
      if (result.status == bench::Status::ok) status = kDone;
      any_wrong = any_wrong || result.status == bench::Status::mismatch;
      any_failed = any_failed || result.status == bench::Status::failed;
    }
  }

  std::vector<Device> devices;
  for (const Team& team : teams) {
    std::ranges::copy_if(team.members(), std::back_inserter(devices),
                         [&](const Device& device) { return std::ranges::count(devices, device) == 0; });
  }
  const io::Record document{{"schema", 1},
                            {"version", version()},
                            {"machine", bench::describe_machine(devices)},
                            {"results", records}};
  invocation.console.add(document);
  if (invocation.has("--output")) os::write_file(invocation.text("--output"), io::to_json(document));
  return any_wrong ? kCheckFailed : any_failed ? kDeviceFailed : status;
}

}  // namespace

Command bench_command() {
  std::vector<Option> options{
      {"workloads", "NAME", "Which to run (default: all)", Option::Kind::repeated},
      {"--size", "N[,N...]", "The side of an image, matrix or board; a truncation; or a count"},
      {"--peers", "", "Measure vendors' libraries beside polykern, where installed", Option::Kind::toggle},
      {"--seconds", "X", "The most to spend sampling each row (default 0.4)"},
      output_option("Save the results", Option::Kind::value)};
  for (const bench::Workload& workload : bench::workloads()) {
    for (const bench::Flag& flag : workload.flags) {
      if (std::ranges::count(options, flag.name, &Option::name) == 0)
        options.push_back({flag.name, "X[,X...]", workload.name + ": " + flag.help});
    }
  }
  return {"bench", "Verify and time workloads on every device, side by side",
          "polykern bench matmul --size 1024,2048 --peers", workload_options(options), run};
}

}  // namespace polykern::cli
