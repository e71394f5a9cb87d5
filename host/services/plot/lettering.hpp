#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text for pages and pictures. It may come from a driver or a file, so it may hold anything.
namespace polykern::services::plot {

/// Each character, in UTF-8. A control character is a space, and what is not valid is a question mark.
std::vector<std::string_view> letters_of(std::string_view text);
/// Those characters, joined again.
std::string printable(std::string_view text);
/// As the text of HTML or XML, or the value of an attribute.
std::string escaped(std::string_view text);

/// About how wide it is in Helvetica, or a font with its metrics, and seldom less.
double width_of(std::string_view text, double size);
/// Broken at spaces, or within a word that is too wide by itself.
std::vector<std::string> wrapped(std::string_view text, double width, double size);

}  // namespace polykern::services::plot
