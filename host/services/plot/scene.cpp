#include "host/services/plot/scene.hpp"

#include <cmath>
#include <numbers>

#include "host/services/plot/lettering.hpp"

namespace polykern::services::plot {

void Scene::add_marker(Position at, const Look& look, std::string tip) {
  const Marker& marker = kMarkers.at(look.marker % kMarkers.size());
  Path path{
      .stroke = look.colour, .width = 0.7, .fill = look.hollow ? kPaper : look.colour, .tip = std::move(tip)};
  for (int corner = 0; corner < marker.corners; ++corner) {
    const double angle = 2 * std::numbers::pi * (marker.turn + 1.0 * corner / marker.corners);
    const double radius = marker.radius * (corner % 2 == 0 ? 1 : marker.notch);
    path.points.push_back({at.x + radius * std::sin(angle), at.y - radius * std::cos(angle)});
  }
  paths.push_back(std::move(path));
}

void Scene::add_error_bar(Position from, Position to, Colour colour) {
  constexpr double kCap = 1.8;
  if (std::hypot(to.x - from.x, to.y - from.y) < 0.5) return;
  const Position cap = from.x == to.x ? Position{kCap, 0} : Position{0, kCap};
  paths.push_back({{{from.x - cap.x, from.y - cap.y},
                    {from.x + cap.x, from.y + cap.y},
                    from,
                    to,
                    {to.x - cap.x, to.y - cap.y},
                    {to.x + cap.x, to.y + cap.y}},
                   colour});
}

void Scene::add_note(std::string_view text) {
  for (const std::string& line : wrapped(text, width - 6, kSmallTextSize)) {
    height += kSmallTextSize + 2;
    labels.push_back({{3, height - 3}, line, Anchor::start, kSmallTextSize, kDim});
  }
}

}  // namespace polykern::services::plot
