#pragma once

#include <polykern/workload.hpp>

#include "host/workloads/flame/stages.hpp"

namespace polykern::workloads::flame {

/// The histograms of the first `flocks` of a plan: one for each member of the team that took part.
struct Exposure {
  Exposure(const Plan& plan, std::size_t flocks, const Team& team, const CallOptions& options);

  std::vector<Device> devices;
  std::vector<Histogram> histograms;
  CallOptions variant;  ///< What would run the same code again.
};

/// Checks the histograms against the host's, and the picture against the histograms.
Verdict verify(const Plan& plan, const Exposure& exposure, const AnyArray& picture,
               const std::stop_token& stop);

}  // namespace polykern::workloads::flame
