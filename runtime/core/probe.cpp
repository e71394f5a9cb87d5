#include "runtime/core/probe.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <polykern/error.hpp>

#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/library.hpp"
#include "runtime/os/system.hpp"

namespace polykern::core {
namespace {

constexpr double kDefaultSeconds = 7;
// A hang may be a busy machine's, and a crash cured by a reboot, so a failure is soon tried again.
constexpr std::time_t kFailureSeconds = 600;

double probe_seconds() {
  const std::string chosen = os::environment("POLYKERN_PROBE_SECONDS");
  double seconds = kDefaultSeconds;
  std::from_chars(chosen.data(), chosen.data() + chosen.size(), seconds);
  return seconds;
}

std::filesystem::path folder_of_verdicts(const RuntimeOptions& options) {
  const std::filesystem::path cache = options.cache_folder.value_or(ProgramCache::default_folder());
  return cache.empty() ? cache : cache / "drivers";
}

// A verdict is a line for each fact: a word, a space and the text.
std::string line(std::string_view word, std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return fmt::format("{} {}\n", word, text);
}

std::vector<std::string> values_of(std::string_view lines, const std::string& word) {
  std::vector<std::string> values;
  for (const std::string& each : split(lines, '\n')) {
    if (each.starts_with(word + ' ')) values.push_back(each.substr(word.size() + 1));
  }
  return values;
}

DriverVerdict parsed(std::string_view lines) {
  return {joined(values_of(lines, "failure")), joined(values_of(lines, "error")), values_of(lines, "file"),
          values_of(lines, "device")};
}

std::string identity_of(const std::vector<std::string>& files) {
  std::string all;
  for (const std::string& file : files) all += os::file_identity(file) + '\n';
  return digest(all);
}

bool still_holds(std::string_view lines) {
  const DriverVerdict verdict = parsed(lines);
  const std::time_t age = std::time(nullptr) - std::atoll(joined(values_of(lines, "time")).c_str());
  return joined(values_of(lines, "identity")) == identity_of(verdict.files) &&
         (verdict.failure.empty() || (age >= 0 && age < kFailureSeconds));
}

}  // namespace

Prober::Prober(const RuntimeOptions& options)
    : worker_(options.worker), verdicts_(folder_of_verdicts(options)), seconds_(probe_seconds()) {}

DriverVerdict Prober::verdict(const std::string& backend, const std::vector<std::string>& libraries,
                              const Isolate& isolate) const {
  if (!(seconds_ > 0)) return {};
  const std::string request = joined(libraries, "\n");
  const std::string key =
      digest(joined({backend, request, os::host_name(), os::system_name(),
                     os::environment(os::kLibraryPathVariable), os::environment("POLYKERN_OPENCL_LIBRARY")},
                    "\n"));
  if (const auto known = verdicts_.find(key); known && still_holds(known->binary))
    return parsed(known->binary);

  log(LogLevel::info, "trying {} in a worker", joined(libraries));
  Worker::Answer answer;
  try {
    const Worker worker(worker_);
    answer = worker.run(
        {"list-" + backend, request, seconds_, isolate ? isolate(worker.folder()) : os::Variables()});
  } catch (const Error& error) {
    log(LogLevel::warning, "drivers are loaded untried: {}", error.what());
    return {};
  }
  std::string lines = answer.reply;
  if (!answer.failure.empty()) {
    const std::string last_words = split(trimmed(answer.errors), '\n').back();
    lines = line("failure", answer.failure +
                                (last_words.empty() ? "" : fmt::format(", saying \"{:.200}\",", last_words)));
    for (const std::string& library : libraries) lines += line("file", library);
  }
  DriverVerdict fresh = parsed(lines);
  // What it lacks may be installed at any time, with no change to its own file.
  if (fresh.load_error.empty())
    verdicts_.store({key, joined(libraries),
                     lines + line("identity", identity_of(fresh.files)) +
                         line("time", std::to_string(std::time(nullptr)))});
  return fresh;
}

Screening Prober::screen_whole(const std::string& backend, const std::filesystem::path& library) const {
  const std::string failure = library.empty() ? "" : verdict(backend, {library}).failure;
  if (failure.empty()) return {};
  return {{{fmt::format("the {} driver {} {} while listing its devices, and is left out", backend,
                        library.string(), failure),
            "reboot, or reinstall that driver; then run `polykern doctor`"}},
          true};
}

void Prober::forget() const {
  for (const std::string& key : verdicts_.keys()) verdicts_.evict(key);
}

std::string probe_reply(const std::string& request, const Discovery& found) {
  std::string lines;
  for (const std::string& name : split(request, '\n')) {
    const os::Library library{name};
    lines += library.loaded() ? line("file", library.path()) : line("error", library.error());
  }
  for (const Discovery::Found& device : found.devices) lines += line("device", device.info.name);
  return lines;
}

Discovery discover_after(const Screening& screening, const std::function<Discovery()>& discover) {
  Discovery found;
  if (!screening.leave_out) {
    const os::ScopedVariables only_the_healthy(
        screening.variables);  // a loader reads them once, as it starts
    found = discover();
  }
  for (const Problem& problem : screening.problems) {
    log(screening.leave_out || screening.folder ? LogLevel::warning : LogLevel::info, "{}", problem.what);
    found.problems.push_back(problem);
    found.why_none = problem.what;
  }
  return found;
}

}  // namespace polykern::core
