#pragma once

#include <span>
#include <stop_token>

#include "host/files/file_job.hpp"
#include "host/workloads/fractal/bands.hpp"

namespace polykern::workloads::fractal {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files();
/// Only the root's sink is called.
void run_on_cluster(FileJob& job, const Scene& scene, const BandSink& sink);

/// The view that `size`, `iterations` and `precision` ask for.
FractalView view_from(std::string_view name, const Settings& settings);

/// Checks every `stride`th row of `counts`, which holds `rows`, against the reference.
Verdict verify_rows(const Scene& scene, Rows rows, std::span<const std::uint32_t> counts,
                    std::uint32_t stride = 1, const std::stop_token& stop = {});

}  // namespace polykern::workloads::fractal
