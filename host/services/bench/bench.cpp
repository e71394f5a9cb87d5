#include <fmt/core.h>

#include <polykern/bench.hpp>

#include "host/services/bench/cases.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/bench/peak.hpp"
#include "host/services/bench/peers.hpp"

namespace polykern {
namespace services {
namespace {

// `serial` is the baseline only where one run is expected to take less than this many times `seconds`.
constexpr double kSerialAllowance = 10;

std::vector<Result> bench_case(const CasePlan& plan, const std::vector<Team>& teams,
                               const std::vector<Peer>& peers, const BenchOptions& options) {
  const Case one = make_case(plan);
  const CallOptions unforced{.stop = options.monitor.stop};
  std::vector<Entrant> entrants;
  for (const Team& team : teams) {
    if (team.id() == "serial") continue;
    entrants.push_back({team, {options.forced.variant, options.forced.parameters, options.monitor.stop}});
    for (const Peer& peer : peers) {
      const bool runs_here =
          team.members().size() == 1 && name_of(team.members()[0].info().backend) == peer.backend;
      if (runs_here && one.peer_task && peer.supports(*one.peer_task))
        entrants.push_back({team, unforced, &peer});
    }
  }
  const auto listed = std::ranges::find(teams, "serial", &Team::id);
  const Team serial = listed != teams.end() ? *listed : Runtime().team("serial");
  const bool has_serial = options.slow_serial || entrants.empty() ||
                          one.work.serial_seconds <= kSerialAllowance * options.seconds;
  if (has_serial) entrants.push_back({serial, unforced});

  std::vector<Result> results =
      measure(plan.workload->name, one, entrants, {.budget_seconds = options.seconds, .times_calls = true});
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!compare_with_limit(results[index], entrants[index].team))
      options.monitor.notice("run `polykern peak` once, to see each result as a share of its device's limit");
  }
  if (has_serial && listed == teams.end()) results.pop_back();  // it was only the baseline
  return results;
}

std::vector<std::string> variants_of(const Team& team, const Routine& routine, const Case& one) {
  std::vector<std::string> names;
  for (const Device& device : team.members()) {
    for (const Variant& variant : routine.variants(device.info(), one.traits))
      if (std::ranges::count(names, variant.name) == 0) names.push_back(variant.name);
  }
  return names;
}

}  // namespace
}  // namespace services

Results bench(const std::vector<Team>& teams, const std::vector<Workload>& workloads,
              const BenchOptions& options) {
  services::require_positive(options.seconds, "seconds");
  const Monitor& monitor = options.monitor;
  const auto plans = services::plan_cases(workloads, options.settings, services::has_gpu(teams), monitor);
  const auto peers = options.peers ? services::load_peers(teams, workloads, services::PeerKinds::all, monitor)
                                   : std::vector<Peer>();
  Results all{machine_of(teams)};
  for (std::size_t index = 0; index < plans.size(); ++index) {
    monitor.progress(plans[index].workload->name,
                     static_cast<double>(index) / static_cast<double>(plans.size()));
    const std::vector<Result> results = services::bench_case(plans[index], teams, peers, options);
    if (monitor.on_results) monitor.on_results(results);
    all.results.insert(all.results.end(), results.begin(), results.end());
  }
  return all;
}

std::vector<std::string> verify(const Team& team, const Workload& workload, const Settings& settings) {
  std::vector<std::string> ran;
  std::string why_not = "it has no variant for " + team.id();
  // A team may give one member all the work, so each is also verified alone.
  std::vector<Team> teams(team.members().begin(), team.members().end());
  if (teams.size() > 1) teams.push_back(team);
  for (const auto& plan : services::plan_cases({&workload, 1}, settings, services::has_gpu({team}))) {
    const Case one = services::make_case(plan);
    for (const Team& some : teams) {
      for (const std::string& variant : services::variants_of(some, workload.routine, one)) {
        try {
          Report report;
          services::spoil_outputs(one, some);
          one.run(some, {.variant = variant, .report = &report});
        } catch (const Error& error) {
          if (services::status_after(error) != Status::unsupported) throw;
          why_not = error.what();
          continue;
        }
        if (const Verdict verdict = one.verify(); !verdict.right)
          throw CheckError(services::describe_mismatch(workload.name, variant, some, verdict));
        if (std::ranges::count(ran, variant) == 0) ran.push_back(variant);
      }
    }
  }
  if (ran.empty())
    throw UnsupportedError(fmt::format("{} could not be verified: {}", workload.name, why_not));
  return ran;
}

}  // namespace polykern
