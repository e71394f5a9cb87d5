#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/token.hpp"

// A compiler's macros depend on its version, device and options, and no API lists them. So it is given a
// program whose kernels tell which branches of a source it takes.
namespace polykern::source {

/// The directives that decide which macros and branches there are, and no other line.
std::string directives_of(std::string_view expanded);

struct BranchProbe {
  std::string text;
  std::vector<std::string> kernels;  ///< One for each branch, in order. It exists if its branch is taken.
};

BranchProbe branch_probe(std::string_view expanded, Language language);

}  // namespace polykern::source
