#pragma once

#include <cstdint>
#include <polykern/fractal.hpp>
#include <string>
#include <vector>

namespace polykern::workloads::fractal {

/// A checked `FractalView`, with nothing left to choose.
struct Scene {
  Fractal fractal;
  DType precision;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t iterations;
  std::complex<double> centre;
  std::complex<double> c;
  double spacing;
  std::string precision_note;  ///< What the user should know about the precision, if anything.
};

/// Throws InputError for a view that makes no sense.
Scene scene_of(const FractalView& view);

std::vector<std::string> fractal_names();

/// Whole rows of the image: the piece into which the work divides.
struct Rows {
  std::uint32_t top;
  std::uint32_t count;
};

/// A scene's numbers as every device is given them, rounded once.
template <class T>
struct Plane {
  explicit Plane(const Scene& scene)
      : middle_column(static_cast<T>(scene.width / 2.0)),
        middle_row(static_cast<T>(scene.height / 2.0)),
        spacing(static_cast<T>(scene.spacing)),
        centre(scene.centre),
        c(scene.c) {}

  T middle_column;
  T middle_row;
  T spacing;
  std::complex<T> centre;
  std::complex<T> c;
};

/// Fills `counts` with those rows, on the calling thread.
using RowCounter = void (*)(const Scene& scene, Rows rows, std::uint32_t* counts);

/// The definition, a pixel at a time.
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
