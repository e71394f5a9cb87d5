#include <polykern/process.hpp>
#include <thread>

#include "completion.hpp"
#include "flag_names.hpp"
#include "invocation.hpp"
#include "man_page.hpp"
#include "parse.hpp"

namespace polykern::cli {
namespace {

// Work that has not stopped by then is stuck in a driver, and is abandoned.
constexpr std::chrono::milliseconds kGraceAfterInterrupt{700};

void set_verbosity(const Settings& settings, Console& console) {
  console.set_quiet(settings.has("quiet"));
  const std::size_t verbosity = settings.texts("verbose").size();
  if (verbosity != 0) {
    set_log_level(verbosity == 1 ? LogLevel::info : LogLevel::debug);
  } else if (const char* chosen = std::getenv("POLYKERN_LOG");
             (chosen == nullptr || *chosen == 0) && !settings.has("quiet")) {
    set_log_level(LogLevel::warning);
  }
}

ExitStatus run(int argc, char** argv, Console& console, const std::stop_token& stop,
               std::optional<Cluster>& cluster) {
  const std::vector<Command> all = commands();
  Parsed parsed = parse(all, argc, argv);
  if (parsed.command == nullptr) {
    console.print(parsed.help);
    console.add("help", parsed.help);
    return kDone;
  }
  if (parsed.command->runs_program) console.leave_standard_output();
  set_verbosity(parsed.settings, console);
  const std::vector<Setting> of_run{{"oclgrind"}};  // which advice in other commands names too
  for (const std::vector<Setting>& settings : {of_run, common_settings(), parsed.command->settings}) {
    for (const Setting& setting : settings)
      console.spell(setting.name, setting.positional ? setting.name : flag_of(setting.name));
  }
  if (parsed.settings.has("mpi")) {
    cluster.emplace([&](std::string_view failure) {
      console.mute(false);
      console.close(failure);
    });
    console.mute(!cluster->is_root());
  }
  Invocation invocation(std::move(parsed.settings), console, stop, cluster ? &*cluster : nullptr);
  const ExitStatus status = parsed.command->run(invocation);
  if (!parsed.command->runs_program) invocation.finish();
  if (cluster) cluster->finish();
  return status;
}

ExitStatus run_and_report(int argc, char** argv, Console& console, const std::stop_token& stop) {
  std::optional<Cluster> cluster;
  const auto failure = [&](std::string_view message, ExitStatus status) {
    if (cluster) cluster->fail(message, status);
    console.close(message);
    return status;
  };
  try {
    const ExitStatus status = run(argc, argv, console, stop, cluster);
    return console.close() ? status : kBadInput;
  } catch (const Cancelled&) {
    return failure("interrupted", kInterrupted);
  } catch (const CheckError& error) {
    return failure(error.what(), kCheckFailed);
  } catch (const ProgramNotStarted& error) {
    return failure(error.what(), static_cast<ExitStatus>(error.status));
  } catch (const InputError& error) {
    return failure(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return failure("the host is out of memory", kDeviceFailed);
  } catch (const std::exception& error) {
    return failure(error.what(), kDeviceFailed);
  }
}

}  // namespace
}  // namespace polykern::cli

int main(int argc, char** argv) {
  using namespace polykern;
  // These serve other programs, so the help does not list them.
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "worker" && argc == 3) serve_worker(argv[2]);  // see RuntimeOptions::worker
  if (first == "complete") cli::complete(cli::commands(), {argv + 2, argv + argc});
  if (first == "man-page") return std::fputs(cli::man_page(cli::commands()).c_str(), stdout) < 0 ? 1 : 0;
  prepare_console();
  // Found before parsing, so that bad usage is reported as JSON too. Never destroyed: the interrupt may come
  // last.
  static auto* const console = new cli::Console(cli::asks_for_json(argc, argv));
  std::stop_source stop;
  on_interrupt([stop]() mutable {
    stop.request_stop();
    std::this_thread::sleep_for(cli::kGraceAfterInterrupt);
    console->close("interrupted");
    exit_now(cli::kInterrupted);
  });
  return cli::run_and_report(argc, argv, *console, stop.get_token());
}
