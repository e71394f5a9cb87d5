#include <fmt/core.h>

#include <algorithm>

#include "host/bench/measure.hpp"
#include "host/bench/peak.hpp"
#include "host/bench/table.hpp"
#include "host/workloads/workloads.hpp"
#include "runtime/core/text.hpp"
#include "tools/cases.hpp"
#include "tools/peers/load.hpp"
#include "tools/results.hpp"

namespace polykern::cli {
namespace {

constexpr double kRowSeconds = 0.4;
// `serial` is the baseline only where one run is expected to take less than this many times a row's seconds.
constexpr double kSerialAllowance = 10;

std::vector<bench::Result> run_case(Invocation& invocation, const Case& one, const std::vector<Team>& teams,
                                    const std::vector<bench::Peer>& peers, double seconds) {
  const std::unique_ptr<bench::Problem> problem = one.workload->make(one.settings);
  CallOptions options = invocation.call_options(nullptr);
  options.progress = nullptr;
  const CallOptions unforced{.stop = invocation.stop};
  const bool serial_fits = problem->work.serial_seconds <= kSerialAllowance * seconds;
  const bool serial_named =
      std::ranges::count(core::split(core::lower_case(invocation.selector("all")), ','), "serial") != 0;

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
  std::vector<bench::Result> results =
      bench::measure(*one.workload, *problem, entrants, {.budget_seconds = seconds});
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!bench::compare_with_limit(results[index], entrants[index].team))
      invocation.console.note(
          "run `polykern peak` once, to see each result as a share of its device's limit");
  }
  if (has_serial && std::ranges::count(teams, "serial", &Team::id) == 0)
    results.pop_back();  // it was only the baseline
  return results;
}

ExitStatus run_bench(Invocation& invocation) {
  check_results_output(invocation);
  const double seconds = seconds_from(invocation, kRowSeconds);
  const std::vector<Team> teams = invocation.teams();
  const std::vector<Case> cases = cases_for(invocation, invocation.texts("workloads"), has_gpu(teams));
  std::set<std::string_view> workloads;
  for (const Case& one : cases) workloads.insert(one.workload->name);
  const std::vector<bench::Peer> peers = invocation.has("--peers")
                                             ? load_peers(teams, workloads, invocation.console)
                                             : std::vector<bench::Peer>();

  report::Document document{describe_machine(teams)};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    invocation.console.progress(cases[index].workload->name,
                                static_cast<double>(index) / static_cast<double>(cases.size()));
    const std::vector<bench::Result> results = run_case(invocation, cases[index], teams, peers, seconds);
    invocation.console.print((index == 0 ? "" : "\n") + bench::describe_results(results));
    document.results.insert(document.results.end(), results.begin(), results.end());
  }
  return conclude(invocation, document);
}

}  // namespace

Command bench_command() {
  return {"bench", "Verify and time workloads on every device, side by side",
          "polykern bench matmul --size 1024,2048 --peers",
          case_options({{"workloads", "NAME", "Any of " + bench::workload_names() + " (default: all)",
                         Option::Kind::repeated},
                        {"--peers", "", "Measure vendors' libraries beside polykern, where installed",
                         Option::Kind::toggle},
                        {"--seconds", "X", "The most to spend sampling each row (default 0.4)"},
                        output_option("Save the results: .json, .csv, .md or .html", Option::Kind::value)}),
          run_bench};
}

}  // namespace polykern::cli
