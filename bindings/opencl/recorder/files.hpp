#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace polykern::recording {

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_whole(const std::filesystem::path& path);
/// The file appears whole or not at all. Returns the system's reason for a failure, else nothing.
std::error_code write_whole(const std::filesystem::path& path, std::string_view bytes);
/// Adds to the count in a file that processes share, unless that would pass the limit.
bool add_within(const std::filesystem::path& path, std::int64_t amount, std::uint64_t limit);

}  // namespace polykern::recording
