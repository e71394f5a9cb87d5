#pragma once

#include <string>
#include <variant>
#include <vector>

#include "host/services/plot/style.hpp"

// A chart is laid out once, as shapes, and each format only writes them down. Lengths are in points, from the
// top left corner.
namespace polykern::services::plot {

/// One column of a paper, 85 mm, and the width of both.
constexpr double kColumnWidth = 241;
constexpr double kPageWidth = 504;
constexpr double kTextSize = 8;
constexpr double kSmallTextSize = 7;

struct Position {
  double x;
  double y;
};

/// Joined points. With a `fill`, the last is joined to the first.
struct Path {
  std::vector<Position> points;
  Colour stroke = kInk;
  double width = 0.5;
  std::optional<Colour> fill{};
  std::vector<int> dashes{};  ///< The lengths of strokes and gaps, in turn.
  std::string tip{};          ///< Shown under the pointer, where the format can.
};

enum class Anchor { start, middle, end };

struct Label {
  Position at;  ///< On the baseline.
  std::string text;
  Anchor anchor = Anchor::start;
  double size = kTextSize;
  Colour colour = kInk;
  bool upright = false;  ///< Whether it reads from bottom to top.
};

struct Scene {
  double width = kColumnWidth;
  double height = 0;
  std::vector<Path> paths{};
  std::vector<Label> labels{};  ///< Drawn over the paths.

  void add_marker(Position at, const Look& look, std::string tip = {});
  /// A line with a cap at each end, which runs along one axis.
  void add_error_bar(Position from, Position to, Colour colour);
  /// Small, dim text across the bottom, which makes the scene taller.
  void add_note(std::string_view text);
};

/// A whole file, which follows the reader's choice of a light or a dark page.
std::string to_svg(const Scene& scene, std::string_view title);
/// An element for a page, which must have `dark_style` among its rules.
std::string to_inline_svg(const Scene& scene, std::string_view title);
std::string dark_style();

/// Why `to_pdf` would throw; empty if it works.
std::string why_no_pdf();
/// One page of the scene's size, with its font embedded.
std::string to_pdf(const Scene& scene, std::string_view title);

}  // namespace polykern::services::plot
