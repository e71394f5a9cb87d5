#include "tools/tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/workloads/workloads.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/tuning.hpp"
#include "tools/kernel/trial.hpp"
#include "tools/tune/store.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_tune(Invocation& invocation) {
  const double seconds = seconds_from(invocation, 60);
  const std::vector<std::string> names = invocation.texts("workloads");
  const bool is_kernel =
      names.size() == 1 && (io::extension_of(names[0]) == ".cl" || io::extension_of(names[0]) == ".cu");
  if (!is_kernel && invocation.has("--try"))
    throw InputError("--try is for a .cl or .cu file; a workload knows its own parameters");
  if (invocation.real("--timeout", 1) <= 0) throw InputError("--timeout must be above 0");
  if (is_kernel) {
    note_unused_flags(invocation, {});
  } else {
    tune::require_usable_store();
  }
  for (const Option& option :
       is_kernel ? std::vector<Option>{{"--variant"}, {"--set"}, {"--from-scratch"}, {"--size"}}
                 : kernel::options({})) {
    if (invocation.has(option.name) && option.name != "--timeout")
      invocation.console.note(fmt::format("{} was ignored: it is for tuning {}", option.name,
                                          is_kernel ? "a workload" : "a .cl or .cu file"));
  }

  std::vector<std::function<io::Record(double)>> jobs;
  const bool takes_all = core::lower_case(invocation.selector("all")) == "all";
  for (const Device& device : invocation.runtime().devices(invocation.selector("all"))) {
    const DeviceInfo& info = device.info();
    if (takes_all && (info.backend == Backend::serial || (is_kernel && !info.runs_kernels()))) continue;
    if (is_kernel) {
      if (takes_all && io::extension_of(names[0]) == ".cu" && info.backend != Backend::cuda) continue;
      jobs.emplace_back(
          [&, device](double share) { return tune::tune_kernel(invocation, names[0], device, share); });
      continue;
    }
    for (const Case& one : cases_for(invocation, names, has_gpu({device}))) {
      jobs.emplace_back(
          [&, device, one](double share) { return tune::tune_workload(invocation, one, device, share); });
    }
  }
  if (jobs.empty()) throw UnsupportedError("no device can run that kernel; `polykern doctor` may tell why");

  // The budget is for all together, and what one search leaves goes to the rest.
  const double end = core::now() + seconds;
  io::List results;
  for (std::size_t index = 0; index < jobs.size() && !invocation.stop.stop_requested(); ++index) {
    if (index != 0 && core::now() >= end) {
      invocation.console.note(
          "the time ran out before everything was tuned: give more --seconds, or name one workload and "
          "device");
      break;
    }
    results.emplace_back(jobs[index]((end - core::now()) / static_cast<double>(jobs.size() - index)));
  }
  invocation.console.add({{"results", results}, {"tuning_file", core::UserTuning::default_file().string()}});
  if (invocation.stop.stop_requested()) throw Cancelled("tuning was stopped");
  if (std::ranges::all_of(results, [](const io::Value& result) { return result.find("message") != nullptr; }))
    throw UnsupportedError("nothing could be tuned: " + results.front()["message"].text());
  return kDone;
}

}  // namespace

Command tune_command() {
  std::vector<Option> options = case_options(
      {{"workloads", "NAME",
        "Any of " + bench::workload_names() + " (default: all), or a .cl or .cu file of your own",
        Option::Kind::repeated},
       {"--seconds", "X", "The time to spend in all (default 60)"},
       {"--from-scratch", "", "Start only from --variant and --set, not from shipped values",
        Option::Kind::toggle},
       {"--try", "NAME=A,B,...", "Your kernel: values of a macro to try", Option::Kind::repeated}});
  for (const Option& option : kernel::options({})) {
    if (option.name != "file" && std::ranges::count(options, option.name, &Option::name) == 0)
      options.push_back(option);
  }
  return {"tune", "Search for the fastest variant and parameters on each device",
          "polykern tune matmul -d opencl --seconds 60", options, run_tune};
}

}  // namespace polykern::cli
