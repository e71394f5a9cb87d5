#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace polykern::services::plot {

/// As 0xRRGGBB, on a light page and on a dark one.
struct Colour {
  std::uint32_t light;
  std::uint32_t dark;
};

constexpr Colour kPaper{0xffffff, 0x0d1117};
constexpr Colour kInk{0x1a1a1a, 0xe6e9ee};
constexpr Colour kDim{0x555555, 0xa5adb8};
constexpr Colour kGrid{0xdddddd, 0x303844};

/// After Okabe and Ito's palette, which is safe for colour blindness. Its yellow is too faint for lines.
constexpr std::array<Colour, 8> kPalette{{{0x0072b2, 0x3d9be0},
                                          {0x009e73, 0x1fbf92},
                                          {0xd55e00, 0xf07f2a},
                                          {0x666666, 0x9aa4b2},
                                          {0xcc79a7, 0xcc79a7},
                                          {0xe69f00, 0xe6c229},
                                          {0x56b4e9, 0xa5d8f5},
                                          {0x000000, 0xffffff}}};

/// A regular polygon, or with a notch, a star.
struct Marker {
  int corners;
  double radius;
  double turn = 0;   ///< Of its first corner, clockwise from the top, in whole turns.
  double notch = 1;  ///< The share of the radius that every second corner has.
};
constexpr std::array<Marker, 8> kMarkers{{{16, 2.1},
                                          {4, 2.6, 0.125},
                                          {3, 2.8},
                                          {4, 2.6},
                                          {3, 2.8, 0.5},
                                          {10, 3, 0, 0.45},
                                          {3, 2.8, 0.25},
                                          {3, 2.8, 0.75}}};

/// What tells a series from the others. All but the colour survive printing in grey.
struct Look {
  Colour colour = kInk;
  std::size_t marker = 0;
  std::size_t dash = 0;
  bool hollow = false;

  std::vector<int> dashes() const {
    const std::vector<std::vector<int>> patterns{
        {}, {4, 2}, {1, 2}, {5, 2, 1, 2}, {8, 2}, {5, 2, 1, 2, 1, 2}, {2, 4}, {2, 1}};
    return patterns[dash % patterns.size()];
  }
};

/// A measured value, with the ends of its error bar.
struct Estimate {
  double value;
  double low = value;
  double high = value;
};

}  // namespace polykern::services::plot
