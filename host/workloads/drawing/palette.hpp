#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::workloads::drawing {

using Colour = std::array<std::uint8_t, 3>;
/// sRGB from 0 to 255, not yet rounded.
using ExactColour = std::array<double, 3>;

/// The default comes first.
std::vector<std::string> palette_names();

/// A palette that needs no file: a name stays as it is, and a file becomes "#rrggbb,#rrggbb,...".
std::string self_contained_palette(std::string_view palette);

/// Reads a Fractint `.map`, a GIMP `.gpl`, or a list of colours in hexadecimal or as numbers.
std::vector<Colour> read_palette(const std::filesystem::path& path);
/// Colours in hexadecimal, between commas or spaces; none if the text is anything else.
std::vector<Colour> hex_colours(std::string_view text);
constexpr std::size_t kMostColours = 65536;

class Palette {
 public:
  /// A name, a list or a file; the default if empty. Throws InputError, with the names that exist.
  Palette(std::string_view palette, std::uint32_t iterations);

  /// Of a whole count; `iterations` is the interior's.
  Colour colour(std::uint32_t count) const;
  /// Of an orbit that escaped.
  ExactColour continuous(double count) const;
  /// Evenly spaced from one end to the other, for what is not coloured by count. A named palette leaves out
  /// its darkest part.
  std::vector<Colour> gradient(std::size_t count) const;

 private:
  enum class Rule { ring, listed, grey, classic };

  Rule rule_ = Rule::listed;
  std::vector<Colour> colours_;
  std::uint32_t iterations_;
};

/// From 0 to 1.
float linear_light(double srgb);

}  // namespace polykern::workloads::drawing
