#include "host/services/record/launcher.hpp"

#include <fmt/core.h>

#include "host/services/record/variables.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/registry.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"

namespace polykern {
namespace services {
namespace {

std::string existing_part(const std::filesystem::path& file) {
  if (std::error_code unknown; std::filesystem::exists(file, unknown))
    return std::filesystem::absolute(file).string();
  throw UnsupportedError(fmt::format("{} is missing: reinstall polykern", file.string()));
}

// The recorder cannot stand in for itself, so where it is registered, these are the drivers behind it.
std::vector<std::string> real_drivers() {
  std::vector<std::string> libraries;
  for (const opencl::Registration& driver : opencl::registrations()) {
    const std::vector<std::string> meant =
        driver.library.ends_with(recording::kRecorderFile)
            ? core::split(os::environment(recording::kDriversVariable), os::kPathSeparator)
            : std::vector{driver.library};
    for (const std::string& library : meant) {
      if (!library.empty() && std::ranges::count(libraries, library) == 0) libraries.push_back(library);
    }
  }
  return libraries;
}

// Loaders list platforms in different orders, so an index would not do.
std::string identity_of(const Device& device, const Runtime& runtime) {
  const DeviceInfo& info = device.info();
  std::size_t namesakes_before = 0;
  for (std::size_t index = 0;; ++index) {
    const Device other = runtime.device(fmt::format("opencl:{}", index));
    if (other == device) return fmt::format("{}\t{}\t{}", namesakes_before, info.platform, info.name);
    if (other.info().platform == info.platform && other.info().name == info.name) ++namesakes_before;
  }
}

}  // namespace

Launcher::Launcher(const ProgramJob& job, const Monitor& monitor)
    : job_(job),
      monitor_(monitor),
      machine_(machine_of({})),
      drivers_(real_drivers()),
      only_device_(os::environment(recording::kDeviceVariable)) {
  if (job.words.empty()) throw InputError("a program is needed, after --");
  if (!job.device.empty()) choose_device();
  if (drivers_.empty())
    monitor.notice(
        "no OpenCL driver is registered; `device` gives the program one of polykern's, such as openmp");
  if (for_own_driver_.empty() && (job.options.threads != 0 || job.options.memory_limit != 0 || job.as_gpu))
    monitor.notice(
        "`threads`, `memory_limit` and `as_gpu` are ignored: they are for cuda, openmp and serial");
}

void Launcher::choose_device() {
  const Runtime runtime(job_.options);
  const Device device = runtime.device(job_.device);
  machine_ = machine_of({device});
  if (device.info().backend == Backend::opencl) {
    // If one device is shown to this process already, it is that one.
    if (only_device_.empty()) only_device_ = identity_of(device, runtime);
    return;
  }
  only_device_.clear();
  drivers_ = {existing_part(os::own_binary().parent_path() / opencl::kOwnDriverFile)};
  for_own_driver_ = {{"POLYKERN_ICD_DEVICE", device.info().id}};
  if (job_.options.memory_limit != 0 && !device.info().capabilities().has_buffers)
    monitor_.notice("`memory_limit` was ignored: it is for cuda");
  if (job_.as_gpu) for_own_driver_["POLYKERN_ICD_AS_GPU"] = "1";
  if (job_.options.threads != 0)
    for_own_driver_["POLYKERN_ICD_THREADS"] = std::to_string(job_.options.threads);
  if (job_.options.memory_limit != 0)
    for_own_driver_["POLYKERN_ICD_MEMORY_LIMIT"] = std::to_string(job_.options.memory_limit);
}

// It must outlast this process, which `exec` replaces, so it is in the cache where it can be.
std::filesystem::path Launcher::vendors_folder_for(const std::string& library) const {
  const core::ProgramCache cache = core::ProgramCache::of(job_.options);
  const std::filesystem::path kept = cache.private_folder("vendors-" + core::digest(library));
  return kept.empty() ? uncached_vendors_.emplace().path() : kept;
}

os::Variables Launcher::variables(bool records) const {
  records = records || !os::environment(recording::kProfileVariable).empty() ||
            !os::environment(recording::kCaptureVariable).empty();
  const bool needs_recorder = records || !only_device_.empty();
  if (!needs_recorder && for_own_driver_.empty()) return {};
  const std::string library =
      needs_recorder ? existing_part(os::installed_file(recording::kRecorderFile)) : drivers_.front();
  os::Variables variables = for_own_driver_;
  variables.merge(opencl::variables_for({{library}}, vendors_folder_for(library)));
  variables[recording::kDriversVariable] =
      needs_recorder ? core::joined(drivers_, std::string(1, os::kPathSeparator)) : "";
  variables[recording::kDeviceVariable] = only_device_;
  return variables;
}

void Launcher::refuse_start(const std::system_error& error) const {
  const std::string& program = job_.words.front();
  const bool is_missing = error.code() == std::errc::no_such_file_or_directory;
  throw ProgramNotStarted(
      fmt::format("cannot run \"{}\": {}", program,
                  is_missing && !core::contains(program, "/") ? "it is not on PATH" : error.code().message()),
      is_missing ? 127 : 126);
}

void Launcher::replace_process() const {
  const os::Variables chosen = variables(false);
  try {
    foreground_.replace_process(job_.words, chosen);
  } catch (const std::system_error& error) {
    refuse_start(error);
  }
}

ProgramExit Launcher::record(const char* variable, const std::filesystem::path& folder) const {
  os::Variables chosen = variables(true);
  chosen[variable] = folder.string();
  if (monitor_.stop.stop_requested()) throw Cancelled("the program was not started");
  try {
    const double start = core::now();
    const auto [status, signal] = foreground_.run(job_.words, chosen, monitor_.stop);
    return {status, signal, core::now() - start};
  } catch (const std::system_error& error) {
    refuse_start(error);
  }
}

}  // namespace services

void exec(const ProgramJob& job, const Monitor& monitor) {
  services::Launcher(job, monitor).replace_process();
}

}  // namespace polykern
