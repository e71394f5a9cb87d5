// On a GPU that the project has never run on, a fast variant must pass a trial before its first use.
#include <charconv>
#include <mutex>
#include <polykern/process.hpp>

#include "host/services/trial/trial.hpp"
#include "host/workloads/builtin.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/log.hpp"
#include "runtime/os/system.hpp"

namespace polykern {
namespace services {
namespace {

using Kind = TrialOutcome::Kind;

struct Ruling {
  Kind kind = Kind::right;
  std::string fault{};        // empty if the variant is right
  bool plain_has_it = false;  // then falling back would not help
  bool lasts = true;          // false if the cause may be another program's use of the device
  double seconds = 0;         // that the trial was allowed
};
POLYKERN_JSON(Ruling, kind, fault, plain_has_it, seconds)

core::ProgramCache rulings_on_disk(const RuntimeOptions& options) {
  const std::filesystem::path cache = core::ProgramCache::of(options).folder();
  return core::ProgramCache(cache.empty() ? cache : cache / "variants");
}

// Between releases the kernels change, and the version does not.
const std::string& digest_of_kernels() {
  static const auto& all = *new std::string([] {
    std::string digests;
    for (const EmbeddedFile& file : workload_files()) digests += core::digest(file.text);
    return core::digest(digests);
  }());
  return all;
}

// The cases stand for the routine, the type, and the traits that select other kernels.
std::string key_of(const Device& device, const VariantTrial& trial) {
  return core::digest(core::joined(
      {device.info().name, core::state_of(device).driver().compiler_identity(), std::string(version()),
       digest_of_kernels(), to_text(trial.configuration), core::Json(trial.cases).dump()},
      "\n"));
}

bool could_not_run(const TrialOutcome& outcome) {
  return outcome.kind == Kind::failed || outcome.kind == Kind::out_of_memory;
}

// Nothing if not even `plain` can run that way.
std::optional<Ruling> rule_by(const VariantTrial& trial,
                              const std::function<TrialOutcome(const VariantTrial&)>& attempt) {
  const TrialOutcome fast = attempt(trial);
  Ruling ruling{.kind = fast.kind,
                .fault = fast.detail,
                .lasts = fast.kind != Kind::out_of_memory,
                .seconds = trial_seconds()};
  if (fast.kind != Kind::wrong && !could_not_run(fast)) return ruling;
  const TrialOutcome plain = attempt({{"plain"}, trial.cases});
  if (could_not_run(fast) && could_not_run(plain)) return std::nullopt;
  ruling.plain_has_it = !fast.answers.empty() && fast.answers == plain.answers;
  return ruling;
}

Ruling rule_on(const Device& device, const VariantTrial& trial, const std::stop_token& stop) {
  try {
    const auto in_worker = [&](const VariantTrial& one) {
      return try_in_worker(device, one, trial_seconds(), stop);
    };
    if (const std::optional<Ruling> ruling = rule_by(trial, in_worker)) return *ruling;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    core::log(LogLevel::info, "{}", error.what());
  }
  // Some cards serve one process at a time.
  core::log(LogLevel::info, "no worker can use {}, so the trial is in this process", device.info().id);
  std::string last_fault;
  const std::optional<Ruling> ruling = rule_by(trial, [&](const VariantTrial& one) {
    TrialOutcome outcome = try_in_this_process(device, one, stop);
    last_fault = outcome.detail;
    return outcome;
  });
  return ruling.value_or(Ruling{.kind = Kind::failed, .fault = last_fault, .lasts = false});
}

std::optional<Ruling> stored_ruling(const core::ProgramCache& cache, const std::string& key) {
  const std::optional<core::ProgramCache::Entry> entry = cache.find(key);
  const core::Json stored = core::Json::parse(entry ? entry->binary : "", nullptr, false);
  if (!stored.is_object()) return std::nullopt;
  const Ruling ruling = stored;
  // What hung may only have been slow.
  return ruling.kind == Kind::hung && trial_seconds() > ruling.seconds ? std::nullopt : std::optional(ruling);
}

// One thread holds the trial while the others wait. It is remembered here too, for a cache that is read-only.
struct Docket {
  std::timed_mutex mutex;
  std::optional<Ruling> ruling;
};

Docket& docket_for(const std::string& key) {
  static std::mutex mutex;
  static auto& dockets = *new std::map<std::string, Docket>;  // never destroyed, for calls during exit
  const std::scoped_lock lock(mutex);
  return dockets[key];
}

Ruling ruling_for(const Call& call, const std::string& routine, const VariantTrial& trial,
                  const std::stop_token& stop) {
  const std::string key = key_of(call.device(), trial);
  Docket& docket = docket_for(key);
  std::unique_lock lock(docket.mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(20))) call.check_stop();
  if (docket.ruling) return *docket.ruling;

  const core::ProgramCache cache = rulings_on_disk(core::state_of(call.device()).context().options);
  std::optional<Ruling> ruling = stored_ruling(cache, key);
  if (!ruling) {
    const std::string label =
        fmt::format("{} {} on {}", routine, to_text(trial.configuration), call.info().name);
    core::log(LogLevel::info, "trying {} before its first use", label);
    ruling = rule_on(call.device(), trial, stop);
    if (ruling->kind == Kind::interrupted) return *ruling;
    if (ruling->lasts) cache.store({key, label, core::json_text(*ruling)});
  }
  return docket.ruling.emplace(*ruling);
}

}  // namespace

double trial_seconds() {
  const std::string chosen = os::environment("POLYKERN_TRIAL_SECONDS");
  double seconds = kUsualTrialSeconds;
  const auto [end, error] = std::from_chars(chosen.data(), chosen.data() + chosen.size(), seconds);
  if (!chosen.empty() && (error != std::errc() || end != chosen.data() + chosen.size() || !(seconds >= 0)))
    throw InputError(fmt::format("POLYKERN_TRIAL_SECONDS must be a number from 0, not \"{}\"", chosen));
  return seconds;
}

void forget_trials(const RuntimeOptions& options) {
  const core::ProgramCache cache = rulings_on_disk(options);
  for (const std::string& key : cache.keys()) cache.evict(key);
}

}  // namespace services

// A forced variant is not tried: that is how a trial, `bench` and `tune` run one, and they verify it.
void check_on_first_use(const std::string& routine, Call& call, const Job& job, const CallOptions& options) {
  if (!options.variant.empty() || !services::needs_trial(call.device(), call.variant()) ||
      services::trial_seconds() == 0)
    return;
  const services::VariantTrial trial{{call.variant(), call.parameters()},
                                     services::trial_cases(routine, traits_of(job))};
  const services::Ruling ruling = services::ruling_for(call, routine, trial, options.stop);
  if (ruling.fault.empty()) return;
  if (ruling.kind == services::Kind::unsupported) throw UnsupportedError(ruling.fault);
  if (ruling.kind == services::Kind::interrupted)
    throw UnsupportedError(fmt::format("the trial of the variant {} was interrupted", call.variant()));
  const std::string message = fmt::format(
      "the variant {} failed its trial on {}{} (`polykern doctor` forgets that; please send us `polykern "
      "doctor --report FILE`): {}",
      call.variant(), call.info().id, ruling.plain_has_it ? ", exactly as plain does" : "", ruling.fault);
  if (!ruling.plain_has_it) throw UnsupportedError(message);
  call.note(message);
}

}  // namespace polykern
