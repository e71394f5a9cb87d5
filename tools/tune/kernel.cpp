#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/text.hpp"
#include "tools/kernel/judge.hpp"
#include "tools/kernel/piped_inputs.hpp"
#include "tools/tune/tune.hpp"

namespace polykern::cli::tune {
namespace {

constexpr std::size_t kMostCombinations = 100000;
constexpr double kSamplingSeconds = 0.15;

using Definitions = std::vector<std::string>;

std::vector<Definitions> combinations(const Invocation& invocation) {
  if (!invocation.has("--try"))
    throw InputError("tuning a kernel needs values to try, such as --try TILE=8,16,32");
  std::vector<Definitions> all{{}};
  for (const std::string& choice : invocation.texts("--try")) {
    const std::size_t equals = choice.find('=');
    const std::vector<std::string> values = core::split(choice.substr(equals + 1), ',');
    if (equals == 0 || equals == std::string::npos || std::ranges::count(values, "") != 0) {
      throw InputError(fmt::format("--try takes NAME=VALUE,VALUE..., not \"{}\"", choice));
    }
    if (all.size() * values.size() > kMostCombinations)
      throw InputError(fmt::format("--try gives more than {} combinations", kMostCombinations));
    std::vector<Definitions> wider;
    for (const Definitions& definitions : all) {
      for (const std::string& value : values)
        wider.emplace_back(definitions).push_back(choice.substr(0, equals + 1) + value);
    }
    all = std::move(wider);
  }
  return all;
}

kernel::Outcome try_out(Invocation& invocation, io::Settings flags, const Device& device,
                        const Definitions& definitions, bool is_first) {
  Definitions macros = flags.texts("-D");
  macros.insert(macros.end(), definitions.begin(), definitions.end());
  flags.set("-D", macros);
  try {
    return kernel::try_in_worker(invocation, {flags, device, false, kSamplingSeconds});
  } catch (const InputError& error) {
    if (is_first) throw;
    return {
        .result = {.device = device.info().id, .status = bench::Status::unsupported, .message = error.what()},
        .failure = std::current_exception()};
  }
}

}  // namespace

io::Record tune_kernel(Invocation& invocation, const std::string& file, const Device& device,
                       double seconds) {
  const std::vector<Definitions> candidates = combinations(invocation);
  io::Settings flags = invocation;
  flags.set("file", {file});
  const kernel::PipedInputs piped(flags);
  kernel::Judge judge(invocation);
  bench::Table table{{"values", ">kernel", ">noise", "outcome"}};
  std::vector<bench::Result> results;
  std::string reasons;
  std::size_t best = 0;
  const double start = core::now();
  for (const Definitions& definitions : candidates) {
    const double began = core::now();
    if (!results.empty() && began - start > seconds) break;
    const std::string label = core::joined(definitions, " ");
    invocation.console.progress(
        label, std::max((began - start) / seconds,
                        static_cast<double>(results.size()) / static_cast<double>(candidates.size())));
    kernel::Outcome outcome;
    try {
      outcome = try_out(invocation, flags, device, definitions, results.empty());
    } catch (const Cancelled&) {
      break;
    }
    if (!outcome.usage.empty()) throw InputError("each parameter needs an --arg:\n" + outcome.usage);
    if (results.empty() && outcome.failure)
      std::rethrow_exception(outcome.failure);  // it was to be the reference
    if (results.empty() && !flags.has("--timeout"))
      flags.set("--timeout", {fmt::format("{}", 10 + 10 * (core::now() - began))});
    if (!outcome.failure) judge.examine(outcome, label);

    const bench::Result& result = results.emplace_back(outcome.result);
    const bool ok = result.status == bench::Status::ok;
    if (ok && (results[best].status != bench::Status::ok ||
               (result.kernel.median() < results[best].kernel.median() &&
                (results[0].status != bench::Status::ok || beats(results[0].kernel, result.kernel))))) {
      best = results.size() - 1;
    }
    table.rows.push_back({label, ok ? bench::describe_seconds(result.kernel.median()) : "-",
                          ok ? fmt::format("{:.1f}%", 100 * result.kernel.noise()) : "-",
                          std::string(name_of(result.status))});
    if (!ok) reasons += fmt::format("  {}: {}\n", label, core::trimmed(result.message));
  }
  if (results.empty()) return {};
  invocation.console.print(fmt::format("{} on {}: {} of {} tried\n{}{}", file, device.info().id,
                                       results.size(), candidates.size(), table.to_text(), reasons));
  if (results[best].status != bench::Status::ok) throw CheckError("no values gave the expected output");
  invocation.console.print(fmt::format("best: -D {}{}\n", core::joined(candidates[best], " -D "),
                                       best == 0 ? " (nothing beat the first beyond the noise)" : ""));
  io::List attempts;
  for (const bench::Result& result : results) attempts.emplace_back(bench::to_record(result));
  return {{"workload", results[best].workload},
          {"device", device.info().id},
          {"attempts", attempts},
          {"winner",
           io::Record{{"defines", candidates[best]}, {"kernel_seconds", results[best].kernel.median()}}}};
}

}  // namespace polykern::cli::tune
