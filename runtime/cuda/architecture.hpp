#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace polykern::cuda {

/// What a name such as "sm_90a" says.
struct Architecture {
  int number = 0;
  char suffix = 0;  ///< 'a' for the instructions of this architecture alone, 'f' for those of its family.
  std::size_t local_memory_bytes = 0;  ///< The most that a work-group can have; 0 if it is too new to know.

  /// Without the suffix.
  std::string plain_name() const { return "sm_" + std::to_string(number); }
};

/// Throws InputError for a name that NVIDIA has not used and will not use.
Architecture architecture_named(std::string_view name);

}  // namespace polykern::cuda
