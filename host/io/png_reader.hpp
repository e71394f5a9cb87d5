#pragma once

#include <filesystem>
#include <optional>
#include <polykern/array.hpp>

namespace polykern::io {

/// The samples of any PNG, as u8 or u16 of shape (height, width, channels): grey or RGB, then alpha if it has
/// any. A palette is looked up, and grey of under 8 bits is scaled to 8. Gamma and profiles are not applied.
AnyArray decode_png(const std::filesystem::path& path);

/// The text under that keyword, if there is one before the pixels.
std::optional<std::string> text_in_png(const std::filesystem::path& path, std::string_view keyword);

}  // namespace polykern::io
