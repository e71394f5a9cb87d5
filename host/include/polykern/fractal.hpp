#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>
#include <polykern/settings.hpp>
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
  std::optional<std::complex<double>> c{};
  /// f32 or f64. If left out, f32 unless that cannot tell neighbouring pixels apart. Past f64, the
  /// Mandelbrot set is a deep zoom, about the shortest decimals that spell `center`.
  std::optional<DType> precision{};
};

/// The steps that each pixel's orbit takes, in shape (height, width): bit for bit the same on every device.
POLYKERN_API Array<std::uint32_t> fractal(const Team& team, const FractalView& view,
                                          const CallOptions& options = {});
POLYKERN_API void fractal_into(const Team& team, const Array<std::uint32_t>& counts, const FractalView& view,
                               const CallOptions& options = {});

/// Writes a picture (`.png`) or the counts (any format of `save`). PNG and `.npy` are written band by band,
/// so memory does not limit their size. The palettes are "dusk" (the default), "ember", "grey" and "classic",
/// or a file of colours.
POLYKERN_API void save_fractal(const Team& team, const std::filesystem::path& path, const FractalView& view,
                               std::string_view palette = {}, const CallOptions& options = {});

// These draw every kind of fractal, from the settings of the command `fractal`, which docs/guides/fractals.md
// describes: {{"name", "mandelbulb"}, {"size", "1920x1080"}, {"samples", "2"}}.

/// sRGB in shape (height, width, 3), as u8, or u16 by the setting `bits`.
POLYKERN_API AnyArray fractal_picture(const Team& team, const Settings& settings,
                                      const CallOptions& options = {});
/// In shape (height, width), as u32, or f32 by the setting `smooth`.
POLYKERN_API AnyArray fractal_counts(const Team& team, const Settings& settings,
                                     const CallOptions& options = {});
/// Writes one or the other, as `save_fractal` does. A PNG keeps its settings, for the setting `from`.
POLYKERN_API void draw_fractal(const Team& team, const std::filesystem::path& path, const Settings& settings,
                               const CallOptions& options = {});

}  // namespace polykern
