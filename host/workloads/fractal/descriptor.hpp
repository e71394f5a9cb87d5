#pragma once

#include <span>
#include <stop_token>

#include "host/bench/workload.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::fractals {

bench::Workload workload();

/// The view that --size, --iterations and --precision ask for.
FractalView view_from(std::string_view name, const io::Settings& settings);

/// Checks every `stride`th row of `counts`, which holds `rows`, against the reference.
bench::Verdict verify_rows(const Scene& scene, Rows rows, std::span<const std::uint32_t> counts,
                           std::uint32_t stride = 1, const std::stop_token& stop = {});

}  // namespace polykern::fractals
