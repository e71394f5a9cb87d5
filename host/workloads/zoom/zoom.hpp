#pragma once

#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/zoom/reference.hpp"

// The Mandelbrot set past f64, for a scene that has a reference.
namespace polykern::workloads::zoom {

/// One piece, by a kernel.
void launch(Call& call, const fractal::Scene& scene, fractal::Rows rows, const fractal::EndArrays& ends);
/// The same code on the calling thread.
void count_on_host(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends);

/// Checks `count_on_host` at some points of those rows against orbits in full precision.
Verdict verify_in_full_precision(const fractal::Scene& scene, const std::vector<std::uint32_t>& rows,
                                 const std::stop_token& stop);

}  // namespace polykern::workloads::zoom
