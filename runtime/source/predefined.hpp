#pragma once

#include <string>

#include "runtime/source/preprocess.hpp"

namespace polykern::source {

/// The #define lines that every compiler of the language starts with, whatever the device.
std::string predefined_macros(Language language);

/// OpenCL C's macros whose values differ between compilers, each defined as itself, so that preprocessed
/// text suits them all.
Defines macros_left_to_compiler();

}  // namespace polykern::source
