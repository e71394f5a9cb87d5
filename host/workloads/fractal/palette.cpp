#include "host/workloads/fractal/palette.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"

namespace polykern::workloads::fractal {
namespace {

constexpr Colour kBlack{0, 0, 0};

// Goes round a ring of colours by the logarithm of the count, since counts crowd together near the set.
// The first few counts cover broad bands, so the ring starts slowly there.
Colour round_the_ring(std::span<const Colour> ring, std::uint32_t count) {
  const double position = 1.25 * std::log2(1 + count / 7.0);
  const auto stop = static_cast<std::size_t>(position);
  const Colour& from = ring[stop % ring.size()];
  const Colour& to = ring[(stop + 1) % ring.size()];
  Colour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    colour[channel] = static_cast<std::uint8_t>(
        std::lround(std::lerp(from[channel], to[channel], position - static_cast<double>(stop))));
  }
  return colour;
}

Colour dusk(std::uint32_t count, std::uint32_t iterations) {
  constexpr Colour kRing[] = {{6, 10, 38},     {18, 48, 112},  {44, 132, 196}, {176, 226, 238},
                              {255, 244, 208}, {250, 178, 58}, {206, 74, 44},  {104, 28, 88}};
  return count >= iterations ? kBlack : round_the_ring(kRing, count);
}

Colour ember(std::uint32_t count, std::uint32_t iterations) {
  constexpr Colour kRing[] = {{14, 4, 16},     {76, 14, 48},    {176, 40, 38},  {244, 130, 28},
                              {255, 216, 104}, {255, 252, 232}, {222, 150, 70}, {110, 36, 40}};
  return count >= iterations ? kBlack : round_the_ring(kRing, count);
}

Colour grey(std::uint32_t count, std::uint32_t iterations) {
  if (count >= iterations) return kBlack;
  const auto level = static_cast<std::uint8_t>(std::lround(255 * std::log1p(count) / std::log1p(iterations)));
  return {level, level, level};
}

Colour classic(std::uint32_t count, std::uint32_t /*iterations*/) {
  if (count == 0) return kBlack;
  const auto channel = [count](int rate) {
    return static_cast<std::uint8_t>(static_cast<int>(std::log(count) * rate) % 255);
  };
  return {channel(10), channel(20), channel(30)};
}

struct NamedRule {
  std::string_view name;
  Colour (*rule)(std::uint32_t count, std::uint32_t iterations);
};

constexpr std::array<NamedRule, 4> kPalettes{
    {{"dusk", dusk}, {"ember", ember}, {"grey", grey}, {"classic", classic}}};

const NamedRule& palette_named(std::string_view name) {
  if (name.empty()) return kPalettes.front();
  const auto* found = std::ranges::find(kPalettes, core::lower_case(name), &NamedRule::name);
  if (found != kPalettes.end()) return *found;
  throw InputError(
      fmt::format("there is no palette \"{}\"; use one of {}", name, core::joined(palette_names())));
}

}  // namespace

std::vector<std::string> palette_names() {
  std::vector<std::string> names;
  for (const NamedRule& palette : kPalettes) names.emplace_back(palette.name);
  return names;
}

Palette::Palette(std::string_view name, std::uint32_t iterations)
    : rule_(palette_named(name).rule), iterations_(iterations) {
  constexpr std::uint32_t kLargestTabled = 65535;
  for (std::uint32_t count = 0; count <= std::min(iterations, kLargestTabled); ++count)
    table_.push_back(rule_(count, iterations));
}

void Palette::paint(std::span<const std::uint32_t> counts, std::span<std::uint8_t> rgb) const {
  std::uint8_t* pixel = rgb.data();
  for (const std::uint32_t count : counts) {
    std::memcpy(pixel, colour(count).data(), sizeof(Colour));
    pixel += sizeof(Colour);
  }
}

}  // namespace polykern::workloads::fractal
