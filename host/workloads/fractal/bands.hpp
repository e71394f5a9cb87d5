#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "host/workloads/fractal/scene.hpp"
#include "runtime/core/sizes.hpp"

// An image of any size in bounded memory: it is computed and written in bands of rows, from the top.
namespace polykern::workloads::fractal {

constexpr std::size_t kBandBytes = 64 * core::kMiB;

using BandSink = std::function<void(Rows rows, std::span<const std::uint32_t> counts)>;

/// Hands every band to `sink`, in order. The report and the progress cover them all.
void count_in_bands(const Team& team, const Scene& scene, const CallOptions& options, const BandSink& sink,
                    std::size_t band_bytes = kBandBytes);

/// Opens the file, so that a bad path fails before any work; calls `produce`, which must give its sink every
/// band in order; and then puts the file in place.
void write_bands(const std::filesystem::path& path, const Scene& scene, std::string_view palette,
                 const std::function<void(const BandSink&)>& produce);

}  // namespace polykern::workloads::fractal
