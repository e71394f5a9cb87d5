#include "runtime/os/advice.hpp"

#include <fmt/core.h>

#include <polykern/process.hpp>

std::string polykern::shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + '\'';
}

namespace polykern::os::advice {

std::string set_variable(std::string_view name, std::string_view value) {
  return fmt::format("export {}={}", name, shell_word(value));
}

std::string unset_variable(std::string_view name) { return fmt::format("unset {}", name); }

const char* const kInstallLoader = "sudo apt install ocl-icd-libopencl1";
const char* const kInstallCpuDriver = "`sudo apt install pocl-opencl-icd` gives one for the CPU";
const char* const kInstallCompiler = "sudo apt install g++";
const char* const kInstallOclgrind = "sudo apt install oclgrind";
const char* const kInstallMpi = "install the package polykern-mpi, or build polykern with libopenmpi-dev";
const char* const kFolderOfYours = "/a/folder/of/yours";
const char* const kPathToNvrtc = "/path/to/libnvrtc.so";
const char* const kMakeFolderPrivate = "chmod go-w";
const char* const kAllowMoreThreads = "raise the limits on memory and processes (ulimit -v, ulimit -u)";
const char* const kUseSystemLoader =
    "take its folder out of LD_LIBRARY_PATH, or export "
    "POLYKERN_OPENCL_LIBRARY=/path/to/the/system/libOpenCL.so.1";
const char* const kTraceLoader =
    "OCL_ICD_DEBUG=7 OCL_ICD_ENABLE_TRACE=1 polykern devices  # shows the loader's reason";

std::string install_driver_for(const PciGpu& gpu, bool has_idle_rusticl) {
  if (gpu.vendor == "NVIDIA") {
    return gpu.kernel_driver == "nvidia"
               ? "sudo apt install nvidia-opencl-icd libcuda1  # or, in a container: docker run --gpus all"
               : "sudo apt install nvidia-driver nvidia-opencl-icd && sudo reboot";
  }
  const bool is_amd = gpu.vendor == "AMD";
  if (gpu.kernel_driver.empty())
    return is_amd ? "sudo apt install firmware-amd-graphics && sudo modprobe amdgpu" : "sudo modprobe i915";
  if (has_idle_rusticl) return set_variable("RUSTICL_ENABLE", is_amd ? "radeonsi" : "iris");
  return is_amd ? "sudo apt install mesa-opencl-icd  # or AMD's ROCm" : "sudo apt install intel-opencl-icd";
}

std::string register_driver(const std::string& library, const std::filesystem::path& vendors) {
  std::string name = std::filesystem::path(library).filename();
  name = name.substr(0, name.find_first_of(".-")).substr(name.starts_with("lib") ? 3 : 0);
  return fmt::format("sudo mkdir -p {} && echo {} | sudo tee {}", shell_word(vendors.string()),
                     shell_word(library), shell_word((vendors / (name + ".icd")).string()));
}

std::string unregister_driver(const std::string&, const std::string& place) {
  return "sudo rm " + shell_word(place);
}

}  // namespace polykern::os::advice
