// Tunes the macros of a user's kernel file, with a worker for each candidate.
#include <fmt/core.h>

#include "host/services/kernel/isolated.hpp"
#include "host/services/kernel/kernel_file.hpp"
#include "host/services/kernel/piped.hpp"
#include "host/services/kernel/values.hpp"
#include "host/services/tune/search.hpp"
#include "host/services/tune/store.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/compiler_options.hpp"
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

KernelJob with_defines(KernelJob job, const Defines& defines) {
  std::ranges::copy(defines, std::back_inserter(job.build.defines));
  return job;
}

// Macros are often tuned one at a time.
void keep_earlier_values(core::KernelTuning& kernel, const Device& device, const Monitor& monitor) {
  for (const core::KernelTuning& earlier : stored_kernels(device)) {
    if (earlier.kernel != kernel.kernel || earlier.source != kernel.source) continue;
    std::vector<std::string> kept;
    for (const auto& [name, value] : earlier.defines) {
      if (kernel.defines.emplace(name, value).second) kept.push_back(name + '=' + value);
    }
    if (kernel.local.empty() && !earlier.local.empty()) {
      kernel.local = earlier.local;
      kept.push_back("`local` " + earlier.local);
    }
    if (!kept.empty()) monitor.notice("kept from an earlier search: " + core::joined(kept));
    return;
  }
}

// A later run need not repeat this job's names: each `let` is written out, and the macros that it names are
// stored.
void add_local(core::KernelTuning& kernel, const KernelJob& job) {
  Defines lets;
  for (const auto& [name, text] : job.let) {
    const std::optional<std::int64_t> value = integer_value(text, {});
    lets.emplace_back(name, value >= 0 ? std::to_string(*value) : '(' + text + ')');
  }
  std::map<std::string, std::string> macros;
  for (const auto& [name, value] : core::macros_of(job.build, false)) macros[name] = value;
  kernel.local.clear();
  for (const source::Token& token : with_names_replaced(job.local, lets)) {
    kernel.local += token.text;
    if (const auto macro = macros.find(token.text); macro != macros.end()) kernel.defines.insert(*macro);
  }
}

// The search is worth its report even if the file cannot take the winner.
void store_kernel(core::KernelTuning kernel, const KernelJob& job, const Device& device, Tuning& tuning,
                  const Monitor& monitor) {
  try {
    require_usable_store(device);
    keep_earlier_values(kernel, device, monitor);
    if (!job.local.empty()) add_local(kernel, job);
    tuning.tuning_file = store_winner(kernel, device, tuning);
  } catch (const InputError& error) {
    monitor.notice(fmt::format("warning: the best values were not stored: {}", error.what()));
  }
}

// A configuration's variant is the index of its combination.
Tuning tune_kernel(const Device& device, KernelJob job, const std::vector<Defines>& combinations,
                   const TuneOptions& options, double seconds) {
  job.tuned = false;
  job.diff_image.clear();
  Comparison comparison(job, options.monitor);
  Tuning tuning{.workload = program_name(job),
                .problem = program_name(job),
                .device = device.info().id,
                .combinations = combinations.size()};
  if (options.timeout) job.timeout = options.timeout;
  std::map<std::size_t, std::string> digests;  // by combination, since a macro may choose what is included
  const auto index_of = [](const Configuration& configuration) { return std::stoul(configuration.variant); };

  const auto try_out = [&](std::size_t index) -> Result {
    const Defines& defines = combinations[index];
    const bool is_first = index == 0;
    const double start = core::now();
    Outcome outcome;
    try {
      outcome = run_isolated(device, with_defines(job, defines), {.sampling_seconds = kSamplingSeconds},
                             options.monitor);
    } catch (const InputError& error) {
      if (is_first) throw;
      return {.device = tuning.device, .status = Status::unsupported, .message = error.what()};
    }
    if (is_first && outcome.failure) std::rethrow_exception(outcome.failure);  // it was to be the reference
    if (is_first) tuning.workload = outcome.result.workload;
    digests[index] = outcome.source_digest;
    job.timeout = job.timeout.value_or(10 + 10 * (core::now() - start));
    if (!outcome.failure)
      comparison.examine(outcome.outputs, core::joined(assignments_of(defines), " "), outcome.result);
    return outcome.result;
  };
  const auto next = [&](const std::vector<Attempt>& attempts) {
    return attempts.size() < combinations.size()
               ? std::optional(Configuration{std::to_string(attempts.size())})
               : std::nullopt;
  };
  const auto measure = [&](const std::vector<Configuration>& some, const SamplingPlan& plan) {
    if (some.size() == 1) return std::vector{try_out(index_of(some.front()))};
    std::vector<IsolatedJob> rivals;
    for (const Configuration& one : some)
      rivals.push_back({device,
                        with_defines(job, combinations[index_of(one)]),
                        {.sampling_seconds = plan.budget_seconds}});
    std::vector<Result> results;
    run_in_turns(rivals, {.stop = options.monitor.stop},
                 [&](const IsolatedJob&, const Outcome& outcome) { results.push_back(outcome.result); });
    return results;
  };
  search(tuning, {next, measure}, seconds);

  if (!tuning.winner && !tuning.attempts.empty() && tuning.attempts.front().result.ok())
    tuning.winner = tuning.attempts.front();
  if (tuning.winner) {
    const std::size_t best = index_of(tuning.winner->configuration);
    store_kernel({.kernel = tuning.workload,
                  .source = digests.at(best),
                  .files = stored_paths(job),
                  .defines = {combinations[best].begin(), combinations[best].end()},
                  .local = job.local},
                 job, device, tuning, options.monitor);
  }
  const auto spell_out = [&](Attempt& attempt) {
    attempt.defines = assignments_of(combinations[index_of(std::exchange(attempt.configuration, {}))]);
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
    searches.push_back(
        {fmt::format("{} on {}", services::program_name(job), device.info().id), [&](double seconds) {
           return services::tune_kernel(device, piped.job, combinations, options, seconds);
         }});
  }
  return services::run_searches(searches, options);
}

}  // namespace polykern
