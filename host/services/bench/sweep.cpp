#include <fmt/core.h>

#include <polykern/bench.hpp>
#include <polykern/text.hpp>

#include "host/services/bench/cases.hpp"
#include "host/services/bench/inversions.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/bench/peak.hpp"
#include "host/services/bench/peers.hpp"
#include "host/services/bench/scores.hpp"
#include "runtime/core/device_state.hpp"

namespace polykern {
namespace services {
namespace {

// A team in a sweep, and the library that it is scored against.
struct Swept {
  Team team;
  std::optional<Device> peer_device{};
  const Peer* peer = nullptr;
  BareLaunches launches{};
  DeviceSweep found{};
  std::vector<Settings> drawn{};  // for each of its cases
};

std::vector<Team> teams_of_best_hardware(const Runtime& runtime) {
  const Device best = runtime.automatic().device;
  std::vector<Team> teams;
  for (const Device& device : runtime.devices()) {
    if (same_hardware(device.info(), best.info()) && !device.info().capabilities().is_reference)
      teams.emplace_back(device);
  }
  return teams;
}

// Vendors' libraries run on a CPU's host threads and on CUDA. Any other device has only its own back end's.
Device home_of_peers(const Runtime& runtime, const Device& device) {
  if (device.info().type == DeviceType::cpu) return runtime.device("openmp");
  if (device.info().capabilities().builds_cuda) return device;
  for (const Device& twin : runtime.devices()) {
    if (twin.info().capabilities().builds_cuda && same_hardware(twin.info(), device.info())) return twin;
  }
  return device;
}

std::uint64_t programs_of(const Team& team) {
  std::uint64_t programs = 0;
  for (const Device& device : team.members()) programs += core::state_of(device).programs_built;
  return programs;
}

class Sweeper {
 public:
  Sweeper(const Workload& workload, const SweepOptions& options) : workload_(workload), options_(options) {
    if (!workload.draw) throw InputError(workload.name + " cannot draw cases, so it takes no `sweep`");
    if (options.cases == 0) throw InputError("a sweep needs at least one case");
    if (options.seconds) require_positive(*options.seconds, "seconds");
    const auto plans = plan_cases({&workload, 1}, options.settings, false, options.monitor);
    for (const auto& [name, values] : options.settings.all()) {
      if (options.settings.list(name).size() > 1)
        throw InputError(fmt::format("a sweep has one score, so `{}` takes one value", name));
    }
    for (const auto& [name, values] : plans.front().settings.all()) {
      if (options.settings.has(name) || !workload.usual_cases.has(name)) given_.set(name, values);
    }
    const Settings drawn = workload.draw(given_, {});
    for (const auto& [name, values] : drawn.all()) {
      if (options.settings.has(name))
        throw InputError(fmt::format("a sweep draws `{}` for each case, so it cannot be given", name));
    }
  }

  Results run(const Runtime& runtime) {
    std::vector<Team> teams = options_.teams.empty() ? teams_of_best_hardware(runtime) : options_.teams;
    for (const Team& team : teams) swept_.push_back({.team = team, .found = {.device = team.id()}});
    if (options_.peers) find_peers(runtime);
    for (const Swept& one : swept_) {
      if (one.peer != nullptr && one.peer_device) teams.emplace_back(*one.peer_device);
    }
    Results all{machine_of(teams)};
    for (std::size_t index = 0; index < options_.cases; ++index) {
      options_.monitor.progress(workload_.name,
                                static_cast<double>(index) / static_cast<double>(options_.cases));
      for (const bool for_gpu : {true, false}) {
        const std::vector<Result> results = measure_case({options_.seed, index, index % 2 != 0, for_gpu});
        if (options_.monitor.on_results && !results.empty()) options_.monitor.on_results(results);
        all.results.insert(all.results.end(), results.begin(), results.end());
      }
      release_memory(teams);
    }
    Sweep summary{.seed = options_.seed};
    for (Swept& one : swept_) {
      score(one.found, one.launches);
      find_inversions(one.found, one.drawn, [&](std::size_t smaller, std::size_t larger) {
        const auto samples = retime(one.team, one.drawn[smaller], one.drawn[larger]);
        release_memory(teams);
        return samples;
      });
      summary.devices.push_back(std::move(one.found));
    }
    score(summary);
    all.sweep = std::move(summary);
    return all;
  }

