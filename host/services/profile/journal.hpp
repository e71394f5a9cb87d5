#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/services/profile/journal_format.hpp"

namespace polykern::services {

/// A record, with its names looked up and its times in seconds on the host's clock.
struct RecordedCall {
  const recording::Record& record;
  const std::string& name;
  const std::string& device;
  double called = 0;
  double host_seconds = 0;
  double start = 0;                 ///< Of the work itself.
  std::optional<double> seconds{};  ///< Likewise; nothing if it was never read.

  bool is(recording::Activity activity) const { return record.activity == activity; }
  bool is_transfer() const {
    using enum recording::Activity;
    return is(upload) || is(download) || is(copy);
  }
};

/// The names files in the folder: one for each process that used OpenCL, the earliest first.
std::vector<std::filesystem::path> recorded_processes(const std::filesystem::path& folder);
/// Each of one process's calls, in order.
void read_journal(const std::filesystem::path& process,
                  const std::function<void(const RecordedCall&)>& on_call);

}  // namespace polykern::services
