#include "runtime/os/advice.hpp"

#include <fmt/core.h>

#include <polykern/process.hpp>

#include "runtime/os/windows/command_line.hpp"

// For the Command Prompt, which expands %NAME% even in quotes, but not with a caret inside.
std::string polykern::shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/\\";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  const std::string word = os::quoted_word(text);
  if (text.find_first_of("%\"") == std::string_view::npos) return word;
  std::string escaped;
  for (const char letter : word) {
    if (std::string_view("%\"^&|<>()").find(letter) != std::string_view::npos) escaped += '^';
    escaped += letter;
  }
  return escaped;
}

namespace polykern::os::advice {

std::string set_variable(std::string_view name, std::string_view value) {
  return fmt::format("set \"{}={}\"", name, value);
}

std::string unset_variable(std::string_view name) { return set_variable(name, ""); }

const char* const kInstallLoader = "reinstall the GPU's driver, which brings OpenCL.dll";
const char* const kInstallCpuDriver =
    "a GPU's driver brings one, and Intel's CPU Runtime for OpenCL is one for the CPU";
const char* const kInstallCompiler = "MinGW-w64's, such as from MSYS2";
const char* const kInstallOclgrind = "put its release for Windows on the PATH";
const char* const kInstallMpi = "polykern has it only on Linux";
const char* const kFolderOfYours = R"(C:\a\folder\of\yours)";
const char* const kPathToNvrtc = R"(C:\path\to\nvrtc64_130_0.dll)";
const char* const kMakeFolderPrivate = "in the Security tab of its Properties";
const char* const kAllowMoreThreads = "free some memory";
const char* const kUseSystemLoader = R"(set "POLYKERN_OPENCL_LIBRARY=%SystemRoot%\System32\OpenCL.dll")";
const char* const kTraceLoader = "set \"OCL_ICD_ENABLE_TRACE=1\" && polykern devices";

std::string install_driver_for(const PciGpu& gpu, bool) {
  return fmt::format("install the graphics driver from {}'s own site, and restart", gpu.vendor);
}

std::string register_driver(const std::string& library, const std::filesystem::path&) {
  return fmt::format(
      R"(as administrator: reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v {} /t REG_DWORD /d 0 /f)",
      shell_word(library));
}

std::string unregister_driver(const std::string& library, const std::string& place) {
  return fmt::format("as administrator, reg delete {} /v {} /f", shell_word(place), shell_word(library));
}

}  // namespace polykern::os::advice
