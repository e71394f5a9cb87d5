#pragma once

#include <polykern/life.hpp>
#include <polykern/matmul.hpp>

#include "host/workloads/fractal/bands.hpp"
#include "host/workloads/sht/request.hpp"
#include "tools/invocation.hpp"

// Each subcommand under --mpi, from where its flags have been read.
namespace polykern::cli::on_cluster {

/// Bands go round the ranks in turn, so that cheap and dear rows are shared evenly. Only the root's sink is
/// called.
Report fractal(Invocation& invocation, const fractals::Scene& scene, const fractals::BandSink& sink);

/// A batch divides by matrices; otherwise the larger operand divides by rows or columns of C.
ExitStatus matmul(Invocation& invocation, MatmulOptions options, const std::function<DType(DType)>& widen);

/// Each rank searches its part of the references for every query, and the root merges.
ExitStatus knn(Invocation& invocation, std::size_t k, const std::function<DType(DType)>& widen);

/// Each rank keeps a strip, and trades deep halos with its two neighbours.
ExitStatus life(Invocation& invocation, std::uint64_t generations);

/// Each rank transforms its levels.
void sht(Invocation& invocation, const harmonics::Request& request);

ExitStatus devices(Invocation& invocation);

}  // namespace polykern::cli::on_cluster
