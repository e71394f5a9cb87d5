#pragma once

#include <functional>

#include "runtime/source/signature.hpp"

namespace polykern::services {

/// The bytes of the parameter's struct, from text like C's initialisers: "{1, {2, 3}}", or "b={2, 3}, a=1".
/// The outer braces are optional. Values in order must fill the struct; with names, the rest is zero, with a
/// notice.
std::vector<std::uint8_t> parse_struct(std::string_view text, const source::Parameter& parameter,
                                       const source::Defines& names,
                                       const std::function<void(std::string_view)>& on_notice);

}  // namespace polykern::services
