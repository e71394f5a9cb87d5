#pragma once

#include <vector>

#include "runtime/source/token.hpp"

namespace polykern::source {

/// The bytes in the largest private array that a function of this OpenCL C declares. PoCL does not report it.
std::size_t largest_private_array(std::vector<Token> tokens);

}  // namespace polykern::source
