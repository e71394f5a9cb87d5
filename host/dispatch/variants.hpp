#pragma once

#include <polykern/call.hpp>
#include <polykern/device.hpp>

#include "host/dispatch/job.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern::dispatch {

/// A variant, with a value for each of its parameters.
struct Configuration {
  std::string variant;
  core::Parameters parameters;

  bool operator==(const Configuration& other) const = default;
};

/// The variants in a routine's variants.json that this device can be asked to run for such a job.
std::vector<core::Variant> variants_for(const DeviceInfo& device, const std::string& routine,
                                        const std::vector<std::string>& traits);

/// What to try, best first: the user's tuning, then the routine's tuned.json, then "plain". A forced variant
/// is the only one.
std::vector<Configuration> configurations_for(const Device& device, const std::string& routine,
                                              const std::vector<std::string>& traits,
                                              const CallOptions& options);

/// Each variant's defaults, and whatever ships for it on any device: places for a search to start.
std::vector<Configuration> shipped_configurations(const std::string& routine,
                                                  const std::vector<core::Variant>& variants);

/// The job's traits, and the name of its type.
std::vector<std::string> traits_of(const Job& job);

}  // namespace polykern::dispatch
