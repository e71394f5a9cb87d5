#include "flag_names.hpp"
#include "kernel_flags.hpp"

namespace polykern::cli {
namespace {

std::string describe_workload_search(const Tuning& tuning) {
  const auto row = [](const char* name, double seconds, const Attempt& attempt) {
    return fmt::format("  {:<8} {:>9}  {}\n", name, describe_seconds(seconds),
                       to_text(attempt.configuration));
  };
  std::string text = fmt::format(
      "{} on {}: {} tried, {} of them unusable\n", tuning.problem.empty() ? tuning.workload : tuning.problem,
      tuning.device, tuning.attempts.size(),
      std::ranges::count_if(tuning.attempts, std::not_fn(&Result::ok), &Attempt::result));
  if (tuning.default_seconds != 0) text += row("default", tuning.default_seconds, tuning.attempts.front());
  if (!tuning.message.empty()) return fmt::format("{}  nothing could be timed: {}\n", text, tuning.message);
  if (!tuning.winner) return text + "  nothing beat it beyond the noise, so nothing was stored\n";
  return fmt::format("{}{}  stored in {}\n", text, row("winner", tuning.winner->seconds(), *tuning.winner),
                     tuning.tuning_file.string());
}

std::string describe_kernel_search(const Tuning& tuning, const Console& console) {
  Table table{{"values", ">kernel", ">noise", "outcome"}};
  std::string remarks;
  for (const auto& [configuration, defines, result] : tuning.attempts) {
    const std::string label = fmt::to_string(fmt::join(defines, " "));
    table.rows.push_back({label, result.ok() ? describe_seconds(result.kernel.median()) : "-",
                          result.ok() ? fmt::format("{:.1f}%", 100 * result.kernel.noise()) : "-",
                          std::string(name_of(result.status))});
    if (!result.ok()) remarks += fmt::format("  {}: {}\n", label, console.with_flags(result.message));
  }
  if (tuning.winner) {
    remarks += fmt::format("best: -D {}{}\n", fmt::join(tuning.winner->defines, " -D "),
                           tuning.winner->defines == tuning.attempts.front().defines
                               ? " (nothing beat the first beyond the noise, when timed again beside it)"
                               : "");
  }
  if (!tuning.tuning_file.empty())
    remarks += fmt::format("stored in {}, for `run --tuned`\n", tuning.tuning_file.string());
  return fmt::format("{} on {}: {} of {} tried\n{}{}", tuning.problem, tuning.device, tuning.attempts.size(),
                     tuning.combinations, to_text(table), remarks);
}

void note_ignored_flags(const Invocation& invocation, bool is_kernel) {
  std::vector<Setting> ignored = with_kernel_settings({});
  if (is_kernel) {
    ignored = {{"variant"}, {"parameters"}, {"from_scratch"}};
    for (const Settings of_cases = invocation.case_settings(); const auto& [name, values] : of_cases.all())
      ignored.push_back({name});
  }
  for (const Setting& setting : ignored) {
    if (!invocation.has(setting.name) || setting.name == "timeout") continue;
    invocation.console.note(fmt::format("{} was ignored: it is for tuning {}", flag_of(setting.name),
                                        is_kernel ? "a workload" : "a .cl or .cu file"));
  }
}

// Unless it is named: it is not meant to be fast.
void leave_out_serial(const Invocation& invocation, std::vector<Device>& devices) {
  if (invocation.selector("all") == "all")
    std::erase_if(devices, [](const Device& device) { return device.info().capabilities().is_reference; });
}

std::vector<Tuning> tune_kernel(Invocation& invocation, TuneOptions options) try {
  for (const auto& [name, values] : invocation.assignments("defines_to_try", "NAME=VALUE,VALUE..."))
    options.defines_to_try.emplace_back(name, Settings{{name, values}}.list(name));
  std::vector<Tuning> done;
  options.on_tuned = [&](const Tuning& tuning) {
    invocation.console.print(describe_kernel_search(tuning, invocation.console));
    done.push_back(tuning);
  };
  const KernelJob job = kernel_job(invocation, invocation.texts("workloads"));
  std::vector<Device> devices = devices_for(invocation, language_of(job.files()) == Language::cuda);
  leave_out_serial(invocation, devices);
  // Unless the user chose, a device that lacks a feature is left out. If all are, the host takes their place.
  const double seconds = options.seconds;
  while (done.size() < devices.size()) {
    const std::vector<Device> remaining(devices.begin() + std::ssize(done), devices.end());
    options.seconds = seconds * static_cast<double>(remaining.size()) / static_cast<double>(devices.size());
    try {
      tune(remaining, job, options);
      break;
    } catch (const MissingFeature& refusal) {
      if (!may_add_host(invocation, job, devices)) throw;
      devices.erase(devices.begin() + std::ssize(done));
      invocation.console.note(fmt::format("{}, because {}",
                                          devices.empty() ? "tuning on openmp" : "leaving a device out",
                                          without_log(refusal)));
      if (devices.empty()) devices = {invocation.runtime().device("openmp")};
    }
  }
  return done;
} catch (const MissingArguments& missing) {
  show_usage(invocation, invocation.texts("workloads"), missing);
  throw;
}

std::vector<Tuning> tune_workloads(Invocation& invocation, TuneOptions options) {
  if (invocation.has("defines_to_try"))
    throw InputError("--try is for a .cl or .cu file; a workload knows its own parameters");
  options.on_tuned = [&](const Tuning& tuning) {
    invocation.console.print(describe_workload_search(tuning));
  };
  std::vector<Device> devices = invocation.runtime().devices(invocation.selector("all"));
  leave_out_serial(invocation, devices);
  return tune(devices, invocation.workloads(), options);
}

ExitStatus run_tune(Invocation& invocation) {
  const std::string name = invocation.word("workloads");
  const std::string first = invocation.has("workloads") ? invocation.texts("workloads").front() : "";
  const bool is_saved =
      std::ranges::count(builtin_workloads(), first, &Workload::name) == 0 && names_capture(first);
  const bool is_kernel = is_saved || name.ends_with(".cl") || language_of({name}) == Language::cuda;
  note_ignored_flags(invocation, is_kernel);
  TuneOptions options{.seconds = invocation.real("seconds", TuneOptions().seconds),
                      .settings = invocation.case_settings(),
                      .start = invocation.configuration(),
                      .from_scratch = invocation.has("from_scratch"),
                      .monitor = invocation.monitor};
  if (invocation.has("timeout")) options.timeout = invocation.real("timeout");
  const std::vector<Tuning> tunings = (is_kernel ? tune_kernel : tune_workloads)(invocation, options);

  Json results = Json::array();
  for (const Tuning& tuning : tunings) results.push_back(Json::parse(to_json(tuning)));
  invocation.console.add("results", results);
  invocation.console.add("tuning_file", default_tuning_file().string());
  if (invocation.monitor.stop.stop_requested()) throw Cancelled("tuning was stopped");
  const auto failures =
      std::ranges::count_if(tunings, [](const Tuning& tuning) { return !tuning.message.empty(); });
  if (is_kernel && failures != 0) throw CheckError("no values gave the expected output");
  if (std::cmp_equal(failures, tunings.size()))
    throw UnsupportedError("nothing could be tuned: " + tunings.at(0).message);
  return kDone;
}

}  // namespace

Command tune_command() {
  std::vector<Setting> settings = with_case_settings(
      ", or .cl or .cu files of your own, or a saved launch",
      {{"seconds", "X", "The time to spend in all (default 60)"},
       {"from_scratch", "", "Start only from --variant and --set, not from shipped values", Kind::toggle},
       {"defines_to_try", "NAME=A,B,...", "Your kernel: values of a macro to try", Kind::repeated}});
  std::ranges::copy_if(with_kernel_settings({}), std::back_inserter(settings),
                       std::not_fn(&Setting::positional));
  return {"tune", "Search for the fastest variant and parameters on each device",
          "matmul -d opencl --seconds 60", settings, run_tune};
}

}  // namespace polykern::cli
