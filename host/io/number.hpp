#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace polykern::io {

/// The number that the whole text spells, with one sign at most; empty if it spells none that fits.
template <class Number>
std::optional<Number> number_from(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace polykern::io
