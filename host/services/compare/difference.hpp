#pragma once

#include <polykern/compare.hpp>
#include <vector>

namespace polykern::services {

struct Allowance {
  Tolerance tolerance;
  double whole_steps = 0;            ///< By how much integers may differ.
  std::optional<AnyArray> before{};  ///< See KernelJob::before. It is like the expected array.
};

/// As `difference`. If given, `marks` tells for each element whether it differs.
Difference find_difference(const AnyArray& actual, const AnyArray& expected, const Allowance& allowed,
                           std::vector<bool>* marks = nullptr);

}  // namespace polykern::services
