#pragma once

#include <filesystem>
#include <functional>

#include "host/files/file_job.hpp"
#include "host/workloads/drawing/drawing.hpp"

// An image of any size in bounded memory: it is computed and written in bands of rows, from the top.
namespace polykern::workloads::drawing {

using BandSink = std::function<void(Rows rows, const AnyArray& band)>;

/// As many as keep the host's memory small.
std::size_t rows_in_band(const Team& team, const Drawing& drawing);

/// Hands every band to `sink`, in order. The report and the progress cover them all.
void draw_in_bands(const Team& team, const Drawing& drawing, const CallOptions& options, const BandSink& sink,
                   std::size_t band_rows);

/// The same, with every rank of the job's cluster. Only the root's sink is called.
void draw_on_cluster(FileJob& job, const Drawing& drawing, const BandSink& sink);

/// Opens the file, so that a bad path fails before any work; calls `produce`, which must give its sink every
/// band in order; and then puts the file in place.
void write_bands(const std::filesystem::path& path, const Drawing& drawing,
                 const std::function<void(const BandSink&)>& produce);

/// `options` for one part of a call: its progress runs from `before` to `before + share`.
CallOptions part_of(const CallOptions& options, double before, double share, Report& report);

}  // namespace polykern::workloads::drawing
