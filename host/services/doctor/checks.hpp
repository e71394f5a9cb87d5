#pragma once

#include <polykern/doctor.hpp>

#include "runtime/core/probe.hpp"

namespace polykern::services {

// Each is called after the devices have been listed.
void check_loader(const core::Prober& prober, const std::vector<DeviceInfo>& devices, Diagnosis& diagnosis);
void check_platforms(Diagnosis& diagnosis);
void check_hardware(const std::vector<DeviceInfo>& devices, Diagnosis& diagnosis);
void check_cache(const RuntimeOptions& options, Diagnosis& diagnosis);

}  // namespace polykern::services
