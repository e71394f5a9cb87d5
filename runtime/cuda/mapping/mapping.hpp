#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/signature.hpp"

namespace polykern::cuda {

/// CUDA C++ for NVRTC, to be built with `-std=c++20 -default-device` and the files of kernels_cuda/opencl_c.
///
/// Parameters keep their order and layout, except that a `__local` pointer becomes an `unsigned` byte offset
/// into dynamic shared memory, which must be aligned for the pointed-to type (128 suits all).
///
/// Launches that a CUDA grid cannot express need another build, with macros given to NVRTC:
/// - POLYKERN_WORK_DIM=n is the value of get_work_dim(). It is required if `uses_work_dim`.
/// - POLYKERN_GROUPS_Y=y and POLYKERN_GROUPS_Z=z, for more than 65,535 blocks in y or z: launch a grid of
///   (x * y * z, 1, 1) blocks.
struct MappedSource {
  std::string text;
  bool contract = true;  // false after `#pragma OPENCL FP_CONTRACT OFF`: build with --fmad=false
  bool uses_work_dim = false;
  std::vector<source::KernelSignature>
      kernels;  // as seen with the macros of this device, such as cl_khr_fp64
};

/// Throws UnsupportedError, naming the construct, file and line, for what cannot be mapped, and BuildError
/// when preprocessing fails or brackets do not match. `defines` are applied here: do not give them to NVRTC.
MappedSource map_opencl(std::string_view expanded, const source::Defines& defines);

/// Every macro that mapped code starts with.
source::Defines with_mapping_macros(const source::Defines& defines);

/// The OpenCL extensions that mapped code may use. Each is a macro there.
std::vector<std::string> mapped_extensions();

/// The `extern "C"` name under which a kernel appears in the built module.
std::string mapped_symbol(std::string_view kernel_name);

}  // namespace polykern::cuda
