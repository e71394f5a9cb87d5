#pragma once

#include <polykern/runtime.hpp>

#include "tools/console.hpp"

namespace polykern::core {
class Prober;
}

namespace polykern::cli::doctor {

struct Findings {
  std::vector<std::string> remarks;  ///< What was seen, and is no fault.
  std::vector<Problem> problems;
};

// Each is called after the devices have been listed.
void check_loader(const core::Prober& prober, const std::vector<DeviceInfo>& devices, Findings& findings);
void check_platforms(Findings& findings);
void check_hardware(const std::vector<DeviceInfo>& devices, Findings& findings);
void check_cache(Findings& findings);

/// Builds, runs and verifies a small kernel, or on the host a small job. Returns what went wrong; empty if
/// nothing.
std::string try_device(const Device& device);

void report(const Findings& findings, Console& console);

}  // namespace polykern::cli::doctor
