#pragma once

#include <algorithm>
#include <optional>
#include <polykern/variant.hpp>
#include <span>

namespace polykern::core {

/// cmake/embed.cmake lists each under its path in the source tree, and ends its text with a NUL.
using polykern::EmbeddedFile;

inline std::optional<std::string_view> find_embedded(std::span<const EmbeddedFile> files,
                                                     std::string_view path) {
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  return found == files.end() ? std::nullopt : std::optional(found->text);
}

}  // namespace polykern::core
