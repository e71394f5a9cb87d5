#pragma once

#include "api.hpp"

namespace polykern::icd {

/// What CL_PROGRAM_BINARIES holds: source, with its includes and options. So it suits every device and every
/// later version, and no file can bring machine code into the process. The machine code comes from the
/// program cache.
struct Binary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<ProgramUnit> units{};

  /// Empty if its type is none.
  std::string serialized() const;
  /// Nothing if the bytes are damaged, or are not ours.
  static std::optional<Binary> deserialized(std::string_view bytes);
};

}  // namespace polykern::icd
