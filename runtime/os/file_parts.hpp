#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

// What each system's files.cpp shares.
namespace polykern::os {

/// Throws an InputError: "cannot VERB PATH: REASON".
[[noreturn]] void refuse(std::string_view verb, const std::filesystem::path& path, std::string_view reason);
void require_fit(const std::filesystem::path& path, std::uint64_t bytes, std::uint64_t free_bytes);

std::filesystem::path folder_of(const std::filesystem::path& path);
std::filesystem::path temporary_beside(const std::filesystem::path& target);

}  // namespace polykern::os
