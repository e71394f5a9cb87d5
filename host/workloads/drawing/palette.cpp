#include "host/workloads/drawing/palette.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"

namespace polykern::workloads::drawing {
namespace {

constexpr Colour kDusk[] = {{6, 10, 38},     {18, 48, 112},  {44, 132, 196}, {176, 226, 238},
                            {255, 244, 208}, {250, 178, 58}, {206, 74, 44},  {104, 28, 88}};
constexpr Colour kEmber[] = {{14, 4, 16},     {76, 14, 48},    {176, 40, 38},  {244, 130, 28},
                             {255, 216, 104}, {255, 252, 232}, {222, 150, 70}, {110, 36, 40}};

bool is_palette_name(std::string_view palette) {
  return palette.empty() || std::ranges::count(palette_names(), core::lower_case(palette)) != 0;
}

std::vector<Colour> listed_colours(std::string_view palette) {
  if (palette.starts_with('#')) {
    const std::vector<Colour> colours = hex_colours(palette);
    if (!colours.empty() && colours.size() <= kMostColours) return colours;
    throw InputError(
        fmt::format("`palette` must be a list such as #001040,#ffb030, not \"{:.60}\"", palette));
  }
  std::error_code ignored;
  if (std::filesystem::exists(palette, ignored)) return read_palette(palette);
  throw InputError(fmt::format("there is no palette or file \"{}\"; give `palette` a file, or one of {}",
                               palette, core::joined(palette_names())));
}

// Between the colours either side of `position`, in a ring.
ExactColour blended(const std::vector<Colour>& ring, double position) {
  const auto stop = static_cast<std::size_t>(position);
  const Colour& from = ring[stop % ring.size()];
  const Colour& to = ring[(stop + 1) % ring.size()];
  ExactColour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel)
    colour[channel] = std::lerp(from[channel], to[channel], position - static_cast<double>(stop));
  return colour;
}

Colour rounded(const ExactColour& exact) {
  Colour colour{};
  std::ranges::transform(exact, colour.begin(),
                         [](double level) { return static_cast<std::uint8_t>(std::lround(level)); });
  return colour;
}

}  // namespace

std::vector<std::string> palette_names() { return {"dusk", "ember", "grey", "classic"}; }

std::string self_contained_palette(std::string_view palette) {
  if (is_palette_name(palette)) return std::string(palette);
  std::vector<std::string> colours;
  for (const Colour& colour : listed_colours(palette))
    colours.push_back(fmt::format("#{:02x}", fmt::join(colour, "")));
  return core::joined(colours, ",");
}

Palette::Palette(std::string_view palette, std::uint32_t iterations) : iterations_(iterations) {
  if (!is_palette_name(palette)) {
    colours_ = listed_colours(palette);
    return;
  }
  const std::string name = core::lower_case(palette);
  rule_ = name == "grey" ? Rule::grey : name == "classic" ? Rule::classic : Rule::ring;
  const auto& ring = name == "ember" ? kEmber : kDusk;
  colours_.assign(std::begin(ring), std::end(ring));
}

Colour Palette::colour(std::uint32_t count) const {
  return count >= iterations_ && rule_ != Rule::classic ? Colour{0, 0, 0} : rounded(continuous(count));
}

ExactColour Palette::continuous(double count) const {
  if (rule_ == Rule::grey) {
    const double level = std::min(255.0, 255 * std::log1p(count) / std::log1p(std::max(iterations_, 1U)));
    return {level, level, level};
  }
  if (rule_ == Rule::classic) {
    const auto channel = [count](int rate) -> double {
      return static_cast<int>(std::log(std::max(count, 1.0)) * rate) % 255;
    };
    return {channel(10), channel(20), channel(30)};
  }
  // Round the ring by the logarithm of the count, since counts crowd together near the set. The first few
  // counts cover broad bands, so it starts slowly there.
  const double stops_per_octave = 1.25 * static_cast<double>(colours_.size()) / std::size(kDusk);
  return blended(colours_, stops_per_octave * std::log2(1 + count / 7.0));
}

std::vector<Colour> Palette::gradient(std::size_t count) const {
  std::vector<Colour> colours;
  for (std::size_t index = 0; index < count; ++index) {
    const double place = static_cast<double>(index) / static_cast<double>(count - 1);
    const double level = std::lerp(128, 255, place);
    colours.push_back(rounded(rule_ == Rule::listed
                                  ? blended(colours_, place * static_cast<double>(colours_.size() - 1))
                              : rule_ == Rule::ring ? blended(colours_, std::lerp(1.5, 6, place))
                              : rule_ == Rule::grey ? ExactColour{level, level, level}
                                                    : continuous(std::exp(std::lerp(3, 8, place)))));
  }
  return colours;
}

float linear_light(double srgb) {
  const double level = srgb / 255;
  return static_cast<float>(level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4));
}

}  // namespace polykern::workloads::drawing
