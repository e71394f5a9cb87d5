#pragma once

#include <polykern/array.hpp>

#include "host/workloads/flame/genome.hpp"
#include "host/workloads/flame/kernels_on_host.hpp"

namespace polykern::workloads::flame {

/// A genome as the arguments of the kernels in kernels_cl/flame/.
struct Plan {
  /// Throws InputError for one that is past the limits.
  Plan(const Genome& genome, DType level_type);

  std::size_t bins() const { return std::size_t{tone.columns} * tone.rows; }
  double points() const { return static_cast<double>(flocks) * points_per_flock; }
  /// Which variants can draw it.
  std::string trait() const {
    return system != System::chaos_game ? "attractor" : game.has_xaos != 0 ? "xaos" : "flame";
  }

  System system;
  std::size_t height;
  std::size_t flocks;
  double points_per_flock;
  Array<std::uint64_t> shades;

  Kernels::Orbits orbits{};
  Array<Kernels::State> knots;

  Kernels::Game game{};
  std::uint64_t used_variations = 0;
  Array<std::uint8_t> choices;
  Array<Kernels::Transform> transforms;
  Array<Kernels::Term> terms;

  Kernels::Tone tone{};
  Array<std::int32_t> radii;
  Array<float> weights;
  Array<float> filter;
};

}  // namespace polykern::workloads::flame
