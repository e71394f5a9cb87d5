// `run` and `compare`, for the user's own kernel.
#include "kernel_flags.hpp"

namespace polykern::cli {
namespace {

const Setting kTuned{"tuned", "", "Use what `tune` stored for this source and device; -D and --local win",
                     Kind::toggle};
const Setting kDiffImage{"diff_image", "FILE", "If an output differs, save a PNG of where"};

// Unless the user chose, the others are tried in turn if the best device lacks a feature. The host is last.
KernelRun run_where_possible(Invocation& invocation, const KernelJob& job) {
  const Runtime& runtime = invocation.runtime();
  const std::string selector = invocation.selector("auto");
  if (job.oclgrind || (job.debug && selector == "auto"))  // the simulator needs no driver
    return run(runtime.device("serial"), job, invocation.monitor);
  if (selector != "auto") return run(runtime.team(selector), job, invocation.monitor);
  const Device best = invocation.kernel_device(invocation.texts("file"));
  try {
    return run(best, job, invocation.monitor);
  } catch (const MissingFeature& refusal) {
    std::string reasons = refusal.what();
    const auto add_reason = [&](const Device& device, const Error& error) {
      reasons += fmt::format("\n{} cannot run it either: {}", device.info().id, error.what());
    };
    for (const Device& other : runtime.devices()) {
      if (other == best || other.info().capabilities().is_reference) continue;
      try {
        KernelRun done = run(other, job, invocation.monitor);
        invocation.console.note(fmt::format("ran on {}, because {}", other.info().id, without_log(refusal)));
        return done;
      } catch (const UnsupportedError& error) {
        add_reason(other, error);
      } catch (const BuildError& error) {
        add_reason(other, error);
      }
    }
    throw MissingFeature(reasons);
  }
}

ExitStatus run_kernel(Invocation& invocation) try {
  Console& console = invocation.console;
  invocation.monitor.on_printed = [&](std::string_view printed) {
    console.print(printed);
    console.add("printed", printed);
  };
  // So that the JSON has the times even if comparing or saving the outputs fails.
  invocation.monitor.on_results = [&](const auto& results) {
    console.add_json(to_json(KernelRun{results[0]}));
  };
  const KernelJob job = kernel_job(invocation, invocation.texts("file"));
  const KernelRun done = run_where_possible(invocation, job);
  const Result& result = done.result;
  console.add_json(to_json(done));
  if (!result.ok()) throw CheckError(result.message);
  console.summary(
      fmt::format("{}, {} of {}: kernel {}, total {}, build {}{}",
                  result.report.shares.size() > 1 ? describe_shares(result.report.shares)
                                                  : fmt::format("{} ({})", result.device, result.device_name),
                  result.workload, result.report.variant, describe_seconds(result.kernel.median()),
                  describe_seconds(result.total.median()), describe_seconds(result.report.build_seconds),
                  result.verification.empty() ? "" : ", verified " + result.verification));
  return kDone;
} catch (const MissingArguments& missing) {
  return show_usage(invocation, invocation.texts("file"), missing);
}

std::vector<std::string> row_of(const Result& result) {
  std::vector<std::string> row{result.device, result.report.variant};
  if (!result.ok()) {
    row.resize(row.size() + 6, "-");
    row.emplace_back(result.status == Status::mismatch ? "NO" : name_of(result.status));
    return row;
  }
  const Json details = Json::parse(to_json(result.details));
  row.insert(row.end(),
             {describe_seconds(result.report.build_seconds), describe_seconds(result.kernel.median()),
              fmt::format("{:.1f}%", 100 * result.kernel.noise()), describe_seconds(result.total.median()),
              details.contains("registers") ? details.at("registers").dump() : "",
              describe_bytes(details.at("local_memory_bytes")),
              result.verification.empty() ? "(reference)" : "yes"});
  return row;
}

// A table, and below it what went wrong or was unexpected.
std::string describe_comparison(const std::vector<Result>& results, const Console& console,
                                const std::string& between = {}, const std::filesystem::path& twin = {}) {
  Table table{
      {"device", "source", ">build", ">kernel", ">noise", ">total", ">registers", ">local", "agrees"}};
  std::string remarks = between;
  for (const Result& result : results) {
    table.rows.push_back(row_of(result));
    const std::string label = result.device + (result.report.variant == twin.filename() ? " (twin)" : "");
    for (const std::string& note : result.report.notes)
      remarks += fmt::format("{}: {}\n", label, console.with_flags(note));
    if (!result.message.empty())
      remarks += fmt::format("{}: {}\n", label, console.with_flags(result.message));
  }
  return to_text(table) + remarks;
}

ExitStatus compare_capture(Invocation& invocation) {
  Console& console = invocation.console;
  const std::vector<SavedLaunch> launches = saved_launches(invocation, invocation.texts("file"));
  invocation.monitor.on_results = [&](const std::vector<Result>& results) {
    console.print(fmt::format("{}\n{}\n", to_text(results.front().parameters.front().value),
                              describe_comparison(results, console)));
  };
  const Replay replay = compare(invocation.runtime().devices(invocation.selector("all")), launches,
                                invocation.real("seconds", 0.5), invocation.monitor);
  Table table{{"launch", "fastest", "differs on", "did not run on"}};
  bool ran_everywhere = true;
  Json listed = Json::array();
  for (const auto& [name, kernel, fastest, differs_on, failed_on] : replay.launches) {
    table.rows.push_back({name, fastest.empty() ? "-" : fastest, fmt::to_string(fmt::join(differs_on, ", ")),
                          fmt::to_string(fmt::join(failed_on, ", "))});
    ran_everywhere &= failed_on.empty();
    listed.push_back({{"name", name},
                      {"kernel", kernel},
                      {"fastest", fastest},
                      {"differs_on", differs_on},
                      {"failed_on", failed_on}});
  }
  const Replay::Launch* const first = replay.first_difference();
  console.print(to_text(table));
  console.print(first == nullptr
                    ? (ran_everywhere
                           ? "no answer differs\n"
                           : "no answer differs where one was given, but some launches did not run\n")
                    : fmt::format("the first kernel whose answer differs is {} ({}), on {}\n", first->kernel,
                                  first->name, fmt::join(first->differs_on, ", ")));
  console.add("launches", listed);
  console.add("first_difference", first == nullptr ? Json() : Json(first->name));
  return invocation.conclude(replay.results);
}

ExitStatus run_compare(Invocation& invocation) try {
  invocation.check_results_output();
  if (invocation.has("file") && names_capture(invocation.texts("file").front()))
    return compare_capture(invocation);
  const KernelJob job = kernel_job(invocation, invocation.texts("file"));
  const auto compare_on = [&](const std::vector<Device>& devices) {
    return compare(devices, job, invocation.real("seconds", 0.5), invocation.monitor);
  };
  std::vector<Device> devices = devices_for(invocation);
  Results all = compare_on(devices);
  if (may_add_host(invocation, job, devices) && all.count(Status::unsupported) == all.results.size()) {
    devices = invocation.runtime().devices("openmp,serial");
    const Results refused = std::exchange(all, compare_on(devices));
    all.results.insert(all.results.begin(), refused.results.begin(), refused.results.end());
    all.machine.devices.insert(all.machine.devices.begin(), refused.machine.devices.begin(),
                               refused.machine.devices.end());
  }
  // As typed, so that `diff` pairs it with earlier files.
  for (Result& result : all.results)
    std::ranges::find(result.parameters, "defines", &Field::key)->value = invocation.texts("defines");
  std::string text = describe_comparison(
      all.results, invocation.console,
      all.reference->empty() ? "" : "\nthe reference is " + *all.reference + '\n', job.cuda);
  if (may_add_host(invocation, job, devices)) {
    text += "to compare with the host too, add: -d ";
    for (const Device& device : devices) text += device.info().id + ',';
    text += "openmp,serial\n";
  }
  invocation.console.print(text);
  return invocation.conclude(all);
} catch (const MissingArguments& missing) {
  return show_usage(invocation, invocation.texts("file"), missing);
}

}  // namespace

Command run_command() {
  return {
      "run", "Run your own OpenCL C or CUDA kernel, with no host code",
      "scale.cl --global 1024 --arg in:x.npy --arg out:y.npy:f32:1024 --arg 0.5",
      with_kernel_settings(
          {{"divide", "PARAM[,PARAM...]",
            "With -d a+b: the arrays that divide along the last axis of the range", Kind::repeated},
           {"debug", "", "On serial, under `gdb --args`: stop on the kernel's lines and see its variables",
            Kind::toggle},
           {"oclgrind", "", "Run in Oclgrind, which finds races and any access out of bounds", Kind::toggle},
           kTuned,
           kDiffImage}),
      run_kernel};
}

Command compare_command() {
  return {
      "compare", "Run your own kernel on every device, and compare answers and times",
      "scale.cl --global 1048576 --arg random:f32:1048576 --arg out:y.npy:f32:1048576 --arg 0.5",
      with_kernel_settings({{"cuda", "FILE", "A hand-written CUDA twin, to run beside it"},
                            {"cuda_kernel", "NAME", "The twin's kernel, such as 'blur<float>'"},
                            {"cuda_arguments", "ARG", "The twin's arguments, if they differ", Kind::repeated},
                            {"seconds", "X", "The most to spend sampling each row (default 0.5)"},
                            kTuned,
                            kDiffImage,
                            kResultsOutput}),
      run_compare};
}

}  // namespace polykern::cli
