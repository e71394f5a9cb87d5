#include "host/io/text_gaps.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/io/text_cells.hpp"
#include "host/io/text_lines.hpp"

namespace polykern::io {

void TextGaps::Lines::add(Lines more) {
  if (count == 0 || (more.count != 0 && more.first < first)) first = more.first;
  count += more.count;
}

void TextGaps::see_blank(std::size_t line, std::string_view text) {
  const auto has = [&](std::string_view marks) { return text.find_first_of(marks) != kNowhere; };
  Lines& kind = has(",;|") ? separators_ : has("\"") ? quotes_ : has("\t") ? tabs_ : empty_since_numbers_;
  kind.add({line, 1});
}

void TextGaps::see_title() { *this = {}; }

void TextGaps::see_numbers() {
  const Lines empty = std::exchange(empty_since_numbers_, {});
  if (std::exchange(seen_numbers_, true)) empty_between_numbers_.add(empty);
}

std::string TextGaps::account(const std::filesystem::path& path, std::size_t columns, char separator) const {
  if (columns == 1 && quotes_.count != 0)
    fail_at_line(path, quotes_.first, "column 1 " + why_not_a_number(""));
  Lines rows = separators_;
  rows.add(quotes_);
  if (separator == '\t') rows.add(tabs_);
  if (columns == 1) rows.add(empty_between_numbers_);  // as a spreadsheet writes an empty cell
  if (rows.count == 0) return {};
  return fmt::format("{}:{}: skipped a row of empty cells{}; write nan for a missing value", path.string(),
                     rows.first, rows.count == 1 ? "" : fmt::format(", and {} more below", rows.count - 1));
}

}  // namespace polykern::io
