#include "host/services/bench/cases.hpp"

#include <fmt/core.h>

#include <ranges>

#include "host/routine/state.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

bool takes(const Workload& workload, const std::string& name) {
  return name == "size" || std::ranges::count(workload.settings, name, &Setting::name) != 0;
}

// Only a workload knows what its settings may be, so each one that has the setting makes a tiny case with it.
void require_valid_elsewhere(const std::string& name, const std::string& value) {
  std::exception_ptr refusal =
      std::make_exception_ptr(InputError(fmt::format("no workload takes `{}`", name)));
  for (const Workload& workload : builtin_workloads() | std::views::reverse) {
    try {
      if (takes(workload, name)) return void(workload.make({{"size", "16"}, {name, value}}));
    } catch (const Error& error) {
      // An invalid value is quoted in its error. Any other error is only due to the tiny size.
      if (!core::contains(error.what(), '"' + value + '"')) return;
      refusal = std::current_exception();
    }
  }
  std::rethrow_exception(refusal);
}

// The same callback, with the routine's name in its errors.
template <class Return, class... Arguments>
std::function<Return(Arguments...)> named(const Routine& routine,
                                          std::function<Return(Arguments...)> callback) {
  if (!callback) return {};
  return [name = routine.name(), callback = std::move(callback)](Arguments... arguments) {
    try {
      return callback(arguments...);
    } catch (...) {
      rethrow_with_name(name);
    }
  };
}

}  // namespace

std::vector<CasePlan> plan_cases(std::span<const Workload> workloads, const Settings& settings, bool for_gpu,
                                 const Monitor& monitor) {
  std::vector<CasePlan> plans;
  for (const Workload& workload : workloads) {
    std::vector<CasePlan> sweep{{&workload, {}}};
    const std::string& size = for_gpu && !workload.gpu_size.empty() ? workload.gpu_size : workload.cpu_size;
    if (!size.empty()) sweep[0].settings.set("size", {size});
    const auto widen = [&](const std::string& name) {
      const Settings& chosen = settings.has(name) ? settings : workload.usual_cases;
      if (!chosen.has(name)) return;
      for (const CasePlan& narrower : std::exchange(sweep, {})) {
        for (const std::string& value : chosen.list(name))
          sweep.emplace_back(narrower).settings.set(name, {value});
      }
    };
    for (const Setting& setting : workload.settings) {
      if (setting.name != "size") widen(setting.name);
    }
    widen("size");
    plans.insert(plans.end(), sweep.begin(), sweep.end());
  }
  for (const std::string& name : settings.all() | std::views::keys) {
    if (std::ranges::any_of(workloads, [&](const Workload& workload) { return takes(workload, name); }))
      continue;
    for (const std::string& value : settings.list(name)) require_valid_elsewhere(name, value);
    monitor.notice(fmt::format("`{}` was ignored: no workload named takes it", name));
  }
  return plans;
}

Case make_case(const CasePlan& plan) {
  const Workload& workload = *plan.workload;
  Case made;
  try {
    if (workload.make) made = workload.make(plan.settings);
  } catch (const Error&) {
    throw;
  } catch (...) {
    rethrow_with_name(workload.routine.name());
  }
  if (!made.run || !made.verify)
    throw InputError(workload.name + " needs a `make` whose cases have `run` and `verify`");
  // A case that drops its options would pass for every variant, having run only one.
  made.run = [run = std::move(made.run)](const Team& team, const CallOptions& options) {
    run(team, options);
    const Report* report = options.report;
    if (report != nullptr &&
        (options.variant.empty() ? report->variant.empty() : report->variant != options.variant))
      throw InputError("a case's `run` must pass its options on to the routine");
  };
  made.run = named(workload.routine, std::move(made.run));
  made.verify = named(workload.routine, std::move(made.verify));
  made.details = named(workload.routine, std::move(made.details));
  return made;
}

bool has_gpu(const std::vector<Team>& teams) {
  const auto is_gpu = [](const Device& device) { return device.info().type == DeviceType::gpu; };
  return std::ranges::any_of(teams,
                             [&](const Team& team) { return std::ranges::any_of(team.members(), is_gpu); });
}

void require_positive(double value, std::string_view name) {
  if (!(value > 0)) throw InputError(fmt::format("`{}` must be above 0", name));
}

}  // namespace polykern::services
