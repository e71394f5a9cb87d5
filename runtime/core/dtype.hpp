#pragma once

#include <polykern/dtype.hpp>

namespace polykern::core {

constexpr bool is_integer(DType type) { return type <= DType::u64; }
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }

}  // namespace polykern::core
