#include "host/services/plot/lettering.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/encoding.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services::plot {
namespace {

double ems_of(std::string_view letter) {
  if (letter.size() > 1) return letter.size() == 2 ? 0.65 : 1;
  if (core::contains(" !',./:;I[\\]fijlt|", letter)) return 0.278;
  if (core::contains("()-r\"*`{}", letter)) return 0.35;
  if (core::contains("MWm%@", letter)) return 0.9;
  return (letter[0] >= 'A' && letter[0] <= 'Z') || letter[0] == 'w' ? 0.73 : 0.556;
}

}  // namespace

std::vector<std::string_view> letters_of(std::string_view text) {
  std::vector<std::string_view> letters;
  while (!text.empty()) {
    const std::size_t length = core::character_bytes(text);
    const std::string_view letter = text.substr(0, length);
    const bool is_control = letter < " " || (letter >= "\x7f" && letter < "\xc2\xa0");
    const bool is_valid =
        length != 0 && letter != "\xef\xbf\xbe" && letter != "\xef\xbf\xbf";  // XML refuses those
    letters.push_back(!is_valid ? "?" : is_control ? " " : letter);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return letters;
}

std::string printable(std::string_view text) {
  std::string clean;
  for (const std::string_view letter : letters_of(text)) clean += letter;
  return clean;
}

std::string escaped(std::string_view text) {
  std::string markup;
  for (const std::string_view letter : letters_of(text))
    markup += core::contains("<>&\"'", letter) ? fmt::format("&#{};", static_cast<int>(letter[0])) : letter;
  return markup;
}

double width_of(std::string_view text, double size) {
  double ems = 0;
  for (const std::string_view letter : letters_of(text)) ems += ems_of(letter);
  return ems * size;
}

std::vector<std::string> wrapped(std::string_view text, double width, double size) {
  std::vector<std::string> lines;
  for (const std::string& word : core::words(text)) {
    if (lines.empty() || width_of(lines.back() + ' ' + word, size) > width) {
      lines.emplace_back();
    } else {
      lines.back() += ' ';
    }
    for (const std::string_view letter : letters_of(word)) {
      if (width_of(lines.back(), size) + width_of(letter, size) > width) lines.emplace_back();
      lines.back() += letter;
    }
  }
  return lines;
}

}  // namespace polykern::services::plot
