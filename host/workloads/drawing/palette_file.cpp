#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/number.hpp"
#include "host/io/text_lines.hpp"
#include "host/workloads/drawing/palette.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::drawing {
namespace {

constexpr std::string_view kForms =
    "a palette is a Fractint .map, a GIMP .gpl, or lines of #rrggbb or of three numbers from 0 to 255";

std::vector<std::string> cells_of(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(spaced, [](char letter) { return core::contains(",;\"'", {&letter, 1}); }, ' ');
  return core::words(spaced);
}

std::optional<Colour> hex_colour(std::string_view word) {
  if (word.starts_with('#')) word.remove_prefix(1);
  unsigned value = 0;
  const char* end = word.data() + word.size();
  if (word.size() != 6 || std::from_chars(word.data(), end, value, 16).ptr != end) return std::nullopt;
  return Colour{static_cast<std::uint8_t>(value >> 16), static_cast<std::uint8_t>(value >> 8),
                static_cast<std::uint8_t>(value)};
}

// The numbers that a line starts with. A colour's name may follow them.
std::vector<double> leading_numbers(const std::vector<std::string>& cells) {
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    const std::optional<double> number = io::number_from<double>(cell);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

// Whether a header names the channels, but not as red, green, blue.
bool reorders_channels(const std::vector<std::string>& cells) {
  std::string order;
  for (const std::string& cell : cells) {
    const std::string name = core::lower_case(cell);
    if (std::ranges::count(std::array{"r", "g", "b", "red", "green", "blue"}, name) == 0) return false;
    order += name[0];
  }
  return order.size() == 3 && order != "rgb";
}

// A damaged first colour must not pass for a title.
bool resembles_colour(const std::vector<std::string>& cells) {
  if (cells.size() >= 3)
    return io::number_from<double>(cells.back()) && io::number_from<double>(cells[cells.size() - 2]);
  return cells.size() == 1 && cells[0].size() <= 9 &&
         std::ranges::count_if(cells[0], [](unsigned char letter) { return std::isxdigit(letter); }) >=
             std::max<std::ptrdiff_t>(std::ssize(cells[0]) - 2, 3);
}

}  // namespace

std::vector<Colour> hex_colours(std::string_view text) {
  std::vector<Colour> colours;
  for (const std::string& cell : cells_of(text)) {
    const std::optional<Colour> colour = hex_colour(cell);
    if (!colour) return {};
    colours.push_back(*colour);
  }
  return colours;
}

std::vector<Colour> read_palette(const std::filesystem::path& path) {
  std::vector<ExactColour> colours;
  bool has_fractions = false;
  bool has_names = core::lower_case(path.extension().string()) == ".map";  // which may themselves be numbers
  std::size_t number = 0;
  for (const std::string& line : core::split(io::read_text(path, 4 * core::kMiB), '\n')) {
    ++number;
    const std::vector<std::string> cells = cells_of(line);
    if (cells.empty()) continue;
    has_names = has_names || line == "GIMP Palette";
    std::vector<Colour> listed = hex_colours(line);
    if (listed.empty() && !has_names && cells[0].starts_with('#')) listed = hex_colours(cells[0]);
    for (const Colour& colour : listed)
      colours.push_back({1.0 * colour[0], 1.0 * colour[1], 1.0 * colour[2]});
    const bool is_comment = line.starts_with(';') || line.starts_with("//") ||
                            (cells[0].starts_with('#') && (has_names || cells[0] == "#"));
    const std::vector<double> numbers = leading_numbers(cells);
    const bool is_title = colours.empty() && numbers.empty() && !resembles_colour(cells);
    if (is_title && reorders_channels(cells))
      io::fail_at_line(path, number, "the columns must be red, green and blue, in that order");
    if (!listed.empty() || is_comment || is_title) continue;

    const auto is_level = [](double level) { return level >= 0 && level <= 255; };
    if (numbers.size() < 3 || (numbers.size() > 3 && !has_names) ||
        !std::all_of(numbers.begin(), numbers.begin() + 3, is_level)) {
      io::fail_at_line(path, number, fmt::format("\"{:.60}\" is not a colour; {}", line, kForms));
    }
    has_fractions = has_fractions || core::contains(cells[0] + cells[1] + cells[2], ".");
    colours.push_back({numbers[0], numbers[1], numbers[2]});
  }
  if (colours.empty()) throw InputError(fmt::format("{} has no colours; {}", path.string(), kForms));
  if (colours.size() > kMostColours) {
    throw InputError(fmt::format("{}: a palette has up to {} colours, and this has {}", path.string(),
                                 kMostColours, colours.size()));
  }

  const auto is_within_one = [](const ExactColour& colour) { return std::ranges::max(colour) <= 1; };
  const double scale = has_fractions && std::ranges::all_of(colours, is_within_one) ? 255 : 1;
  const auto level = [scale](double value) { return static_cast<std::uint8_t>(std::lround(scale * value)); };
  std::vector<Colour> palette;
  for (const auto& [red, green, blue] : colours) palette.push_back({level(red), level(green), level(blue)});
  return palette;
}

}  // namespace polykern::workloads::drawing
