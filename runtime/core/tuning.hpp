#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>
#include <polykern/variant.hpp>
#include <string>
#include <vector>

namespace polykern::core {

using polykern::DeviceMatch;
using polykern::Parameters;

/// "On these devices, for jobs with these traits, run this variant with these values."
struct TuningEntry {
  std::string routine;
  DeviceMatch devices;
  std::vector<std::string> traits;
  std::string variant;
  Parameters parameters;
};

// Both throw InputError, naming `origin`, for anything malformed or from a newer schema.
std::vector<TuningEntry> parse_tuning(std::string_view json, std::string_view origin);
std::vector<Variant> parse_variants(std::string_view json, std::string_view origin);

/// The entries that apply, narrowest first.
std::vector<const TuningEntry*> applicable(const std::vector<TuningEntry>& entries, std::string_view routine,
                                           const DeviceInfo& info, const std::vector<std::string>& traits);

/// The user's tuning file, read at first use. A damaged one is reported once, ignored and left as it is.
class UserTuning {
 public:
  static std::filesystem::path default_file();
  explicit UserTuning(std::filesystem::path file) : file_(std::move(file)) {}

  const std::filesystem::path& file() const { return file_; }
  const std::vector<TuningEntry>& entries();
  /// Reads the file again. What `entries` gave before stays valid.
  void reload();

 private:
  std::filesystem::path file_;
  std::once_flag read_;
  std::mutex mutex_;
  std::deque<std::vector<TuningEntry>> versions_;
  std::atomic<const std::vector<TuningEntry>*> latest_;
};

}  // namespace polykern::core
