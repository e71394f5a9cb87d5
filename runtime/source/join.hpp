#pragma once

#include <string>
#include <vector>

#include "runtime/source/syntax.hpp"

namespace polykern::source {

/// One OpenCL C source that means what these preprocessed units mean when they are linked. A type that
/// several define alike is kept once. Any other name that is a unit's own, and that another uses, gets the
/// unit's number: `helper_unit2`.
std::string join_units(std::vector<Nodes> units);

}  // namespace polykern::source
