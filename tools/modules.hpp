#pragma once

#include <string>

#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cli {

/// Opens an optional part of the command, from beside it in a build folder or from where it was installed.
inline os::Library open_module(const std::string& name) {
  const std::filesystem::path folder = os::executable_path().parent_path();
  const std::string file = "polykern-" + name + os::kLibrarySuffix;
  const std::filesystem::path built = folder / "modules" / file;
  std::error_code absent;
  return os::Library{std::filesystem::exists(built, absent) ? built
                                                            : folder.parent_path() / "lib/polykern" / file};
}

}  // namespace polykern::cli
