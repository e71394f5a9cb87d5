#pragma once

#include <string>
#include <string_view>
#include <vector>

// Pieces of a page. All text handed to them is escaped.
namespace polykern::services {

std::string escaped(std::string_view text);

struct Bar {
  std::string label;
  std::string value;
  std::string kind;  ///< A class of page.css, which gives its colour.
  double length;
  double faint_length = 0;  ///< A second part, drawn after the first.
};

/// Bars in plain HTML, so that they reflow on a narrow screen.
std::string bar_chart(std::string_view title, const std::vector<Bar>& bars, std::string_view footnote = {});

struct Plot {
  struct Point {
    double x;
    double y;
    std::string tip;
  };
  struct Series {
    std::string label;
    std::vector<Point> points;
    bool joined = true;
    bool dotted = true;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  double marked_x = 0;  ///< Where a vertical line is drawn, if not 0.
  std::string footnote;
};

/// Both axes are logarithmic, so points that are not above 0 are left out.
std::string log_plot(Plot plot);

}  // namespace polykern::services
