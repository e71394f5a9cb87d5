#include "host/services/tune/search.hpp"

#include <fmt/core.h>

#include <future>

#include "host/results/json.hpp"
#include "host/services/bench/cases.hpp"
#include "runtime/core/clock.hpp"

namespace polykern {
namespace services {
namespace {

// A smaller gain is not worth keeping.
constexpr double kLeastGain = 0.02;

// Whether the last attempt is the new winner. It must beat the first again, with the two timed in turns.
void challenge(Tuning& tuning, const Evaluator& evaluator) {
  const Attempt& holder = tuning.attempts.front();
  const Attempt& challenger = tuning.attempts.back();
  const auto beats_winner = [&](const Attempt& one) {
    return !tuning.winner || one.seconds() < tuning.winner->seconds();
  };
  if (!challenger.result.ok() || !beats_winner(challenger)) return;
  if (!holder.result.ok()) return void(tuning.winner = challenger);
  if (challenger.seconds() >= tuning.default_seconds * (1 - kLeastGain)) return;

  const std::vector<Result> contest =
      evaluator.measure({holder.configuration, challenger.configuration},
                        {.budget_seconds = 0.25, .least_samples = 7, .times_transfers = false});
  const Attempt again{challenger.configuration, {}, contest[1]};
  const bool won = contest[0].ok() && contest[1].ok() &&
                   contest[1].kernel.interval().high < contest[0].kernel.interval().low &&
                   again.seconds() < contest[0].kernel.median() * (1 - kLeastGain);
  if (!won || !beats_winner(again)) return;
  tuning.winner = again;
  tuning.default_seconds = contest[0].kernel.median();
}

// From another thread, since this one may be waiting for a worker.
Tuning run_with_progress(const PlannedSearch& search, double seconds, const Monitor& monitor) {
  std::future<void> reporter;
  std::promise<void> running;  // its destruction ends the reports
  reporter = std::async(std::launch::async, [&, done = running.get_future(), start = core::now()] {
    while (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
      monitor.progress(search.label, std::min(1.0, (core::now() - start) / seconds));
  });
  Tuning tuning = search.run(seconds);
  running.set_value();
  reporter.get();
  return tuning;
}

}  // namespace

void search(Tuning& tuning, const Evaluator& evaluator, double seconds) {
  const auto journal = [&] {
    if (evaluator.journal) evaluator.journal(tuning);
  };
  try {
    for (const double end = core::now() + seconds; core::now() < end || tuning.attempts.empty();) {
      const std::optional<Configuration> candidate = evaluator.next(tuning.attempts);
      if (!candidate) return;
      Attempt& attempt = tuning.attempts.emplace_back(Attempt{*candidate, {}, unfinished()});
      journal();
      attempt.result =
          evaluator.measure({*candidate}, {.budget_seconds = 0.05, .times_transfers = false}).front();
      if (tuning.attempts.size() == 1) tuning.default_seconds = attempt.result.ok() ? attempt.seconds() : 0;
      journal();
      challenge(tuning, evaluator);
      journal();
    }
  } catch (const Cancelled&) {
    if (is_unfinished(tuning.attempts.back())) tuning.attempts.pop_back();
  }
}

std::vector<Tuning> run_searches(const std::vector<PlannedSearch>& searches, const TuneOptions& options) {
  require_positive(options.seconds, "seconds");
  require_positive(options.timeout.value_or(1), "timeout");
  const double end = core::now() + options.seconds;
  std::vector<Tuning> done;
  while (done.size() < searches.size() && !options.monitor.stop.stop_requested()) {
    if (!done.empty() && core::now() >= end) {
      options.monitor.notice(
          "the time ran out before everything was tuned: give more `seconds`, or name one workload and "
          "device");
      break;
    }
    const double share = (end - core::now()) / static_cast<double>(searches.size() - done.size());
    Tuning& tuning = done.emplace_back(run_with_progress(searches[done.size()], share, options.monitor));
    if (tuning.message.empty() && std::ranges::none_of(tuning.attempts, &Result::ok, &Attempt::result))
      tuning.message =
          tuning.attempts.empty() ? "no candidate finished" : tuning.attempts.front().result.message;
    if (options.on_tuned) options.on_tuned(tuning);
  }
  return done;
}

}  // namespace services

std::string to_json(const Tuning& tuning) {
  const bool of_kernel = tuning.combinations != 0;
  const auto summary = [&](const Attempt& attempt) {
    core::Json json{{"variant", attempt.configuration.variant},
                    {"variant_parameters", attempt.configuration.parameters}};
    if (of_kernel) json = {{"defines", attempt.defines}};
    attempt.result.ok() ? json["kernel_seconds"] = attempt.seconds()
                        : json["message"] = attempt.result.message;
    return json;
  };
  core::Json json{
      {"workload", tuning.workload}, {"device", tuning.device}, {"attempts", core::Json::array()}};
  for (const Attempt& attempt : tuning.attempts)
    json["attempts"].push_back(of_kernel ? core::Json(attempt.result) : summary(attempt));
  if (!of_kernel) json["problem"] = tuning.problem;
  json["stored"] = !tuning.tuning_file.empty();
  if (tuning.default_seconds != 0) json["default_seconds"] = tuning.default_seconds;
  if (tuning.winner) json["winner"] = summary(*tuning.winner);
  if (!tuning.message.empty()) json["message"] = tuning.message;
  return core::json_text(json);
}

}  // namespace polykern
