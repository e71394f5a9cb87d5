#pragma once

#include "runtime/core/probe.hpp"

#include "runtime/os/installation.hpp"

// The drivers that an ICD loader would start, and how to make it start only some.
namespace polykern::opencl {

/// polykern's own driver, which lies beside the library.
constexpr const char* kOwnDriverFile = "libpolykern-icd.so";

struct Registration {
  std::string library;
  std::filesystem::path icd_file;  ///< Empty if a variable or the registry names the library itself.
  bool in_filenames = false;       ///< It comes from OCL_ICD_FILENAMES, which not every loader reads.
  std::optional<os::RegistryDriver> in_registry{};

  /// "libpocl.so.2 (from /etc/OpenCL/vendors/pocl.icd)".
  std::string label() const;
};

/// The folder of .icd files, or the one file or library, that the environment points the loader to.
std::filesystem::path vendors_path();
std::vector<Registration> registrations();

/// Registers these drivers in `folder`, and returns what makes any loader start them and no others.
os::Variables variables_for(const std::vector<Registration>& drivers, const std::filesystem::path& folder);

/// The worker's task for `discover_alone`.
constexpr const char* kLoneDriverTask = "opencl driver";

/// The verdict on one driver by itself, whether or not it is registered.
core::DriverVerdict verdict_on(const core::Prober& prober, const std::string& library);

/// Tries each driver alone, and then the working ones together. Where the loader cannot be shown only those,
/// and does not survive the rest, all of OpenCL is left out.
core::Screening screen(const core::Prober& prober);

}  // namespace polykern::opencl
