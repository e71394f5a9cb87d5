#pragma once

#include <polykern/workload.hpp>

#include "host/workloads/flame/stages.hpp"

namespace polykern::workloads::flame {

/// The histogram of the first `flocks` of a plan.
struct Exposure {
  Exposure(const Plan& plan, std::size_t flocks, const Team& team, const CallOptions& options);

  std::vector<Device> devices;  ///< Those that took part.
  Histogram histogram;
  CallOptions variant;  ///< What would run the same code again.
};

/// Checks the histogram against the host's, and the picture against the histogram.
Verdict verify(const Plan& plan, const Exposure& exposure, const AnyArray& picture,
               const std::stop_token& stop);

}  // namespace polykern::workloads::flame
