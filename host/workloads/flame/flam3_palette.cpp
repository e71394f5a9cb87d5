#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/workloads/flame/flam3_parts.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"

namespace polykern::workloads::flame {
namespace {

using drawing::Colour;

// Each colour is as long as `layout`, such as "RRGGBBAA".
std::vector<Colour> hex_palette(const Document& document, pugi::xml_node node, std::string_view text,
                                std::string_view layout) {
  const std::size_t digits = layout.size();
  const std::string all = core::joined(core::words(text), "");
  std::string list;
  for (std::size_t end = digits; end <= all.size(); end += digits)
    list.append(all, end - digits + layout.find('R'), 6).push_back(' ');
  std::vector<Colour> colours = drawing::hex_colours(list);
  const auto count = static_cast<std::size_t>(
      document.number(node, "count", static_cast<double>(colours.size()), 1, drawing::kMostColours));
  if (colours.empty() || all.size() % digits != 0 || colours.size() < count) {
    document.refuse(node, "",
                    fmt::format("this palette is not {} colours of {} hexadecimal digits each",
                                count == 0 ? kPaletteSize : count, digits));
  }
  std::vector<Colour> palette;
  for (std::size_t index = 0; index < kPaletteSize; ++index)
    palette.push_back(colours[index * count / kPaletteSize]);
  return palette;
}

// Turns the hue, and keeps the saturation and value.
Colour with_hue_turned(const Colour& colour, double turns) {
  const auto [low, high] = std::ranges::minmax(colour);
  const double range = high - low;
  if (range == 0) return colour;
  const auto top = static_cast<std::size_t>(std::ranges::max_element(colour) - colour.begin());
  const double hue =
      2.0 * static_cast<double>(top) + (colour[(top + 1) % 3] - colour[(top + 2) % 3]) / range + 6 * turns;
  Colour turned{};
  for (std::size_t channel = 0; channel < turned.size(); ++channel) {
    const double sixths_away = std::fabs(std::remainder(hue - 2.0 * static_cast<double>(channel), 6));
    turned[channel] =
        static_cast<std::uint8_t>(std::lround(high - range * std::clamp(sixths_away - 1, 0.0, 1.0)));
  }
  return turned;
}

}  // namespace

std::vector<Colour> own_palette(const Document& document, pugi::xml_node flame) {
  std::vector<Colour> palette;
  for (const pugi::xml_node node : flame.children()) {
    const std::string_view name = node.name();
    if (name == "palette" && !node.attribute("index0")) {
      palette =
          hex_palette(document, node, node.child_value(),
                      node.attribute("format").value() == std::string_view("RGBA") ? "RRGGBBAA" : "RRGGBB");
    } else if (name == "colors") {
      palette = hex_palette(document, node, node.attribute("data").value(), "00RRGGBB");
    } else if (name == "color") {
      const double index = document.number(node, "index", -1, 0, kPaletteSize - 1);
      if (index < 0) document.refuse(node, "", "a <color> needs an index");
      const std::vector<double> levels =
          document.numbers(node, node.attribute("rgba") ? "rgba" : "rgb", 3, 4);
      palette.resize(kPaletteSize);
      std::transform(
          levels.begin(), levels.begin() + 3, palette[static_cast<std::size_t>(index)].begin(),
          [](double level) { return static_cast<std::uint8_t>(std::lround(std::clamp(level, 0.0, 255.0))); });
    }
  }
  return palette;
}

std::vector<Colour> numbered_palette(const Document& document, pugi::xml_node flame, const Monitor& monitor) {
  // A frame of an animation names two, and how far it is from the first to the second.
  const pugi::xml_node pair =
      flame.find_child([](pugi::xml_node node) { return !node.attribute("index0").empty(); });
  if (!pair && !flame.attribute("palette")) return {};
  const double blend = document.number(pair, "blend", 0);
  if (blend > 0 && blend < 1)
    monitor.notice(document.place(pair) + ": palettes are not blended, so this takes the nearer one");
  const double number = document.number(pair ? pair : flame,
                                        !pair         ? "palette"
                                        : blend < 0.5 ? "index0"
                                                      : "index1",
                                        0);
  const double hue = document.number(pair ? pair : flame, !pair ? "hue" : blend < 0.5 ? "hue0" : "hue1", 0);
  const std::string named = os::environment("flam3_palettes");
  const std::filesystem::path path = named.empty() ? "/usr/share/flam3/flam3-palettes.xml" : named;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    document.refuse(flame, "palette",
                    fmt::format("this flame uses palette {} of flam3's own, and there is no {}; install the "
                                "package flam3-palette, set flam3_palettes to that file, or give `palette`",
                                number, path.string()));
  }
  const Document library(path);
  for (const pugi::xml_node node : library.all("palette")) {
    if (library.number(node, "number", -1) != number) continue;
    std::vector<Colour> palette = hex_palette(library, node, node.attribute("data").value(), "00RRGGBB");
    for (Colour& colour : palette) colour = with_hue_turned(colour, hue);
    return palette;
  }
  document.refuse(flame, "palette",
                  fmt::format("there is no palette {} in {}; give `palette`", number, path.string()));
}

}  // namespace polykern::workloads::flame
