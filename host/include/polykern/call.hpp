#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace polykern {

/// One device's part in a job.
struct Share {
  std::string device;
  double fraction = 0;
  std::string variant;
};

/// How a call of a workload went.
struct Report {
  std::string device;  ///< Such as "opencl:0", or "cuda:0+opencl:0".
  std::string variant;
  std::map<std::string, std::int64_t> parameters;
  /// What ran: "opencl", "cuda" (a native kernel), "mapped" (OpenCL C, translated) or "host" (C++).
  std::string source;
  /// By the device's clock. For a team, that of the member that was busy longest.
  double kernel_seconds = 0;
  double build_seconds = 0;
  double total_seconds = 0;  ///< The whole call. Results that stay on the device are not yet downloaded.
  std::size_t pieces = 0;
  std::vector<Share> shares;
  /// Whatever the caller might not expect: a fallback to another variant, a member that failed, reduced
  /// precision.
  std::vector<std::string> notes;
};

/// What every workload accepts.
struct CallOptions {
  /// Forces a variant, which then runs or fails. Every built-in workload has "plain".
  std::string variant{};
  /// Overrides tuned values of the variant's parameters.
  std::map<std::string, std::int64_t> parameters{};
  /// Ends the call with `Cancelled`. Its outputs are then unspecified.
  std::stop_token stop{};
  /// Is given the fraction done during long work, on any thread but one at a time.
  std::function<void(double)> progress{};
  /// Filled in if given, and the call then waits for its kernels. Otherwise it may return while they run.
  Report* report = nullptr;
};

}  // namespace polykern
