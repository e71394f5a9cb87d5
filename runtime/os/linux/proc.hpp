#pragma once

#include <cstdint>
#include <string_view>

namespace polykern::os {

/// The first number after `label` in a /proc or /sys file, or `otherwise`.
std::uint64_t number_in(const char* path, std::string_view label, std::uint64_t otherwise);

}  // namespace polykern::os
