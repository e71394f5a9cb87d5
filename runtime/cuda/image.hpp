#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/ptxas_report.hpp"

namespace polykern::cuda {

/// A cubin or PTX, and what a launch must know about it.
struct Image {
  struct Function {
    std::string symbol;
    std::array<std::size_t, 3> required_group{};  ///< Zeros unless the source fixes it.
    std::size_t moved_shared_bytes = 0;           ///< See move_shared_arrays.
    std::string refusal{};                        ///< Why it cannot run on CUDA. It then has no code.
    core::Resources resources{};                  ///< Zeros in PTX, which the driver assembles.
  };

  std::string code;
  std::map<std::string, Function> functions;  ///< A kernel that is not listed is `extern "C"`.
  bool translated = false;                    ///< It was OpenCL C.
  std::size_t global_variable_bytes = 0;      ///< See TranslatedSource.
  std::string warnings{};                     ///< The compiler's. They are not stored.

  std::vector<std::string> kernel_names() const;
  std::string serialized() const;
  static Image deserialized(std::string_view bytes);
};

}  // namespace polykern::cuda
