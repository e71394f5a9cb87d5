// Tunes the macros of a user's kernel file, with a worker for each candidate.
#include <fmt/core.h>

#include "host/services/kernel/isolated.hpp"
#include "host/services/tune/search.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace services {
namespace {

constexpr std::size_t kMostCombinations = 100000;
constexpr double kSamplingSeconds = 0.15;

std::vector<Defines> combinations_of(const TuneOptions& options) {
  if (options.defines_to_try.empty())
    throw InputError("tuning a kernel needs values to try in `defines_to_try`, such as TILE=8,16,32");
  std::vector<Defines> all{{}};
  for (const auto& [name, values] : options.defines_to_try) {
    if (name.empty() || values.empty() || std::ranges::count(values, "") != 0)
      throw InputError(fmt::format("`defines_to_try` takes NAME=VALUE,VALUE..., not \"{}={}\"", name,
                                   core::joined(values, ",")));
    if (all.size() * values.size() > kMostCombinations)
      throw InputError(fmt::format("`defines_to_try` gives more than {} combinations", kMostCombinations));
    for (const Defines& fewer : std::exchange(all, {})) {
      for (const std::string& value : values) all.emplace_back(fewer).emplace_back(name, value);
    }
  }
  return all;
}

std::vector<std::string> texts_of(const Defines& defines) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : defines) texts.push_back(name + '=' + value);
  return texts;
}

// A configuration's variant is the index of its combination.
Tuning tune_kernel(const Device& device, KernelJob job, const std::vector<Defines>& combinations,
                   const TuneOptions& options, double seconds) {
  Comparison comparison(job, options.monitor);
  Tuning tuning{.workload = job.file,
                .problem = job.file,
                .device = device.info().id,
                .combinations = combinations.size()};
  if (options.timeout) job.timeout = options.timeout;

  const auto try_out = [&](const Defines& defines, bool is_first) -> Result {
    KernelJob candidate = job;
    std::ranges::copy(defines, std::back_inserter(candidate.build.defines));
    const double start = core::now();
    Outcome outcome;
    try {
      outcome = run_isolated(device, candidate, {.sampling_seconds = kSamplingSeconds}, options.monitor);
    } catch (const InputError& error) {
      if (is_first) throw;
      return {.device = tuning.device, .status = Status::unsupported, .message = error.what()};
    }
    if (is_first && outcome.failure) std::rethrow_exception(outcome.failure);  // it was to be the reference
    if (is_first) tuning.workload = outcome.result.workload;
    job.timeout = job.timeout.value_or(10 + 10 * (core::now() - start));
    if (!outcome.failure)
      comparison.examine(outcome.outputs, core::joined(texts_of(defines), " "), outcome.result);
    return outcome.result;
  };
  const auto next = [&](const std::vector<Attempt>& attempts) {
    return attempts.size() < combinations.size()
               ? std::optional(Configuration{std::to_string(attempts.size())})
               : std::nullopt;
  };
  const auto measure = [&](const std::vector<Configuration>& some,
                           const SamplingPlan&) -> std::vector<Result> {
    // Workers cannot take turns, so a contest is decided by the samples already taken.
    if (some.size() == 2) return {tuning.attempts.front().result, tuning.attempts.back().result};
    return {try_out(combinations[tuning.attempts.size() - 1], tuning.attempts.size() == 1)};
  };
  search(tuning, {next, measure}, seconds);

  if (!tuning.winner && !tuning.attempts.empty() && tuning.attempts.front().result.ok())
    tuning.winner = tuning.attempts.front();
  const auto spell_out = [&](Attempt& attempt) {
    attempt.defines = texts_of(combinations[std::stoul(std::exchange(attempt.configuration, {}).variant)]);
  };
  std::ranges::for_each(tuning.attempts, spell_out);
  if (tuning.winner) spell_out(*tuning.winner);
  return tuning;
}

}  // namespace
}  // namespace services

std::vector<Tuning> tune(const std::vector<Device>& devices, const KernelJob& job,
                         const TuneOptions& options) {
  const std::vector<Defines> combinations = services::combinations_of(options);
  const services::PipedInputs piped(job);
  std::vector<services::PlannedSearch> searches;
  for (const Device& device : devices) {
    searches.push_back({fmt::format("{} on {}", job.file.string(), device.info().id), [&](double seconds) {
                          return services::tune_kernel(device, piped.job, combinations, options, seconds);
                        }});
  }
  return services::run_searches(searches, options);
}

}  // namespace polykern