 private:
  void find_peers(const Runtime& runtime) {
    std::vector<Team> homes;
    for (Swept& one : swept_) {
      if (one.team.members().size() == 1)
        homes.emplace_back(one.peer_device.emplace(home_of_peers(runtime, one.team.members().front())));
    }
    peers_ = load_peers(homes, {workload_}, PeerKinds::libraries, options_.monitor);
    for (Swept& one : swept_) {
      const auto peer = std::ranges::find_if(peers_, [&](const Peer& candidate) {
        return one.peer_device && candidate.backend == name_of(one.peer_device->info().backend);
      });
      if (peer == peers_.end() || !one.peer_device) {
        options_.monitor.notice(fmt::format("{} has no peer, so it gets times but no shares", one.team.id()));
        continue;
      }
      const Device& own = one.team.members().front();
      one.peer = &*peer;
      one.found.peer = peer->name;
      one.found.peer_device = one.peer_device->info().id;
      if (own != *one.peer_device && one.peer_device->info().capabilities().is_asynchronous) {
        const std::vector<double> seconds = bare_launch_seconds({own, *one.peer_device});
        one.launches = {seconds[0], seconds[1]};
      }
    }
  }

  Case case_of(const Settings& drawn) const {
    CasePlan plan{&workload_, given_};
    for (const auto& [name, values] : drawn.all()) plan.settings.set(name, values);
    return make_case(plan);
  }

  Entrant entrant_of(const Team& team) const {
    return {team, {options_.forced.variant, options_.forced.parameters, options_.monitor.stop}};
  }

  double budget_seconds(bool for_gpu) const { return options_.seconds.value_or(for_gpu ? 0.06 : 0.2); }

  std::array<Samples, 2> retime(const Team& team, const Settings& smaller, const Settings& larger) const {
    const std::array cases{case_of(smaller), case_of(larger)};
    const std::vector<Result> results =
        measure_calls(workload_.name, {{cases[0], entrant_of(team)}, {cases[1], entrant_of(team)}},
                      {.budget_seconds = 2 * budget_seconds(has_gpu({team}))});
    return {results[0].call, results[1].call};
  }

  // On the teams of the draw's kind, which share its inputs, and a peer's row if they have the same one.
  std::vector<Result> measure_case(const Draw& draw) {
    std::vector<Swept*> takers;
    for (Swept& one : swept_) {
      if (has_gpu({one.team}) == draw.for_gpu) takers.push_back(&one);
    }
    if (takers.empty()) return {};
    const Settings drawn = workload_.draw(given_, draw);
    const Case made = case_of(drawn);

    std::vector<Entrant> entrants;
    for (const Swept* one : takers) entrants.push_back(entrant_of(one->team));
    const auto row_of_peer = [&](const Swept& one) -> std::size_t {
      return std::ranges::find_if(entrants,
                                  [&](const Entrant& entrant) {
                                    return entrant.peer != nullptr &&
                                           entrant.team.id() == one.found.peer_device;
                                  }) -
             entrants.begin();
    };
    for (const Swept* one : takers) {
      if (one->peer == nullptr || !one->peer_device || row_of_peer(*one) != entrants.size()) continue;
      if (made.peer_task && one->peer->supports(*made.peer_task)) {
        entrants.push_back({*one->peer_device, {.stop = options_.monitor.stop}, one->peer});
      } else {
        options_.monitor.notice(one->peer->name + " cannot do some of these cases, which get no share");
      }
    }

    std::vector<std::uint64_t> programs_before;
    for (const Swept* one : takers) programs_before.push_back(programs_of(one->team));
    std::vector<Trial> trials;
    for (const Entrant& entrant : entrants) trials.push_back({made, entrant});
    std::vector<Result> results =
        measure_calls(workload_.name, trials, {.budget_seconds = budget_seconds(draw.for_gpu)});
    for (std::size_t row = 0; row < results.size(); ++row)
      compare_with_limit(results[row], entrants[row].team);
    for (std::size_t row = 0; row < takers.size(); ++row) {
      Swept& one = *takers[row];
      one.found.programs += programs_of(one.team) - programs_before[row];
      const std::size_t peer_row = row_of_peer(one);
      one.drawn.push_back(drawn);
      one.found.shares.push_back(
          times_of(results[row], peer_row < results.size() ? &results[peer_row] : nullptr, draw));
    }
    return results;
  }

  static SweptCase times_of(const Result& own, const Result* peer, const Draw& draw) {
    SweptCase one{.problem = describe_case(own.workload, own.parameters), .large = draw.large};
    if (own.ok()) one.seconds = own.call.median();
    if (peer != nullptr && peer->ok()) one.peer_seconds = peer->call.median();
    one.message = own.ok() && peer != nullptr ? peer->message : own.message;
    return one;
  }

  // No later case has these sizes, and two back ends on one card cannot take memory from each other's pools.
  static void release_memory(const std::vector<Team>& teams) {
    for (const Team& team : teams) {
      for (const Device& device : team.members()) {
        try {
          core::state_of(device).allocator().trim();
        } catch (const DeviceError&) {
          // The device's results say that it failed.
        }
      }
    }
  }

  const Workload& workload_;
  const SweepOptions& options_;
  Settings given_;
  std::vector<Peer> peers_;
  std::vector<Swept> swept_;
};

}  // namespace
}  // namespace services

Results sweep(const Runtime& runtime, const Workload& workload, const SweepOptions& options) {
  return services::Sweeper(workload, options).run(runtime);
}

}  // namespace polykern
