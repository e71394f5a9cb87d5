#pragma once

#include "host/services/kernel/arguments.hpp"

// The files that arguments are read from.
namespace polykern::services {

/// Where the last field of an argument is set off. On Windows the colon after a drive's letter does not
/// count.
std::size_t last_colon(const std::string& text);

/// FILE[:TYPE][:SHAPE], with empty texts for what is not given.
struct InputText {
  /// A file's name may hold colons, so it ends with its extension.
  explicit InputText(const std::string& text);

  std::string file;
  std::string type;
  std::string shape;
};

/// The files that an argument's text names; empty where it has none.
struct ArgumentFiles {
  explicit ArgumentFiles(const std::string& text);

  std::string input;
  std::string output;
};

/// The array in any format, as the slot's parameter needs it. For records it sets the slot's `descr`.
AnyArray read_input(const InputText& input, Slot& slot, const ArgumentContext& context);

/// Whether TYPE is that of a PNG's own samples, which the parameter's floats hold as 0 to 1.
bool names_samples(const std::string& type, const std::string& file, const source::Parameter& parameter);

/// The type of that name, if the parameter can take it.
DType parse_element_type(const std::string& name, const source::Parameter& parameter);

}  // namespace polykern::services
