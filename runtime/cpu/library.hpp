#pragma once

#include <map>

#include "runtime/core/driver.hpp"
#include "runtime/cpu/toolchain.hpp"

namespace polykern::cpu {

/// A program as a shared library, and what a launch must know about it.
struct KernelLibrary {
  struct Function {
    std::vector<std::string> parameters{};
    std::optional<std::array<std::size_t, 3>> required_group{};
    bool waits = false;  ///< Its work-items are fibers.
    std::size_t local_bytes = 0;
    std::size_t frame_bytes = 0;
    std::size_t stack_bytes = 0;  ///< Its frame, and that of every function that it might call.
    std::string refusal{};        ///< Why it cannot run on the host. It then has no code.
  };

  std::string code;
  std::map<std::string, Function> functions;
  std::size_t global_variable_bytes = 0;
  bool flushes_denormals = false;
  std::string warnings{};  ///< They are not stored.

  std::string serialized() const;
  static KernelLibrary deserialized(std::string_view bytes);
};

/// Translates and compiles OpenCL C.
KernelLibrary compile_library(const core::BuildRequest& request, const Toolchain& toolchain);

}  // namespace polykern::cpu
