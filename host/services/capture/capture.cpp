#include <fmt/core.h>

#include "host/services/capture/index.hpp"
#include "host/services/capture/known_sources.hpp"
#include "host/services/capture/save.hpp"
#include "host/services/record/json.hpp"
#include "host/services/record/launcher.hpp"
#include "host/services/record/variables.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {

POLYKERN_JSON(Capture::Saved, name, kernel, launch, bytes, has_result)

namespace services {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kKnownSourceBytes = 64 * core::kMiB;

// Made before the program runs, so that a bad path costs no run. If it was new and stays empty, it goes
// again.
class CaptureFolder {
 public:
  explicit CaptureFolder(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    is_new_ = fs::create_directories(path_, error);
    if (error || !os::is_writable_folder(path_)) {
      throw InputError(fmt::format("cannot save launches in {}: {}", path_.string(),
                                   error ? error.message() : "it cannot be written"));
    }
    if (!os::entries_of(path_).empty())
      throw InputError(fmt::format("{} is not empty: remove it, or name a new folder", path_.string()));
  }
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  ~CaptureFolder() {
    if (std::error_code has_files; is_new_) fs::remove(path_, has_files);
  }

 private:
  fs::path path_;
  bool is_new_;
};

struct StagedLaunch {
  fs::path folder;
  recording::SeenLaunch seen;
};

std::vector<StagedLaunch> staged_launches(const fs::path& staging) {
  std::vector<StagedLaunch> launches;
  for (const fs::path& folder : os::entries_of(staging / recording::kLaunchesFolder)) {
    if (!fs::exists(folder / recording::kLaunchFile)) continue;
    launches.push_back({folder, core::Json::from_cbor(os::read_file(folder / recording::kLaunchFile))});
  }
  std::ranges::sort(launches, {}, [](const StagedLaunch& launch) { return launch.seen.time; });
  return launches;
}

// Empty if its arguments were.
std::string why_not_read(const StagedLaunch& launch, const CaptureOptions& options) {
  using Origin = recording::SeenProgram::Origin;
  const recording::SeenLaunch& seen = launch.seen;
  if (seen.program.origin == Origin::binary)
    return "it came from a binary whose source was never seen; clear the program's cache, and capture again";
  if (seen.program.origin == Origin::other) return "it has no OpenCL C source: it is SPIR-V, or built in";
  if (seen.is_over_limit) {
    return fmt::format("its {} would take the capture past {}; raise `size_limit`, or name fewer kernels",
                       describe_bytes(seen.bytes), describe_bytes(options.size_limit));
  }
  if (!seen.failure.empty()) return seen.failure;
  return fs::exists(launch.folder / marker_file(recording::Moment::before))
             ? ""
             : "the program ended before it ran";
}

void save_all(const fs::path& staging, const CaptureOptions& options, Capture& done) {
  for (const StagedLaunch& launch : staged_launches(staging)) {
    const fs::path folder =
        options.folder / fmt::format("{:03}-{:.100}", done.launches.size() + 1, launch.seen.kernel);
    std::string reason = why_not_read(launch, options);
    std::error_code ignored;
    try {
      if (reason.empty()) done.launches.push_back(save_launch(launch.seen, launch.folder, folder));
    } catch (const std::runtime_error& error) {
      reason = core::trimmed(error.what());
      fs::remove_all(folder, ignored);
    }
    if (!reason.empty()) done.skipped.push_back({launch.seen.kernel, launch.seen.number, reason});
    fs::remove_all(launch.folder, ignored);
  }
}

void write_index(const ProgramJob& job, const fs::path& folder, const Capture& done) {
  std::vector<std::string> names;
  for (const Capture::Saved& saved : done.launches) names.push_back(saved.name);
  os::write_file(folder / kCaptureIndex, core::json_text({{"schema", kCaptureSchema},
                                                          {"version", version()},
                                                          {"command", job.words},
                                                          {"launches", names},
                                                          {"skipped", done.skipped}}));
}

void explain(const ProgramJob& job, const CaptureOptions& options, const fs::path& staging,
             const Capture& done, const Monitor& monitor) {
  const std::string& program = job.words.front();
  if (!done.exit.signal.empty())
    monitor.notice(fmt::format("a signal ended {} ({})", program, done.exit.signal));
  for (const auto& [kernel, launch, reason] : done.skipped)
    monitor.notice(fmt::format("{} was not saved: {}", kernel, reason));
  for (const Capture::Saved& saved : done.launches) {
    if (!saved.has_result)
      monitor.notice(
          fmt::format("{} has no recorded result: it failed, or the program ended first", saved.name));
  }

  std::vector<std::string> launched;
  for (const fs::path& file : os::entries_of(staging / recording::kLaunchedFolder))
    launched.push_back(os::read_file(file));
  std::ranges::sort(launched);
  if (launched.empty()) return monitor.notice(program + " launched no OpenCL kernel");
  if (options.kernels.empty() && done.launches.empty() && done.skipped.empty())
    monitor.notice("no kernel was launched as often as `launch` asks");
  for (const std::string& kernel : options.kernels) {
    if (std::ranges::count(launched, kernel) == 0) {
      monitor.notice(
          fmt::format("no kernel named \"{}\" was launched, only {}", kernel, core::joined(launched)));
    } else if (std::ranges::count(done.launches, kernel, &Capture::Saved::kernel) == 0 &&
               std::ranges::count(done.skipped, kernel, &Capture::Skipped::kernel) == 0) {
      monitor.notice(fmt::format("{} was not launched as often as `launch` asks", kernel));
    }
  }
}

}  // namespace
}  // namespace services

Capture capture(const ProgramJob& job, const CaptureOptions& options, const Monitor& monitor) {
  if (options.launches.empty() || std::ranges::count(options.launches, 0) != 0)
    throw InputError("`launch` needs numbers from 1");
  const services::Launcher launcher(job, monitor);
  const services::CaptureFolder reserved(options.folder);
  const services::KnownSources sources(job.options);
  const os::ScratchFolder scratch;
  const std::filesystem::path& staging = scratch.path();
  for (const char* folder : {recording::kLaunchedFolder, recording::kLaunchesFolder})
    std::filesystem::create_directory(staging / folder);
  os::write_file(staging / recording::kRequestFile,
                 recording::to_cbor(recording::Request{options.kernels, options.launches, options.size_limit,
                                                       sources.prepare(staging).string()}));

  Capture done{launcher.record(recording::kCaptureVariable, staging)};
  sources.trim(services::kKnownSourceBytes);
  services::save_all(staging, options, done);
  if (!done.launches.empty()) services::write_index(job, options.folder, done);
  services::explain(job, options, staging, done, monitor);
  return done;
}

std::string to_json(const Capture& value) {
  core::Json json;
  POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, exit, launches, skipped)
  return core::json_text(json);
}

}  // namespace polykern
