#pragma once

#include <array>
#include <complex>
#include <optional>
#include <polykern/settings.hpp>
#include <string>
#include <vector>

#include "host/workloads/drawing/palette.hpp"

namespace polykern::workloads::flame {

/// The attractors are in the order of kernels_cl/flame/attractors.h.
enum class System { lorenz, rossler, henon, buddhabrot, chaos_game };

/// x' = a x + b y + c, y' = d x + e y + f, in that order.
using Affine = std::array<double, 6>;
constexpr Affine kIdentity{1, 0, 0, 0, 1, 0};

struct Variation {
  std::size_t number;  ///< Its place in kernels_cl/flame/variation_list.h.
  double weight;
  std::array<double, 4> parameters{};
};

struct Transform {
  double weight = 0;
  double colour = 0;
  double colour_speed = 0.5;
  double opacity = 1;
  Affine before = kIdentity;
  Affine after = kIdentity;
  std::vector<Variation> variations{};
  /// Factors for the weights of the transform that follows this one; 1 where left out.
  std::vector<double> xaos{};
};

constexpr std::size_t kMostTransforms = 250;

/// All that decides a picture of points. The defaults are flam3's.
struct Genome {
  System system = System::chaos_game;
  std::vector<Transform> transforms{};
  std::optional<Transform> final{};
  std::uint32_t iterations = 500;  ///< A flow's time steps, or the Buddhabrot's limit.
  std::uint64_t seed = 1;
  double quality = 1;  ///< Points for each pixel.

  std::size_t width = 100;
  std::size_t height = 100;
  std::complex<double> centre{};
  double scale = 50;  ///< Pixels for each unit.
  double rotation = 0;
  bool y_is_up = false;
  std::uint32_t oversample = 1;

  std::vector<drawing::Colour> palette{};  ///< 256 of them.
  bool blends_palette = false;
  std::array<double, 3> background{};
  double brightness = 4;
  double contrast = 1;
  double gamma = 4;
  double gamma_threshold = 0.01;
  double vibrancy = 1;
  double highlight_power = -1;
  double filter_radius = 0.5;
  double estimator_radius = 9;
  double estimator_minimum = 0;
  double estimator_curve = 0.4;
};

constexpr std::size_t kPaletteSize = 256;

/// A built-in system, or the flame in the setting `genome`, with the other settings applied. Throws
/// InputError.
Genome genome_of(const Settings& recipe);

}  // namespace polykern::workloads::flame
