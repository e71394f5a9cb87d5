#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::opencl {

/// Every device of every platform, numbered in the loader's order.
core::Discovery discover();

/// The names of the platforms that have no device. Call `discover` first.
std::vector<std::string> empty_platforms();

struct Loader {
  std::filesystem::path file;
  std::string error;  ///< Why it cannot be used; empty if it can.
};
/// Opens the ICD loader at the first call, which must precede any OpenCL call: POLYKERN_OPENCL_LIBRARY, else
/// the one already in the process, else the system's.
const Loader& loader();

}  // namespace polykern::opencl
