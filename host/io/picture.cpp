#include "host/io/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::io {
namespace {

constexpr unsigned kWhite8 = 255;
constexpr unsigned kWhite16 = 65535;

bool has_alpha(std::size_t channels) { return channels % 2 == 0; }
bool has_colour(std::size_t channels) { return channels > 2; }

template <class Sample>
AnyArray with_channels(const AnyArray& decoded, std::size_t channels, const LoadOptions& options,
                       const std::filesystem::path& path) {
  constexpr Sample kOpaque = std::numeric_limits<Sample>::max();
  const std::size_t stored = decoded.shape()[2];
  if (stored == channels) return decoded;
  Array<Sample> result({decoded.shape()[0], decoded.shape()[1], channels});
  const HostView<const Sample> samples = decoded.as<Sample>().read();
  const HostView<Sample> pixels = result.write();
  bool drops_alpha = false;
  for (std::size_t pixel = 0; pixel < samples.size() / stored; ++pixel) {
    const Sample* from = &samples[pixel * stored];
    Sample* to = &pixels[pixel * channels];
    if (has_colour(stored) && !has_colour(channels) && (from[0] != from[1] || from[0] != from[2])) {
      throw InputError(
          fmt::format("{} is in colour, which needs 3 or 4 channels, not {}", path.string(), channels));
    }
    for (std::size_t channel = 0; channel < (has_colour(channels) ? 3 : 1); ++channel)
      to[channel] = from[has_colour(stored) ? channel : 0];
    const Sample alpha = has_alpha(stored) ? from[stored - 1] : kOpaque;
    if (has_alpha(channels)) to[channels - 1] = alpha;
    drops_alpha = drops_alpha || (!has_alpha(channels) && alpha != kOpaque);
  }
  if (drops_alpha && options.on_notice)
    options.on_notice(fmt::format("{}: its transparency is left out", path.string()));
  return result;
}

template <class To, class From, class Function>
AnyArray map_samples(const AnyArray& array, Function function) {
  Array<To> result(array.shape());
  std::ranges::transform(array.converted(dtype_of<From>).template as<From>().read(), result.write().begin(),
                         [&](From sample) { return static_cast<To>(function(sample)); });
  return result;
}

// u8 or u16.
AnyArray samples_of(const std::filesystem::path& path, const AnyArray& array) {
  if (array.dtype() == DType::u8 || array.dtype() == DType::u16) return array;
  if (!core::is_integer(array.dtype())) {
    return map_samples<std::uint8_t, float>(
        array, [](float value) { return value > 0 ? std::nearbyint(std::min(value, 1.0F) * kWhite8) : 0; });
  }
  try {
    const Array<std::uint16_t> wide = array.converted(DType::u16).as<std::uint16_t>();
    return std::ranges::max(wide.read()) > kWhite8 ? AnyArray(wide) : wide.converted(DType::u8);
  } catch (const InputError&) {
    throw InputError(fmt::format("cannot write {}: a PNG holds whole numbers from 0 to {}; use .npy",
                                 path.string(), kWhite16));
  }
}

}  // namespace

std::optional<PictureShape> picture_shape(const Shape& shape) {
  if (shape.size() == 2) return PictureShape{shape[0], shape[1], 1};
  if (shape.size() == 3 && shape[2] >= 1 && shape[2] <= 4) return PictureShape{shape[0], shape[1], shape[2]};
  return std::nullopt;
}

AnyArray convert_picture(const AnyArray& decoded, std::size_t channels, const LoadOptions& options,
                         const std::filesystem::path& path) {
  constexpr unsigned kScale = kWhite16 / kWhite8;
  const bool is_deep = decoded.dtype() == DType::u16;
  const AnyArray samples = (is_deep ? with_channels<std::uint16_t>
                                    : with_channels<std::uint8_t>)(decoded, channels, options, path);
  const DType type = options.type.value_or(decoded.dtype());
  if (type == DType::u16 && !is_deep)
    return map_samples<std::uint16_t, std::uint8_t>(samples, [](unsigned sample) { return sample * kScale; });
  if (type == DType::u8 && is_deep) {
    if (options.on_notice) options.on_notice(fmt::format("{}: its 16 bits are rounded to 8", path.string()));
    return map_samples<std::uint8_t, std::uint16_t>(
        samples, [](unsigned sample) { return (sample + kScale / 2) / kScale; });
  }
  if (core::is_integer(type)) return convert_input(samples, type, path);
  const auto fraction = [white = is_deep ? kWhite16 : kWhite8](double sample) { return sample / white; };
  if (type == DType::f64) return map_samples<double, std::uint16_t>(samples, fraction);
  return map_samples<float, std::uint16_t>(samples, fraction).converted(type);
}

void require_fits_png(const std::filesystem::path& path, DType type, const Shape& shape) {
  const std::optional<PictureShape> picture = picture_shape(shape);
  if (!picture || core::is_complex(type)) {
    throw InputError(
        fmt::format("cannot write {}: a PNG holds real numbers of shape HEIGHTxWIDTH or "
                    "HEIGHTxWIDTHxCHANNELS, with up to "
                    "4 channels; not {} of shape {}",
                    path.string(), name_of(type), core::describe(shape)));
  }
  check_png_size(path, picture->width, picture->height);
}

std::unique_ptr<PngWriter> write_picture(const std::filesystem::path& path, const AnyArray& array) {
  const PictureShape shape = picture_shape(array.shape()).value();
  const AnyArray samples = samples_of(path, array);
  const bool is_deep = samples.dtype() == DType::u16;
  const HostView<const std::uint8_t> bytes = samples.read_bytes().as<const std::uint8_t>();
  const HostView<const std::uint16_t> words = bytes.as<const std::uint16_t>();
  auto writer = std::make_unique<PngWriter>(path, shape.width, shape.height,
                                            PngPixels{shape.channels, is_deep ? 16U : 8U});
  writer->write_rows(shape.height, [&](std::size_t row, std::span<std::uint8_t> into) {
    const std::size_t first = row * into.size();
    if (!is_deep) return void(std::copy_n(&bytes[first], into.size(), into.begin()));
    for (std::size_t at = 0; at < into.size(); ++at)  // big-endian
      into[at] = static_cast<std::uint8_t>(words[(first + at) / 2] >> (at % 2 == 0 ? 8 : 0));
  });
  return writer;
}

std::size_t count_clamped(const AnyArray& array) {
  if (core::is_integer(array.dtype())) return 0;
  constexpr float kHalfStep = 0.5F / kWhite8;  // so near, it would be rounded to the end anyway
  return std::ranges::count_if(array.converted(DType::f32).as<float>().read(),
                               [](float value) { return !(value >= -kHalfStep && value <= 1 + kHalfStep); });
}

}  // namespace polykern::io
