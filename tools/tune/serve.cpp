#include <atomic>
#include <polykern/error.hpp>
#include <thread>

#include "host/bench/measure.hpp"
#include "host/bench/table.hpp"
#include "host/workloads/builtin.hpp"
#include "host/workloads/workloads.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/os/interrupt.hpp"
#include "tools/flags.hpp"
#include "tools/tune/journal.hpp"
#include "tools/tune/tune.hpp"

namespace polykern::cli::tune {
namespace {

// Time for a slow build, and for many runs of a candidate much slower than the default.
constexpr double kBuildAllowance = 15;
constexpr double kRunAllowance = 50;

// Ends the worker when a candidate outstays its time. Nothing else gets a hung driver's attention.
class Watchdog {
 public:
  void allow(double seconds) { deadline_ = core::now() + seconds; }

 private:
  std::atomic<double> deadline_{1e300};
  std::jthread thread_{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (core::now() > deadline_) os::exit_now(kDeviceFailed);
    }
  }};
};

class Search {
 public:
  Search(Invocation& invocation, const bench::Workload& workload, Journal& journal,
         std::filesystem::path folder)
      : workload_(workload),
        problem_(workload.make(invocation)),
        device_(invocation.runtime().device(invocation.text("--device"))),
        variants_(builtin_routine(workload.routine).variants(device_.info(), problem_->traits)),
        journal_(journal),
        folder_(std::move(folder)),
        timeout_(invocation.real("--timeout", 0)) {
    journal.traits = problem_->traits;
    journal.problem = bench::describe_problem(workload.name, problem_->parameters);
    const CallOptions start = invocation.call_options(nullptr);
    in_effect_ = builtin_routine(workload.routine).configurations(device_, problem_->traits, {}).front();
    seeds_ = {in_effect_,
              builtin_routine(workload.routine).configurations(device_, problem_->traits, start).front()};
    from_scratch_ = invocation.has("--from-scratch");
    if (!start.variant.empty())
      std::erase_if(variants_, [&](const Variant& variant) { return variant.name != start.variant; });
    if (from_scratch_) return;
    for (const Configuration& shipped : builtin_routine(workload.routine).shipped_configurations(variants_)) {
      // A variant made for another kind of device can be slow enough to eat the budget.
      const bool suits = shipped.variant != "plain" &&
                         shipped.variant != (device_.info().type == DeviceType::cpu ? "gpu" : "cpu");
      if (suits) seeds_.push_back(shipped);
    }
  }

  void run(double seconds) {
    for (const double end = core::now() + seconds; core::now() < end || journal_.attempts.empty();) {
      const std::optional<Configuration> candidate =
          journal_.attempts.empty() ? in_effect_
                                    : bench::next_candidate(variants_, seeds_, guiding_attempts());
      if (!candidate) return;
      try_out(*candidate);
    }
  }

 private:
  // The configuration in effect is the one to beat, but it leads the search only if that may start from it.
  std::vector<bench::Attempt> guiding_attempts() const {
    std::vector<bench::Attempt> attempts = journal_.attempts;
    const bool may_lead = std::ranges::count(variants_, in_effect_.variant, &Variant::name) != 0 &&
                          (!from_scratch_ || seeds_[1] == in_effect_);
    if (!may_lead) attempts.front().seconds.reset();
    return attempts;
  }

  std::vector<bench::Result> measure(const std::vector<Configuration>& configurations,
                                     const bench::SamplingPlan& plan) {
    std::vector<bench::Entrant> entrants;
    for (const Configuration& one : configurations)
      entrants.push_back({device_, {.variant = one.variant, .parameters = one.parameters}});
    if (journal_.attempts.size() > 1)
      watchdog_.allow(timeout_ != 0 ? timeout_ : kBuildAllowance + kRunAllowance * journal_.default_seconds);
    return bench::measure(workload_, *problem_, entrants, plan);
  }

  void try_out(const Configuration& candidate) {
    journal_.attempts.push_back({candidate, std::nullopt});
    journal_.save(folder_);
    const bench::Result result =
        measure({candidate}, {.budget_seconds = 0.05, .times_transfers = false}).front();
    if (result.status != bench::Status::ok && journal_.first_refusal.empty()) {
      journal_.first_refusal = result.message;
      journal_.save(folder_);
    }
    // Any other failure may have cost the device its context, so a new worker goes on.
    const bool did_not_build = result.message.starts_with("kernels_");  // such a message begins with the file
    if (result.status == bench::Status::failed && !did_not_build) os::exit_now(kDeviceFailed);
    if (result.status != bench::Status::ok) return;
    const double seconds = *(journal_.attempts.back().seconds = result.kernel.median());
    if (journal_.attempts.size() == 1) journal_.default_seconds = seconds;
    journal_.save(folder_);

    if (journal_.attempts.size() == 1 || (journal_.winner && seconds >= *journal_.winner->seconds)) return;
    if (!journal_.attempts.front().seconds) {
      journal_.winner = journal_.attempts.back();  // the default does not work here
    } else if (seconds < journal_.default_seconds * (1 - kLeastGain)) {
      const std::vector<bench::Result> contest = measure(
          {in_effect_, candidate}, {.budget_seconds = 0.25, .least_samples = 7, .times_transfers = false});
      const bool won = contest[0].status == bench::Status::ok && contest[1].status == bench::Status::ok &&
                       beats(contest[0].kernel, contest[1].kernel);
      if (!won || (journal_.winner && contest[1].kernel.median() >= *journal_.winner->seconds)) return;
      journal_.winner = {candidate, contest[1].kernel.median()};
      journal_.default_seconds = contest[0].kernel.median();
    }
    journal_.save(folder_);
  }

  const bench::Workload& workload_;
  std::unique_ptr<bench::Problem> problem_;
  Device device_;
  std::vector<Variant> variants_;
  Journal& journal_;
  std::filesystem::path folder_;
  double timeout_;  // for a candidate; 0 to go by the default's time
  Configuration in_effect_;
  std::vector<Configuration> seeds_;
  bool from_scratch_ = false;
  Watchdog watchdog_;
};

}  // namespace

std::string serve(const std::string& request, const std::filesystem::path& folder) {
  const io::Value order = io::from_json(request, "the request");
  Console console(false);
  Invocation invocation(flags_from(order["flags"]), console, {});
  Journal journal = Journal::load(folder);
  try {
    Search(invocation, bench::workload_named(order["workload"].text()), journal, folder)
        .run(order["seconds"].number());
  } catch (const InputError& error) {
    journal.bad_input = error.what();
  } catch (const Error& error) {
    if (journal.first_refusal.empty()) journal.first_refusal = error.what();
  }
  journal.save(folder);
  return "done";
}

}  // namespace polykern::cli::tune
