#pragma once

#include <string>
#include <vector>

#include "runtime/source/preprocess.hpp"

namespace polykern::source {

/// Boost.Wave, which is slow to compile and so has a file to itself. Call `preprocess` instead.
std::vector<Token> run_wave(const std::string& text, Language language);

}  // namespace polykern::source
