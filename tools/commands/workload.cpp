#include "invocation.hpp"

namespace polykern::cli {
namespace {

// The line that every computing command ends with.
std::string summary_of(Invocation& invocation, const FileResult& result) {
  const Report& done = result.report;
  const std::string who =
      done.shares.size() > 1 || invocation.cluster != nullptr
          ? describe_shares(done.shares)
          : fmt::format("{} ({})", done.device, invocation.runtime().device(done.device).info().name);
  return fmt::format("{}, variant {}{}: kernel {}, total {}{}{}", who, done.variant,
                     done.pieces > 1 ? fmt::format(", {} pieces", done.pieces) : "",
                     describe_seconds(done.kernel_seconds), describe_seconds(done.total_seconds),
                     done.build_seconds > done.total_seconds / 10
                         ? fmt::format(" ({} to open and build)", describe_seconds(done.build_seconds))
                         : "",
                     result.verified_by.empty() ? "" : fmt::format(", verified ({})", result.verified_by));
}

ExitStatus run_on_files(const FileOperation& operation, Invocation& invocation) {
  Console& console = invocation.console;
  const auto [variant, parameters] = invocation.configuration();
  const CallOptions call{variant, parameters, invocation.monitor.stop,
                         std::bind_front(&Console::progress, &console, "working")};
  FileResult result;
  try {
    operation.run(invocation,
                  {[&] { return invocation.team(); }, call, invocation.monitor, invocation.cluster}, result);
  } catch (const CheckError&) {
    console.add_json(to_json(result.fields));
    throw;
  }
  console.add_json(to_json(result.fields));
  console.add_json(to_json(result.report));
  if (!result.answer.empty()) console.print(result.answer + '\n');
  for (const std::string& note : result.report.notes) console.note(note);
  console.summary(summary_of(invocation, result));
  return kDone;
}

}  // namespace

Command workload_command(const Workload& workload) {
  const FileOperation& operation = workload.on_files.value();
  std::vector<Setting> settings = operation.settings;
  if (operation.runs_on_cluster) settings.push_back(kMpi);
  return {workload.name, operation.summary, operation.example, with_variant_settings(settings),
          std::bind_front(run_on_files, operation)};
}

}  // namespace polykern::cli
