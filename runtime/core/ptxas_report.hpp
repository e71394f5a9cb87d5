#pragma once

#include <map>
#include <string>
#include <string_view>

namespace polykern::core {

/// What a kernel's machine code needs.
struct Resources {
  unsigned registers = 0;
  std::size_t shared_bytes = 0;  ///< Static shared memory.
  std::size_t stack_bytes = 0;
  std::size_t spilled_bytes = 0;  ///< What each work-item stores to memory for want of registers.

  bool operator==(const Resources& other) const = default;
};

/// The log of one of NVIDIA's compilers, NVRTC or OpenCL's, whose assembler ptxas was told to be verbose.
struct PtxasReport {
  std::map<std::string, Resources> kernels;  ///< By symbol.
  std::string messages;                      ///< The other lines: errors and warnings.
};

PtxasReport read_ptxas_report(std::string_view log);

}  // namespace polykern::core
