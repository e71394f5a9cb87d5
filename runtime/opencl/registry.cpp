#include "runtime/opencl/registry.hpp"

#include <fmt/core.h>

#include <future>
#include <polykern/error.hpp>
#include <polykern/process.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"

namespace polykern::opencl {
namespace {

namespace fs = std::filesystem;

std::string library_in(const fs::path& icd_file) {
  try {
    return core::split(core::driver_text(os::read_file(icd_file, 64 * core::kKiB)), '\n').front();
  } catch (const InputError&) {
    return {};
  }
}

std::vector<std::string> libraries_of(const std::vector<Registration>& drivers) {
  std::vector<std::string> libraries;
  for (const Registration& driver : drivers) libraries.push_back(driver.library);
  return libraries;
}

core::DriverVerdict verdict_on_all(const core::Prober& prober, const std::vector<Registration>& drivers) {
  return prober.verdict("opencl", libraries_of(drivers),
                        [&](const fs::path& folder) { return variables_for(drivers, folder); });
}

std::string remedy_for(const Registration& driver) {
  if (driver.in_registry && driver.in_registry->comes_with_device) return "reinstall the graphics driver";
  if (!driver.in_registry && driver.icd_file.empty()) return "reinstall it, or take it out of that variable";
  const std::string place = driver.in_registry ? driver.in_registry->key : driver.icd_file.string();
  return "reinstall it, or unregister it: " + os::advice::unregister_driver(driver.library, place);
}

Problem problem_with(const Registration& driver, std::string_view fault) {
  return {fmt::format("the OpenCL driver {} {}", driver.label(), fault), remedy_for(driver)};
}

// For a loader that starts every driver in the registry, whatever it is told.
void screen_loader(const core::Prober& prober, const std::vector<Registration>& drivers,
                   core::Screening& screening) {
  const std::string failure = prober.verdict("opencl", libraries_of(drivers)).failure;
  if (failure.empty()) return;
  screening.leave_out = true;
  screening.problems.push_back(
      {fmt::format("the OpenCL loader {} while listing its devices, so all of OpenCL is left out", failure),
       "repair or unregister the driver at fault; then run `polykern doctor`"});
}

// Drivers that work alone may still clash, as two builds of LLVM do. Those registered first are kept.
void drop_clashing(const core::Prober& prober, std::vector<Registration>& drivers,
                   std::vector<Problem>& problems) {
  if (drivers.size() < 2 || verdict_on_all(prober, drivers).failure.empty()) return;
  std::vector<Registration> kept{drivers.front()};
  for (const Registration& driver : std::span(drivers).subspan(1)) {
    kept.push_back(driver);
    const std::string failure = verdict_on_all(prober, kept).failure;
    if (failure.empty()) continue;
    kept.pop_back();
    problems.push_back(problem_with(
        driver, fmt::format("works alone, but {} beside {}, and is left out", failure, kept.back().library)));
  }
  drivers = kept;
}

}  // namespace

std::string Registration::label() const {
  return fmt::format("{} (from {})", library,
                     in_filenames       ? "OCL_ICD_FILENAMES"
                     : in_registry      ? in_registry->key
                     : icd_file.empty() ? "OCL_ICD_VENDORS"
                                        : icd_file.string());
}

fs::path vendors_path() {
  const std::string chosen = os::environment("OCL_ICD_VENDORS");
  const std::string other_default = os::environment("OPENCL_VENDOR_PATH");
  const fs::path folder = other_default.empty() ? os::kOpenClVendorsFolder : other_default;
  if (chosen.empty()) return folder;
  std::error_code ignored;
  return chosen.ends_with(".icd") && fs::exists(folder / chosen, ignored) ? folder / chosen
                                                                          : fs::path(chosen);
}

std::vector<Registration> registrations() {
  std::vector<Registration> found;
  for (const std::string& library : core::split(os::environment("OCL_ICD_FILENAMES"), os::kPathSeparator)) {
    if (!library.empty()) found.push_back({library, {}, true});
  }
  for (const os::RegistryDriver& driver : os::registry_drivers()) {
    if (driver.is_enabled) found.push_back({.library = driver.library, .in_registry = driver});
  }
  if (!os::kLoaderReadsIcdFiles) return found;
  const fs::path vendors = vendors_path();
  if (vendors.extension() == ".icd") found.push_back({library_in(vendors), vendors});
  if (core::contains(vendors.filename().string(), os::kLibrarySuffix)) found.push_back({vendors.string()});
  for (const fs::path& file : os::entries_of(vendors)) {
    if (file.extension() == ".icd") found.push_back({library_in(file), file});
  }
  return found;
}

// Khronos's loader finds nothing in a folder whose name lacks a trailing slash.
os::Variables variables_for(const std::vector<Registration>& drivers, const fs::path& folder) {
  std::vector<std::string> filenames;
  for (std::size_t index = 0; index < drivers.size(); ++index) {
    if (drivers[index].in_filenames) {
      filenames.push_back(drivers[index].library);
    } else {
      os::write_file(folder / fmt::format("{:02}.icd", index), drivers[index].library + '\n');
    }
  }
  return {{"OCL_ICD_VENDORS", folder.string() + '/'},
          {"OCL_ICD_FILENAMES", core::joined(filenames, std::string(1, os::kPathSeparator))}};
}

core::DriverVerdict verdict_on(const core::Prober& prober, const std::string& library) {
  if (library.empty()) return {.load_error = "the file is empty or unreadable"};
  return os::kLoaderReadsIcdFiles ? verdict_on_all(prober, {{library}})
                                  : prober.verdict(kLoneDriverTask, {library});
}

core::Screening screen(const core::Prober& prober) {
  const std::vector<Registration> drivers = registrations();
  std::vector<std::future<core::DriverVerdict>> verdicts;
  for (const Registration& driver : drivers)
    verdicts.push_back(std::async(std::launch::async, [&] { return verdict_on(prober, driver.library); }));

  core::Screening screening;
  std::vector<Registration> healthy;
  std::size_t unloadable = 0;
  for (std::size_t index = 0; index < drivers.size(); ++index) {
    const core::DriverVerdict verdict = verdicts[index].get();
    if (!verdict.failure.empty()) {
      screening.problems.push_back(
          problem_with(drivers[index], verdict.failure + " while listing its devices, and is left out"));
    } else if (!verdict.load_error.empty()) {
      screening.problems.push_back(problem_with(drivers[index], "does not load: " + verdict.load_error));
      ++unloadable;
    } else {
      healthy.push_back(drivers[index]);
    }
  }
  if (!os::kLoaderReadsIcdFiles) {
    screen_loader(prober, drivers, screening);
    return screening;
  }
  drop_clashing(prober, healthy, screening.problems);
  if (healthy.size() + unloadable == drivers.size()) return screening;
  screening.folder = std::make_shared<os::ScratchFolder>();
  screening.variables = variables_for(healthy, screening.folder->path());
  return screening;
}

}  // namespace polykern::opencl
