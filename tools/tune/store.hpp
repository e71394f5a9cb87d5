#pragma once

#include <filesystem>

#include "tools/tune/journal.hpp"

// Writing the user's tuning file. The runtime reads it, and docs/formats.md describes it.
namespace polykern::cli::tune {

/// Throws InputError if the file cannot be written, or is damaged: its owner may still rescue what it holds.
void require_usable_store();

/// Replaces the entry for the same routine, device and traits, and keeps all else. Returns the file's path.
std::filesystem::path store_winner(const std::string& routine, const DeviceInfo& info,
                                   const Journal& journal);

}  // namespace polykern::cli::tune
