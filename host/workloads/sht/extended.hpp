#pragma once

#include <numbers>

namespace polykern::workloads::sht {

/// For tables and references, which must be more exact than f64.
using Extended = long double;
constexpr Extended kPi = std::numbers::pi_v<Extended>;

}  // namespace polykern::workloads::sht
