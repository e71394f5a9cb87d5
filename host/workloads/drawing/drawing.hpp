#pragma once

#include <polykern/workload.hpp>

// What every kind of fractal has in common once its settings have been checked.
namespace polykern::workloads::drawing {

/// Whole rows of the image: the piece into which the work divides.
struct Rows {
  std::uint32_t top;
  std::uint32_t count;
};

struct Size {
  std::size_t width;
  std::size_t height;
};

/// An image that is ready to be computed: RGB of u8 or u16, or one number for each pixel.
struct Drawing {
  std::uint32_t width;
  std::uint32_t height;
  DType type;
  bool is_picture = true;
  bool is_continuous = true;  ///< Its colours are gradients, rather than bands.
  bool divides = true;        ///< If false, `draw` must be given all the rows.
  std::size_t scratch_bytes_per_row = 0;
  /// Fills an array of just those rows.
  std::function<void(const Team&, Rows, const AnyArray&, const CallOptions&)> draw{};
  /// Checks what `draw` last made: every `stride`th row of it, where rows can be checked apart.
  std::function<Verdict(Rows, const AnyArray&, std::uint32_t stride, const std::stop_token&)> verify{};
  Fields fields{};    ///< For the command's JSON.
  Settings recipe{};  ///< What a PNG keeps.

  Rows all_rows() const { return {0, height}; }
  std::size_t values_per_row() const { return std::size_t{width} * (is_picture ? 3 : 1); }
  std::size_t row_bytes() const { return values_per_row() * size_of(type); }
  AnyArray array_for(Rows rows) const {
    return AnyArray::uninitialized(type, is_picture ? Shape{rows.count, width, 3} : Shape{rows.count, width});
  }
};

/// Compares every `stride`th row of `drawn`, which holds `rows`, with what `reference` writes for it.
Verdict compare_rows(Rows rows, const AnyArray& drawn, std::uint32_t stride, const std::stop_token& stop,
                     const std::function<void(std::uint32_t row, std::byte* values)>& reference);

/// A case for `bench` and `tune` that draws all of it, at a rate in pixels. `serial_seconds` is an estimate.
Case case_of(const Drawing& drawing, Fields parameters, std::vector<std::string> traits,
             double serial_seconds);

/// "640x480", or one number for a square.
Field size_field(const Drawing& drawing);

// These read the settings that several kinds have, and throw InputError for a bad value.

/// Sides are checked to be from 1 to `kLongestSide`.
Size size_from(const Settings& settings, Size otherwise = {1024, 1024});
void check_size(Size size);
/// f32 holds every column's number exactly.
constexpr std::size_t kLongestSide = std::size_t{1} << 24;
/// The N of N x N samples for each pixel.
std::uint32_t samples_from(const Settings& settings, std::uint32_t otherwise = 1);
constexpr std::uint32_t kMostSamples = 16;
/// u8 or u16, by `bits`.
DType level_type_from(const Settings& settings);
inline std::vector<std::string> bit_depths() { return {"8", "16"}; }
/// Whether a toggle was given, and not as false.
bool is_on(const Settings& settings, const std::string& name);
/// From `least` to `most` numbers between commas, padded with zeros. `form` is such as "X,Y,Z".
std::vector<double> numbers_from(const Settings& settings, const std::string& name, std::size_t least,
                                 std::size_t most, std::string_view form);
/// A number from `least` to `most`.
double real_from(const Settings& settings, const std::string& name, double otherwise, double least,
                 double most);

}  // namespace polykern::workloads::drawing
