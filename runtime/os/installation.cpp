#include "runtime/os/installation.hpp"

#include "runtime/os/process.hpp"

namespace polykern::os {

Library open_opencl_loader() { return Library{"libOpenCL.so.1", "libOpenCL.so"}; }

Library open_cuda_driver() { return Library{"libcuda.so.1"}; }

Library open_nvrtc() {
  return Library{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so"};
}

std::filesystem::path installed_command() {
  const std::filesystem::path folder = own_binary().parent_path();
  // Beside it in a build folder; from lib/, or from lib/x86_64-linux-gnu/, once installed.
  for (const char* place : {"polykern", "../bin/polykern", "../../bin/polykern"}) {
    std::error_code ignored;
    if (folder.is_absolute() && std::filesystem::is_regular_file(folder / place, ignored))
      return folder / place;
  }
  return find_program("polykern");
}

}  // namespace polykern::os
