#pragma once

#include <polykern/tune.hpp>

#include "runtime/core/kernel_tuning.hpp"

// Writes the device's tuning file. The runtime reads it, and docs/reference/formats.md describes it.

namespace polykern::services {

/// Throws InputError if the file cannot be written, or is damaged: its owner may still rescue what it holds.
void require_usable_store(const Device& device);

/// Replaces the entry for the same routine, device and traits, and keeps all else. Returns the file's path,
/// which is empty if the runtime was told to use none.
std::filesystem::path store_winner(const std::string& routine, const Device& device, const Tuning& tuning);
/// The same for a user's kernel, whose entry replaces that for the same source, or for the same files.
std::filesystem::path store_winner(const core::KernelTuning& kernel, const Device& device,
                                   const Tuning& tuning);

/// Those for the device, narrowest first, then latest first. Throws InputError if the file is damaged.
std::vector<core::KernelTuning> stored_kernels(const Device& device, bool of_any_device = false);
/// The job's files, as the store names them.
std::vector<std::string> stored_paths(const KernelJob& job);

}  // namespace polykern::services
