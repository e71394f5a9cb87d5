#pragma once

#include <optional>
#include <polykern/array.hpp>
#include <string>

namespace polykern {
namespace core {
enum class ArgumentKind : std::uint8_t { buffer, local, value, sampler };
}

/// How a kernel uses an array. `out` discards the old contents, so a kernel that writes only part uses
/// `inout`.
enum class Access { in, out, inout };

/// How an array of shape ([layers,] [depth,] [height,] width[, channels]) appears as an image.
struct ImageFormat {
  /// An `image2d_t`, an `image2d_array_t`, whose first axis counts the layers, or an `image1d_buffer_t`.
  enum class Kind : std::uint8_t { plain, array, buffer };
  /// What the channels are, with OpenCL's names and values. By shape, 1, 2 and 4 channels are r, rg and rgba.
  enum class Order : std::uint16_t {
    by_shape = 0,
    r = 0x10B0,
    a,
    rg,
    ra,
    rgb,
    rgba,
    bgra,
    argb,
    intensity,
    luminance,
    rx,
    rgx,
    rgbx,
    depth
  };
  /// Red, green and blue as fractions in one u16 or u32, so that the array has no axis of channels.
  enum class Packing : std::uint8_t { none, rgb565, rgb555, rgb101010 };

  unsigned axes = 2;        ///< 1, 2 or 3, without the layers.
  bool normalized = false;  ///< 8- and 16-bit integers are fractions, for read_imagef and write_imagef.
  Kind kind = Kind::plain;
  Order order = Order::by_shape;
  Packing packing = Packing::none;
};

/// A value for a `sampler_t` parameter.
struct Sampler {
  enum class Addressing : std::uint8_t { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

  Addressing addressing = Addressing::clamp_to_edge;
  bool linear = false;
  bool normalized_coordinates = false;
};

/// One argument of a launch: `in(a)`, `out(b)`, `inout(c)`, `image(in(d))`, `local(bytes)`, a Sampler, or any
/// trivially copyable value.
class Argument {
 public:
  template <class T>
    requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>)
  Argument(const T& value) : Argument(std::as_bytes(std::span(&value, 1)), dtype_of<T>) {}
  /// A value given as bytes: a scalar or vector of `type`, or a struct if that is `opaque`.
  Argument(std::span<const std::byte> value, DType type)
      : kind_(Kind::value), type_(type), value_(reinterpret_cast<const char*>(value.data()), value.size()) {}
  Argument(const Sampler& sampler) : Argument(std::as_bytes(std::span(&sampler, 1)), DType::opaque) {
    kind_ = Kind::sampler;
  }
  Argument(AnyArray array, Access access)
      : kind_(Kind::buffer), access_(access), type_(array.dtype()), array_(std::move(array)) {}

  Access access() const { return access_; }
  DType dtype() const { return type_; }
  /// Throws std::bad_optional_access if it is not an array.
  const AnyArray& array() const { return array_.value(); }

 private:
  using Kind = core::ArgumentKind;
  friend struct core::Internals;
  friend Argument image(Argument array, ImageFormat format);
  friend Argument local(std::size_t bytes);
  Argument() = default;

  Kind kind_ = Kind::local;
  Access access_ = Access::in;
  DType type_ = DType::opaque;
  std::optional<AnyArray> array_;
  std::string value_;  // a string, because it holds a scalar without allocating
  std::size_t local_bytes_ = 0;
  std::optional<ImageFormat> image_format_;
};

inline Argument in(AnyArray array) { return {std::move(array), Access::in}; }
inline Argument out(AnyArray array) { return {std::move(array), Access::out}; }
inline Argument inout(AnyArray array) { return {std::move(array), Access::inout}; }

/// An array for an image parameter. An OpenCL device copies it around each launch; CUDA uses it in place.
inline Argument image(Argument array, ImageFormat format = {}) {
  array.image_format_ = format;
  return array;
}

/// Memory for a `__local` pointer parameter.
inline Argument local(std::size_t bytes) {
  Argument argument;
  argument.local_bytes_ = bytes;
  return argument;
}

}  // namespace polykern
