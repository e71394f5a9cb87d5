#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/source/syntax.hpp"

namespace polykern::source {

using ConstantLookup = std::function<std::optional<std::int64_t>(const std::string& name)>;

/// The value of an integer constant expression, such as an array's length; nothing if it cannot be evaluated.
std::optional<std::int64_t> evaluate(NodeSpan expression, const ConstantLookup& lookup);
/// The same for the condition of an #if.
std::optional<bool> is_true(NodeSpan condition, const ConstantLookup& lookup);

}  // namespace polykern::source
