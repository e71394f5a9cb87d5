#pragma once

#include "host/arrays/node.hpp"

namespace polykern {

struct ElementwiseFunction::State {
  std::string source;
  std::string digest;  ///< Of the source and the name.
  std::string name;
  std::vector<DType> parameters;
  DType result;
  /// What the source declares and defines at file scope, which must not meet the kernel's own names.
  std::vector<std::string> names;
  std::vector<std::string> macros;
};

}  // namespace polykern
