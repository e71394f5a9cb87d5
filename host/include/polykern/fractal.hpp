#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <polykern/array.hpp>
#include <string_view>

namespace polykern {

enum class Fractal { mandelbrot, julia, julia_rabbit, julia_sine, julia_rational, julia_reciprocal };

/// "mandelbrot", "julia-rabbit" and so on.
POLYKERN_API std::string_view name_of(Fractal fractal);
/// In any letter case. Throws InputError, with the names that exist.
POLYKERN_API Fractal fractal_named(std::string_view name);

/// Pixel (column i, row j) is the point center + (i - width / 2, height / 2 - j) * span / width.
struct FractalView {
  Fractal fractal = Fractal::mandelbrot;
  std::size_t width = 1024;
  std::size_t height = 1024;
  std::uint32_t iterations = 500;
  std::complex<double> center = 0;
  double span = 4;
  /// A Julia set's parameter, if not its usual one.
  std::optional<std::complex<double>> c;
  /// f32 or f64. If left out, f32 unless that cannot tell neighbouring pixels apart.
  std::optional<DType> precision;
};

}  // namespace polykern
