#include "invocation.hpp"

#include <polykern/process.hpp>

#include "flag_names.hpp"

namespace polykern::cli {
namespace {

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code unknown;  // writing to such a path says what is wrong with it
  const std::filesystem::path found =
      std::filesystem::weakly_canonical(std::filesystem::current_path() / path, unknown);
  return unknown ? path : found;
}

}  // namespace

Invocation::Invocation(Settings settings, Console& output, std::stop_token stop, const Cluster* ranks)
    : Settings(std::move(settings)),
      console(output),
      monitor{std::move(stop), std::bind_front(&Console::progress, &output),
              std::bind_front(&Console::note, &output)},
      cluster(ranks) {
  monitor.on_results = [&output, separator = ""](const std::vector<Result>& results) mutable {
    output.print(std::exchange(separator, "\n") + to_text(output.with_flags(results)));
  };
  if (has("trace")) check_output(text("trace"), {".json"});
  if (has("trace") && has("output") && resolved(text("trace")) == resolved(text("output")))
    throw InputError(fmt::format("--output and --trace name the same file, {}", text("trace")));
  runtime_options();  // a bad value is refused before any file is read
}

RuntimeOptions Invocation::runtime_options() const {
  constexpr unsigned kMostThreads = 4096;
  return {.threads = static_cast<unsigned>(
              count("threads", cluster == nullptr ? 0 : cluster->threads_for_rank(), 1, kMostThreads)),
          .memory_limit = bytes("memory_limit"),
          .trace = has("trace"),
          .probe_drivers = true,
          .worker = executable_path()};
}

const Runtime& Invocation::runtime() {
  if (!runtime_) runtime_.emplace(runtime_options());
  return *runtime_;
}

std::string Invocation::selector(std::string_view otherwise) const {
  const char* chosen = std::getenv("POLYKERN_DEVICE");
  return word("device", chosen == nullptr || *chosen == 0 ? otherwise : chosen);
}

Team Invocation::team() {
  if (cluster != nullptr) return cluster->team_for(runtime(), selector("auto"));
  if (selector("auto") != "auto") return runtime().team(selector("auto"));
  const Choice choice = runtime().automatic();
  if (choice.device.info().capabilities().runs_host_code)
    console.note(fmt::format("running on {}, because {}", choice.device.info().id, choice.reason));
  return choice.device;
}

Device Invocation::kernel_device(const std::vector<std::string>& files) {
  if (selector("auto") != "auto") return runtime().device(selector("auto"));
  if (language_of({files.begin(), files.end()}) == Language::cuda) return runtime().device("cuda");
  // For a workload `openmp` beats an emulated device, but a kernel goes to any driver first.
  const auto has_driver = [](const Device& device) { return device.info().runs_kernels(); };
  const Device best = runtime().automatic().device;
  if (has_driver(best)) return best;
  if (std::ranges::any_of(runtime().devices(), has_driver)) return runtime().device("opencl");
  console.note(fmt::format("using {}, because {}", best.info().id, runtime().automatic().reason));
  return best;
}

BuildOptions Invocation::build_options() const {
  BuildOptions options{.opencl_options = text("opencl_options"), .cuda_options = text("cuda_options")};
  for (const std::string& macro : texts("defines")) {
    const std::size_t equals = macro.find('=');
    options.defines.emplace_back(macro.substr(0, equals),
                                 equals == std::string::npos ? "1" : macro.substr(equals + 1));
  }
  for (const std::string& folder : texts("include_folders")) options.include_folders.emplace_back(folder);
  return options;
}

Configuration Invocation::configuration() const {
  Configuration chosen{word("variant")};
  for (const auto& [name, value] : assignments("parameters", "NAME=NUMBER"))
    chosen.parameters[name] = static_cast<std::int64_t>(Settings{{name, value}}.count(name));
  return chosen;
}

std::vector<Workload> Invocation::workloads() const {
  std::vector<Workload> named;
  for (const std::string& name : texts("workloads")) named.push_back(builtin_workload(name));
  return named.empty() ? builtin_workloads() : named;
}

Settings Invocation::case_settings() const {
  Settings chosen;
  if (has("size")) chosen.set("size", texts("size"));
  for (const Workload& workload : builtin_workloads()) {
    for (const Setting& setting : workload.settings) {
      if (has(setting.name)) chosen.set(setting.name, texts(setting.name));
    }
  }
  return chosen;
}

Defines Invocation::assignments(const std::string& name, std::string_view form) const {
  Defines found;
  for (const std::string& text : texts(name)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("{} takes {}, not \"{}\"", flag_of(name), form, text));
    found.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  }
  return found;
}

void Invocation::check_results_output() const {
  if (has("output")) check_output(text("output"), {".json", ".csv", ".md", ".html"});
}

ExitStatus Invocation::conclude(Results results) {
  results.results = console.with_flags(results.results);
  results.notes = console.notes();
  console.add_json(to_json(results));
  if (results.count(Status::ok) + results.count(Status::mismatch) == 0) {
    throw UnsupportedError((results.reference ? "the kernel ran on no device" : "nothing could be measured") +
                           (results.results.empty() ? "" : ": " + results.results.front().message));
  }
  if (has("output")) report(text("output"), {results});
  return results.count(Status::mismatch) != 0 ? kCheckFailed
         : results.count(Status::failed) != 0 ? kDeviceFailed
                                              : kDone;
}

void Invocation::finish() {
  if (has("trace") && (cluster == nullptr || cluster->is_root())) runtime().write_trace(text("trace"));
}

}  // namespace polykern::cli
