#pragma once

#include <filesystem>
#include <string>

#include "runtime/os/hardware.hpp"
#include "runtime/os/installation.hpp"

// The remedies that messages give, in the words of this system.
namespace polykern::os::advice {

std::string set_variable(std::string_view name, std::string_view value);
std::string unset_variable(std::string_view name);

extern const char* const kInstallLoader;
/// Ends a sentence such as "no OpenCL driver is installed; ".
extern const char* const kInstallCpuDriver;
extern const char* const kInstallCompiler;
extern const char* const kInstallOclgrind;
extern const char* const kInstallMpi;
/// Examples, for a user to replace.
extern const char* const kFolderOfYours;
extern const char* const kPathToNvrtc;
extern const char* const kMakeFolderPrivate;
extern const char* const kAllowMoreThreads;
/// For a loader that is found, and is too old.
extern const char* const kUseSystemLoader;
extern const char* const kTraceLoader;
std::string install_driver_for(const PciGpu& gpu, bool has_idle_rusticl);

/// `vendors` is the folder of .icd files, where the system has those.
std::string register_driver(const std::string& library, const std::filesystem::path& vendors);
/// `place` is its .icd file or its key in the registry.
std::string unregister_driver(const std::string& library, const std::string& place);

}  // namespace polykern::os::advice
