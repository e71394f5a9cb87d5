#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace polykern::core {

/// A file compiled into the program by cmake/embed.cmake, under its path in the source tree.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;  // followed by a NUL
};

inline std::optional<std::string_view> find_embedded(std::span<const EmbeddedFile> files,
                                                     std::string_view path) {
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  return found == files.end() ? std::nullopt : std::optional(found->text);
}

}  // namespace polykern::core
