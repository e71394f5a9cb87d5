#pragma once

#include <map>
#include <polykern/device_info.hpp>

namespace polykern {

using Parameters = std::map<std::string, std::int64_t>;

/// The devices that a variant or a tuning entry is for. An empty field matches all.
struct POLYKERN_API DeviceMatch {
  std::string device{};        ///< Its whole name.
  std::string architecture{};  ///< A whole name, or the start of a family's before a star, as in "gfx9*".
  std::string vendor{};        ///< Part of the vendor's name, in any letter case.
  std::string type{};
  std::string backend{};

  bool fits(const DeviceInfo& info) const;
  /// Higher for a narrower match: device, then architecture, then vendor, then type, then back end.
  int specificity() const;
  bool operator==(const DeviceMatch& other) const = default;
};

/// A parameter of a variant. Its kernels get it as a macro.
struct Tunable {
  std::string name;
  std::int64_t default_value;
  std::vector<std::int64_t> values{};  ///< What the tuner tries.
};

/// One implementation of a routine: what can be tuned in it, and where it can run.
struct Variant {
  std::string name;
  std::vector<Tunable> parameters{};
  /// Any of "opencl", "cuda", "openmp" and "serial". If empty, every device that builds programs.
  std::vector<std::string> backends{};
  DeviceMatch needs{};
  std::vector<std::string> only_for{};  ///< The job must have one of these traits, if any are listed.
};

/// A file that is compiled into the program.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

}  // namespace polykern
