#pragma once

#include <polykern/tune.hpp>

// Writes the device's tuning file. The runtime reads it, and docs/formats.md describes it.

namespace polykern::services {

/// Throws InputError if the file cannot be written, or is damaged: its owner may still rescue what it holds.
void require_usable_store(const Device& device);

/// Replaces the entry for the same routine, device and traits, and keeps all else. Returns the file's path,
/// which is empty if the runtime was told to use none.
std::filesystem::path store_winner(const std::string& routine, const Device& device, const Tuning& tuning);

}  // namespace polykern::services
