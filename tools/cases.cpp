#include "tools/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <set>

#include "host/workloads/workloads.hpp"
#include "runtime/core/text.hpp"

namespace polykern::cli {
namespace {

std::vector<std::string> flags_of(const bench::Workload& workload) {
  std::vector<std::string> flags;
  if (workload.has_precision) flags.emplace_back("--precision");
  for (const bench::Flag& flag : workload.flags) flags.push_back(flag.name);
  return flags;
}

void add_cases(const bench::Workload& workload, const Invocation& invocation, bool for_gpu,
               std::vector<Case>& cases) {
  std::vector<io::Settings> sweep{{{"--size", for_gpu ? workload.gpu_size : workload.cpu_size}}};
  std::vector<std::string> flags = flags_of(workload);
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

// Only a workload knows what its flags may be, so each one that has the flag makes a tiny problem with it.
void require_some_taker(const std::string& flag, const std::string& value) {
  std::exception_ptr refusal;
  for (const bench::Workload& workload : bench::workloads()) {
    if (std::ranges::count(flags_of(workload), flag) == 0) continue;
    try {
      workload.make({{"--size", "16"}, {flag, value}});
      return;
    } catch (const Error& error) {
      // A value that is wrong in itself is quoted. Any other only does not suit so small a problem.
      if (!core::contains(error.what(), '"' + value + '"')) return;
      if (!refusal) refusal = std::current_exception();
    }
  }
  std::rethrow_exception(refusal);
}

}  // namespace

void note_unused_flags(const Invocation& invocation, const std::vector<Case>& cases) {
  std::set<std::string> unused;
  for (const bench::Workload& workload : bench::workloads()) {
    for (const std::string& flag : flags_of(workload)) {
      const auto takes_it = [&](const Case& one) { return one.settings.has(flag); };
      if (invocation.has(flag) && std::ranges::none_of(cases, takes_it)) unused.insert(flag);
    }
  }
  for (const std::string& flag : unused) {
    for (const std::string& value : core::split(invocation.text(flag), ',')) require_some_taker(flag, value);
    invocation.console.note(fmt::format("{} was ignored: no workload named takes it", flag));
  }
}

std::vector<Option> case_options(std::vector<Option> own) {
  own.push_back({"--size", "N[,N...]", "The side of an image, matrix or board; a truncation; or a count"});
  for (const bench::Workload& workload : bench::workloads()) {
    for (const bench::Flag& flag : workload.flags) {
      const std::string help = workload.name + ": " + flag.help;
      if (const auto shared = std::ranges::find(own, flag.name, &Option::name); shared != own.end()) {
        shared->help += "; " + help;
      } else {
        own.push_back({flag.name, "X[,X...]", help});
      }
    }
  }
  return workload_options(own);
}

std::vector<Case> cases_for(const Invocation& invocation, const std::vector<std::string>& names,
                            bool for_gpu) {
  std::vector<Case> cases;
  for (const std::string& name : names) add_cases(bench::workload_named(name), invocation, for_gpu, cases);
  if (names.empty()) {
    for (const bench::Workload& workload : bench::workloads())
      add_cases(workload, invocation, for_gpu, cases);
  }
  note_unused_flags(invocation, cases);
  return cases;
}

bool has_gpu(const std::vector<Team>& teams) {
  const auto is_gpu = [](const Device& device) { return device.info().type == DeviceType::gpu; };
  return std::ranges::any_of(teams,
                             [&](const Team& team) { return std::ranges::any_of(team.members(), is_gpu); });
}

double seconds_from(const io::Settings& flags, double otherwise) {
  const double seconds = flags.real("--seconds", otherwise);
  if (seconds <= 0) throw InputError("--seconds must be above 0");
  return seconds;
}

}  // namespace polykern::cli
