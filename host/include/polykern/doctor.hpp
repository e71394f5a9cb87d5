#pragma once

#include <polykern/results.hpp>

namespace polykern {

struct Diagnosis {
  struct Tried {
    DeviceInfo info;
    bool works;
  };
  std::vector<Problem> problems{};
  std::vector<std::string> remarks{};  ///< What was seen, and is no fault.
  std::vector<Tried> devices{};
};

struct DoctorOptions {
  /// Keep `probe_drivers` on, or a broken driver takes this process down.
  RuntimeOptions runtime{.probe_drivers = true};
  std::string devices = "all";  ///< Those to try a small kernel on.
  double timeout = 30;          ///< Seconds for each.
  std::stop_token stop{};
};

/// Finds out why a device is missing or does not work. It probes every driver afresh.
POLYKERN_API Diagnosis doctor(const DoctorOptions& options = {});
/// Only what listing the devices has shown.
POLYKERN_API Diagnosis problems_and_remarks(const Runtime& runtime);

struct DoctorReportOptions {
  DoctorOptions doctor{};  ///< Of "all" devices, only those that are not CPUs have their variants tried.
  std::vector<std::string> routines{};  ///< Whose variants to try; by default every built-in one.
  /// Hears what is being tried, and the fraction done.
  std::function<void(std::string_view, double)> on_progress{};
};

/// Runs `doctor`, tries every variant afresh, and writes what a maintainer needs to know about this machine
/// as JSON, with nothing that names the machine or its user. A variant that fails is one of the problems.
POLYKERN_API Diagnosis write_doctor_report(const std::filesystem::path& file,
                                           const DoctorReportOptions& options = {});

/// Everything that the drivers tell of a device, as a JSON object.
POLYKERN_API std::string to_json(const DeviceInfo& info);

/// The cache of built programs.
struct ProgramListing {
  struct Entry {
    std::string key;
    std::size_t bytes;
    std::string program;
  };
  std::filesystem::path folder;
  std::vector<Entry> entries{};
};

POLYKERN_API ProgramListing list_cache(const RuntimeOptions& options = {});
/// Returns what it removed. Throws InputError if something could not be.
POLYKERN_API ProgramListing clear_cache(const RuntimeOptions& options = {});

}  // namespace polykern
