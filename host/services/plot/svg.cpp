#include <fmt/core.h>

#include "host/services/plot/lettering.hpp"
#include "host/services/plot/scene.hpp"

namespace polykern::services::plot {
namespace {

std::string svg_colour(std::uint32_t rgb) { return fmt::format("#{:06x}", rgb); }

std::string svg_path(const Path& path) {
  std::string svg = "<path d='";
  for (const Position& point : path.points)
    svg += fmt::format("{}{:.1f} {:.1f}", &point == path.points.data() ? 'M' : ' ', point.x, point.y);
  svg += fmt::format("{}' stroke='{}' stroke-width='{}'", path.fill ? "Z" : "", svg_colour(path.stroke.light),
                     path.width);
  if (path.fill) svg += fmt::format(" fill='{}'", svg_colour(path.fill->light));
  std::string dashes;
  for (const int length : path.dashes) dashes += fmt::format("{}{}", dashes.empty() ? "" : " ", length);
  if (!dashes.empty()) svg += fmt::format(" stroke-dasharray='{}'", dashes);
  return svg + (path.tip.empty() ? "/>\n" : "><title>" + escaped(path.tip) + "</title></path>\n");
}

std::string svg_label(const Label& label) {
  constexpr std::array kAnchors{"", " text-anchor='middle'", " text-anchor='end'"};
  const std::string place =
      label.upright ? fmt::format("transform='translate({:.1f} {:.1f}) rotate(-90)'", label.at.x, label.at.y)
                    : fmt::format("x='{:.1f}' y='{:.1f}'", label.at.x, label.at.y);
  return fmt::format("<text {} font-size='{}' fill='{}'{}>{}</text>\n", place, label.size,
                     svg_colour(label.colour.light), kAnchors.at(static_cast<std::size_t>(label.anchor)),
                     escaped(label.text));
}

// The paper is opaque, so a viewer that picks the wrong scheme still shows legible text.
std::string svg_element(const Scene& scene, std::string_view title, std::string_view attributes,
                        std::string_view style) {
  std::string svg = fmt::format(
      "<svg{0} viewBox='0 0 {1:.1f} {2:.1f}' role='img' fill='none' stroke-linejoin='round' "
      "font-family='Helvetica, Arial, Liberation Sans, sans-serif'>\n<title>{3}</title>\n{4}"
      "<rect width='{1:.1f}' height='{2:.1f}' fill='{5}'/>\n",
      attributes, scene.width, scene.height, escaped(title), style, svg_colour(kPaper.light));
  for (const Path& path : scene.paths) svg += svg_path(path);
  for (const Label& label : scene.labels) svg += svg_label(label);
  return svg + "</svg>\n";
}

}  // namespace

std::string dark_style() {
  std::vector<Colour> colours{kPaper, kInk, kDim, kGrid};
  colours.insert(colours.end(), kPalette.begin(), kPalette.end());
  std::string css = "@media screen and (prefers-color-scheme: dark) {\n";
  for (const Colour& colour : colours) {
    css += fmt::format("  [fill='{0}'] {{ fill: {1}; }} [stroke='{0}'] {{ stroke: {1}; }}\n",
                       svg_colour(colour.light), svg_colour(colour.dark));
  }
  return css + "}\n";
}

std::string to_svg(const Scene& scene, std::string_view title) {
  return svg_element(scene, title,
                     fmt::format(" xmlns='http://www.w3.org/2000/svg' width='{:.1f}pt' height='{:.1f}pt'",
                                 scene.width, scene.height),
                     "<style>\n" + dark_style() + "</style>\n");
}

std::string to_inline_svg(const Scene& scene, std::string_view title) {
  return svg_element(scene, title, "", "");
}

}  // namespace polykern::services::plot
