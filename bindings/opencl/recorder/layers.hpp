#pragma once

#include "bindings/opencl/recorder/layer.hpp"

// The three layers. Each takes the value of its variable in host/services/record/variables.hpp.
namespace polykern::recording {

/// Hides every other device, and returns the platforms that are left.
std::vector<cl_platform_id> show_one_device(const std::vector<cl_platform_id>& platforms, const char* wanted);
void start_profile(const std::vector<cl_platform_id>& platforms, const char* folder);
void start_capture(const std::vector<cl_platform_id>& platforms, const char* folder);

}  // namespace polykern::recording
