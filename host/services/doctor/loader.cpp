#include <fmt/core.h>

#include <algorithm>

#include "host/services/doctor/checks.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/opencl/registry.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"

namespace polykern::services {
namespace {

// A loader that reads a variable has that variable's name in its binary.
bool honours(const std::string& loader_bytes, std::string_view variable) {
  return core::contains(loader_bytes, variable);
}

bool is_listed(const std::string& name, const std::vector<DeviceInfo>& devices) {
  return std::ranges::any_of(
      devices, [&](const DeviceInfo& info) { return info.id.starts_with("opencl") && info.name == name; });
}

void check_variables(const std::string& loader_bytes, Diagnosis& diagnosis) {
  for (const char* variable : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH",
                               "OCL_ICD_PLATFORM_SORT", "OCL_ICD_DEFAULT_PLATFORM"}) {
    if (const std::string value = os::environment(variable); !value.empty())
      diagnosis.remarks.push_back(fmt::format("{}={}, which this loader {}", variable, value,
                                              honours(loader_bytes, variable) ? "reads" : "ignores"));
  }
  const std::string vendors = os::environment("OCL_ICD_VENDORS");
  std::error_code ignored;
  if (os::kLoaderReadsIcdFiles && !vendors.empty() && !core::contains(vendors, os::kLibrarySuffix) &&
      !std::filesystem::exists(opencl::vendors_path(), ignored))
    diagnosis.problems.push_back(
        {fmt::format("OCL_ICD_VENDORS names {}, which does not exist, and so hides every registered driver",
                     vendors),
         os::advice::unset_variable("OCL_ICD_VENDORS")});
}

// A driver that has devices when it is loaded alone, and none in the real list.
void check_driver(const opencl::Registration& driver, const core::DriverVerdict& verdict,
                  const std::vector<DeviceInfo>& devices, const std::string& loader_bytes,
                  Diagnosis& diagnosis) {
  if (!verdict.failure.empty() || !verdict.load_error.empty()) return;  // the runtime has named it
  if (driver.library.ends_with(opencl::kOwnDriverFile)) {
    diagnosis.remarks.push_back(fmt::format("driver {}: polykern's own, for other programs", driver.label()));
    return;
  }
  diagnosis.remarks.push_back(
      fmt::format("driver {}: {}", driver.label(),
                  verdict.devices.empty() ? "no device" : core::joined(verdict.devices)));
  const bool named = std::ranges::any_of(diagnosis.problems, [&](const Problem& problem) {
    return core::contains(problem.what, driver.label());
  });
  if (named || verdict.devices.empty() || is_listed(verdict.devices.front(), devices)) return;
  const std::string missing =
      fmt::format("{} is missing, though its driver {} works", verdict.devices.front(), driver.label());
  const std::string vendors = os::environment("OCL_ICD_VENDORS");
  if (driver.in_filenames && !honours(loader_bytes, "OCL_ICD_FILENAMES")) {
    diagnosis.problems.push_back(
        {fmt::format("{}: the loader {} ignores OCL_ICD_FILENAMES", missing, opencl::loader().file.string()),
         os::advice::register_driver(driver.library, opencl::vendors_path())});
  } else if (os::kLoaderReadsIcdFiles && !vendors.empty() && !vendors.ends_with('/')) {
    diagnosis.problems.push_back(
        {missing + ": this loader needs OCL_ICD_VENDORS to be a folder, with a slash at its end",
         os::advice::set_variable("OCL_ICD_VENDORS", vendors + '/')});
  } else {
    diagnosis.problems.push_back({missing + " alone: the loader skips it", os::advice::kTraceLoader});
  }
}

}  // namespace

void check_loader(const core::Prober& prober, const std::vector<DeviceInfo>& devices, Diagnosis& diagnosis) {
  const opencl::Loader& loader = opencl::loader();
  const std::vector<opencl::Registration> drivers = opencl::registrations();
  if (!loader.error.empty()) {
    const bool chosen = !os::environment("POLYKERN_OPENCL_LIBRARY").empty();
    if (loader.file.empty() && drivers.empty() && !chosen) {
      diagnosis.remarks.push_back(
          fmt::format("OpenCL is not installed, nor any driver for it; {}", os::advice::kInstallCpuDriver));
    } else {
      diagnosis.problems.push_back({"the OpenCL loader cannot be used: " + loader.error,
                                    chosen ? os::advice::unset_variable("POLYKERN_OPENCL_LIBRARY")
                                    : loader.file.empty() ? os::advice::kInstallLoader
                                                          : os::advice::kUseSystemLoader});
    }
    return;
  }
  std::error_code ignored;
  diagnosis.remarks.push_back("OpenCL loader: " +
                              std::filesystem::weakly_canonical(loader.file, ignored).string());
  const std::string loader_bytes = os::read_file(loader.file);
  check_variables(loader_bytes, diagnosis);
  if (drivers.empty() && std::ranges::count(devices, Backend::opencl, &DeviceInfo::backend) == 0)
    diagnosis.remarks.push_back(
        fmt::format("no OpenCL driver is registered; {}", os::advice::kInstallCpuDriver));
  for (const os::RegistryDriver& driver : os::registry_drivers()) {
    if (driver.is_enabled) continue;
    diagnosis.remarks.push_back(fmt::format("driver {} is switched off in {}; to use it, {}", driver.library,
                                            driver.key, os::advice::register_driver(driver.library, {})));
  }
  for (const opencl::Registration& driver : drivers)
    check_driver(driver, opencl::verdict_on(prober, driver.library), devices, loader_bytes, diagnosis);

  if (!os::kLoaderReadsIcdFiles || std::ranges::any_of(drivers, [](const opencl::Registration& driver) {
        return core::contains(driver.library, "libnvidia-opencl");
      }))
    return;
  const core::DriverVerdict nvidia = opencl::verdict_on(prober, os::kNvidiaOpenClLibrary);
  if (!nvidia.devices.empty() && !is_listed(nvidia.devices.front(), devices)) {
    diagnosis.problems.push_back(
        {fmt::format("{} is missing from OpenCL: {} is installed, but no .icd file names it",
                     nvidia.devices.front(), os::kNvidiaOpenClLibrary),
         os::advice::register_driver(os::kNvidiaOpenClLibrary, opencl::vendors_path())});
  }
}

void check_platforms(Diagnosis& diagnosis) {
  for (const std::string& name : opencl::empty_platforms()) {
    const bool is_rusticl = core::contains(core::lower_case(name), "rusticl");
    diagnosis.remarks.push_back(fmt::format("the OpenCL platform {} has no device{}", name,
                                            is_rusticl
                                                ? "; it shows only those of the drivers that you name, "
                                                  "as in `export RUSTICL_ENABLE=radeonsi,iris,llvmpipe`"
                                                : ""));
  }
}

}  // namespace polykern::services
