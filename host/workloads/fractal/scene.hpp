#pragma once

#include <cstdint>
#include <memory>
#include <polykern/fractal.hpp>
#include <string>
#include <vector>

#include "host/workloads/drawing/drawing.hpp"

namespace polykern::workloads::formula {
struct Formula;
}
namespace polykern::workloads::zoom {
class Reference;
}

namespace polykern::workloads::fractal {

using drawing::Rows;

/// A checked view, with nothing left to choose: a grid of points whose orbits are to be counted.
struct Scene {
  Fractal fractal;
  DType precision;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t iterations;
  std::complex<double> centre;
  std::complex<double> c;
  double middle_column;  ///< Where the centre lies.
  double middle_row;
  double spacing;
  int spacing_exponent = 0;    ///< A deep zoom's spacing is times 2 to this.
  std::string precision_note;  ///< What the user should know about the precision, if anything.
  std::shared_ptr<const formula::Formula> formula;   ///< If given, it replaces `fractal`.
  std::shared_ptr<const zoom::Reference> reference;  ///< Given for a deep zoom.

  /// Its place in the enumeration of kernels_cl/fractal/formulas.h.
  int kernel_number() const;
};

/// How a picture's pixels are sampled.
struct Grid {
  std::uint32_t samples = 1;  ///< Across a pixel, and down it.
  std::uint32_t apron = 0;    ///< More samples on every side.
  /// Changes to a more precise method before rounding shows, and not only once pixels merge.
  bool is_fine = false;
};

/// Each throws InputError for a view that makes no sense.
Scene scene_of(const FractalView& view);
Scene scene_of(const Settings& settings, Grid grid = {});
Settings settings_of(const FractalView& view);

/// The same view in about 16 points across, whatever its size.
Scene thumbnail_of(const Scene& scene);

std::vector<std::string> fractal_names();

/// A scene's numbers as every device is given them, rounded once.
template <class T>
struct Plane {
  explicit Plane(const Scene& scene)
      : middle_column(static_cast<T>(scene.middle_column)),
        middle_row(static_cast<T>(scene.middle_row)),
        spacing(static_cast<T>(std::ldexp(scene.spacing, scene.spacing_exponent))),
        centre(scene.centre),
        c(scene.c) {}

  T middle_column;
  T middle_row;
  T spacing;
  std::complex<T> centre;
  std::complex<T> c;
};

/// Where orbits ended, in host memory.
struct Ends {
  Ends(std::uint32_t* orbit_counts, void* last_values = nullptr) : counts(orbit_counts), lasts(last_values) {}

  std::uint32_t* counts;
  /// If given, each orbit's last z within the limit, in the scene's precision; for a deep zoom, its first
  /// beyond.
  void* lasts;
};

/// Fills `ends` with those rows, on the calling thread.
using RowCounter = void (*)(const Scene& scene, Rows rows, Ends ends);

/// The definition, a pixel at a time. For a deep zoom, it is perturbation.
RowCounter plain_counter(const Scene& scene);

/// In the widest vectors this CPU has. It is fastest on a multiple of `kTileRows` rows.
RowCounter vector_counter(const Scene& scene);
constexpr std::uint32_t kTileRows = 4;

/// Returns `Loops<T, fractal>::count` for the scene's precision and fractal.
template <template <class, int> class Loops>
RowCounter counter_of(const Scene& scene) {
  const auto of_type = [&]<class T>(T) {
    constexpr RowCounter kCounters[] = {Loops<T, 0>::count, Loops<T, 1>::count, Loops<T, 2>::count,
                                        Loops<T, 3>::count, Loops<T, 4>::count, Loops<T, 5>::count};
    return kCounters[static_cast<int>(scene.fractal)];
  };
  return scene.precision == DType::f64 ? of_type(double{}) : of_type(float{});
}

}  // namespace polykern::workloads::fractal
