#include "runtime/core/probe.hpp"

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

POLYKERN_JSON(DriverVerdict, failure, load_error, files, devices)

namespace {

constexpr double kDefaultSeconds = 7;
// A hang may be a busy machine's, and a crash cured by a reboot, so a failure is soon tried again.
constexpr std::time_t kFailureSeconds = 600;

// Unlike the other variables, it was released taking any text.
double probe_seconds() {
  const std::string chosen = os::environment("POLYKERN_PROBE_SECONDS");
  double seconds = kDefaultSeconds;
  std::from_chars(chosen.data(), chosen.data() + chosen.size(), seconds);
  return seconds;
}

std::filesystem::path folder_of_verdicts(const RuntimeOptions& options) {
  const std::filesystem::path cache = ProgramCache::of(options).folder();
  return cache.empty() ? cache : cache / "drivers";
}

std::string identity_of(const std::vector<std::string>& files) {
  std::string all;
  for (const std::string& file : files) all += os::file_identity(file) + '\n';
  return digest(all);
}

bool still_holds(const Json& known) {
  const DriverVerdict verdict = known;
  const std::time_t age = std::time(nullptr) - known.value("time", std::time_t{0});
  return known.value("identity", "") == identity_of(verdict.files) &&
         (verdict.failure.empty() || (age >= 0 && age < kFailureSeconds));
}

}  // namespace

Prober::Prober(const RuntimeOptions& options)
    : options_(options), verdicts_(folder_of_verdicts(options)), seconds_(probe_seconds()) {}

DriverVerdict Prober::verdict(const std::string& backend, const std::vector<std::string>& libraries,
                              const Isolate& isolate) const {
  if (!(seconds_ > 0)) return {};
  const std::string key =
      digest(joined({backend, joined(libraries), std::string(version()), os::host_name(), os::system_name(),
                     os::environment(os::kLibraryPathVariable), os::environment("POLYKERN_OPENCL_LIBRARY")},
                    "\n"));
  if (const auto entry = verdicts_.find(key)) {
    const Json known = Json::parse(entry->binary, nullptr, false);
    if (known.is_object() && still_holds(known)) return known;
  }

  log(LogLevel::info, "trying {} in a worker", joined(libraries));
  DriverVerdict fresh{.files = libraries};
  try {
    const Worker worker(options_);
    const Worker::Reply reply =
        worker.run({backend, libraries, seconds_, isolate ? isolate(worker.folder()) : os::Variables()});
    const std::string last_words = split(trimmed(reply.errors), '\n').back();
    fresh.failure =
        reply.failure + (last_words.empty() ? "" : fmt::format(", saying \"{:.200}\",", last_words));
    if (reply.failure.empty()) fresh = reply.output();
  } catch (const Error& error) {
    log(LogLevel::warning, "drivers are loaded untried: {}", error.what());
    return {};
  }
  // A missing dependency may be installed at any time, with no change to the driver's own file.
  if (!fresh.load_error.empty()) return fresh;
  Json known = fresh;
  known.update({{"identity", identity_of(fresh.files)}, {"time", std::time(nullptr)}});
  verdicts_.store({key, joined(libraries), json_text(known)});
  return fresh;
}

Screening Prober::screen_whole(const std::string& backend, const std::filesystem::path& library) const {
  const std::string failure = library.empty() ? "" : verdict(backend, {library.string()}).failure;
  if (failure.empty()) return {};
  return {{{fmt::format("the {} driver {} {} while listing its devices, and is left out", backend,
                        library.string(), failure),
            "reboot, or reinstall that driver; then run `polykern doctor`"}},
          true};
}

void Prober::forget() const {
  for (const std::string& key : verdicts_.keys()) verdicts_.evict(key);
}

Json probe_task(const Task& task, const Discovery& found) {
  DriverVerdict verdict;
  std::vector<std::string> errors;
  for (const std::string name : task.input) {
    const os::Library library{name};
    library.loaded() ? verdict.files.push_back(library.path().string()) : errors.push_back(library.error());
  }
  verdict.load_error = joined(errors);
  for (const Discovery::Found& device : found.devices) verdict.devices.push_back(device.info.name);
  return verdict;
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
