#pragma once

#include <string>

#include "runtime/source/preprocess.hpp"

namespace polykern::source {

/// The #define lines that every compiler of the language starts with, whatever the device.
std::string predefined_macros(Language language);

}  // namespace polykern::source
