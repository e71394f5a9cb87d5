#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <polykern/device_info.hpp>
#include <string>
#include <vector>

namespace polykern::core {

using Parameters = std::map<std::string, std::int64_t>;

/// The devices that an entry or a variant is for. A field left empty fits all.
struct DeviceMatch {
  std::string device;  ///< Its whole name.
  std::string architecture;
  std::string vendor;  ///< Part of the vendor's name, in any letter case.
  std::string type;
  std::string backend;

  bool fits(const DeviceInfo& info) const;
  /// Higher for a narrower match: device, then architecture, then vendor, then type, then back end.
  int specificity() const;
  bool operator==(const DeviceMatch& other) const = default;
};

/// "On these devices, for jobs with these traits, run this variant with these values."
struct TuningEntry {
  std::string routine;
  DeviceMatch devices;
  std::vector<std::string> traits;
  std::string variant;
  Parameters parameters;
};

/// One way to do a routine's work: where it can run, and what can be tuned in it.
struct Variant {
  std::string name;
  std::vector<std::string> backends;
  DeviceMatch needs;
  std::vector<std::string> only_for;  ///< The job must have one of these traits, if any are listed.
  Parameters defaults;
  std::map<std::string, std::vector<std::int64_t>> space;  ///< The values worth trying.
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

 private:
  std::filesystem::path file_;
  std::once_flag read_;
  std::vector<TuningEntry> entries_;
};

}  // namespace polykern::core
