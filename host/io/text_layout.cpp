#include "host/io/text_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <polykern/error.hpp>
#include <span>

#include "host/io/formats.hpp"
#include "host/io/text_cells.hpp"
#include "host/io/text_gaps.hpp"
#include "runtime/core/text.hpp"

namespace polykern::io {
namespace {

constexpr std::size_t kMostLeadingRows = 100;
constexpr std::string_view kSeparatorAdvice =
    "make the first line sep=; if the commas are decimal commas, or sep=, if they separate columns";

bool is_blank_row(std::string_view line) {
  // Trimming takes the no-break spaces, which may lie between any two marks.
  while (!(line = trimmed(line)).empty() && core::contains(",;|\"", line.substr(0, 1))) line.remove_prefix(1);
  return line.empty();
}

// A comma is the last choice, since it may be a decimal comma: "1,5 2,5" has two cells, "1, 5, 2" three.
char guess_separator(std::string_view line) {
  std::string bare;  // with each quoted cell as a q
  bool quoted = false;
  for (const char c : trimmed(line)) {
    quoted ^= c == '"';
    if (!quoted) bare += c == '"' ? 'q' : c;
  }
  if (const std::size_t at = bare.find_first_of(";|"); at != kNowhere) return bare[at];
  bool tabs = false;
  bool spaces = false;
  for (std::size_t gap = bare.find_first_of(" \t", 1); gap != kNowhere;) {
    const std::size_t end = bare.find_first_not_of(" \t", gap);
    if (end == kNowhere) break;
    if (bare[gap - 1] != ',' && bare[end] != ',')
      (bare.substr(gap, end - gap).find('\t') == kNowhere ? spaces : tabs) = true;
    gap = bare.find_first_of(" \t", end);
  }
  return spaces ? ' ' : tabs ? '\t' : ',';
}

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

std::size_t margin_of(const Cells& cells) {
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin());
}

std::size_t count_filled(const Cells& cells) {
  return cells.size() - std::ranges::count(cells, std::string_view());
}

// Whether "12,5" could be one number as well as two.
bool could_be_decimal_comma(std::string_view line) {
  line = trimmed(line);
  return line.find(',') != kNowhere && line.front() != ',' && line.back() != ',' && is_number(line);
}

// As "about 1.5" does.
bool mentions_fraction(std::string_view cell) {
  return std::ranges::any_of(cells_of(cell, ' '), [](std::string_view word) {
    return is_number(word) && word.find_first_of(".,") != kNowhere;
  });
}

// Whether the cells are 0, 1, 2 and so on, which is how pandas names columns that have no names.
bool counts_from_zero(std::span<const std::string_view> cells) {
  std::size_t next = 0;
  return std::ranges::all_of(cells, [&](std::string_view cell) { return cell == std::to_string(next++); });
}

class Surveyor {
 public:
  explicit Surveyor(const std::filesystem::path& path)
      : path_(path),
        rows_(path, [this](std::size_t line, std::string_view text) { gaps_.see_blank(line, text); }) {}

  TextLayout survey() {
    const bool found_numbers = read_leading_rows();
    if (found_numbers) pass_numbered_header();
    if (!found_numbers && leading_.empty())
      throw InputError(fmt::format("{}: it holds no numbers", path_.string()));
    const std::string& model = found_numbers ? rows_.text() : leading_.back().text;
    layout_.separator = declared_.value_or(guess_separator(model));
    const Cells cells = cells_of(model, layout_.separator);
    layout_.margin = margin_of(cells);
    layout_.columns = cells.size() - layout_.margin;
    layout_.first_line = rows_.line();
    skip_titles();
    if (!found_numbers) {
      const std::string limit = fmt::format(", and at most {} may be titles or headers", kMostLeadingRows);
      fail_at_line(
          path_, leading_.back().line,
          "no row up to here holds only numbers" + (leading_.size() > kMostLeadingRows ? limit : ""));
    }
    doubt_numbered_row(cells);
    count_rows();
    settle_first_column();
    if (std::string notice = gaps_.account(path_, layout_.columns, layout_.separator); !notice.empty())
      layout_.notices.push_back(std::move(notice));
    if (comments_ > 0)
      layout_.notices.push_back(fmt::format("{}: skipped {} line{} starting with #", path_.string(),
                                            comments_, comments_ == 1 ? "" : "s"));
    return layout_;
  }

 private:
  struct Row {
    std::size_t line;
    std::string text;
  };

  // What the header says of the first column.
  enum class FirstColumn {
    named,
    unnamed,           // its cell is empty
    perhaps_left_out,  // the header is a cell short, or is a title
    labels,
  };

  bool next_row() {
    while (rows_.next()) {
      if (!is_comment(rows_.text())) return true;
      ++comments_;
    }
    return false;
  }

  // Stops at the first row that holds only numbers, which shows how the file is written.
  bool read_leading_rows() {
    while (leading_.size() <= kMostLeadingRows && next_row()) {
      const std::string& text = rows_.text();
      if (text.size() == 5 &&
          core::lower_case(text).starts_with("sep=")) {  // Excel's way to name the separator
        declared_ = text.back();
        continue;
      }
      const char separator = declared_.value_or(guess_separator(text));
      if (!declared_ && separator == ',' && extension_of(without_gz(path_)) == ".tsv" &&
          could_be_decimal_comma(text))
        declared_ = '\t';
      const Cells cells = cells_of(text, separator);
      if (count_filled(cells) == 0) continue;  // nothing but a declared separator
      if (std::ranges::all_of(cells, [](auto cell) { return cell.empty() || is_number(cell); })) return true;
      leading_.push_back({rows_.line(), text});
      gaps_.see_title();
    }
    return false;
  }

  // Empty after the last row.
  std::string row_below() const {
    RowReader ahead(path_);
    do {
      if (!ahead.next()) return {};
    } while (ahead.line() <= rows_.line() || is_comment(ahead.text()));
    return ahead.text();
  }

  // ",0,1" is a header if the row below has a cell under its empty one.
  void pass_numbered_header() {
    const std::string& text = rows_.text();
    if (text.find_first_of(",;|\t\"") != 0) return;
    const std::string next = row_below();
    const char separator = declared_.value_or(guess_separator(next));
    const Cells cells = cells_of(text, separator);
    const Cells below = cells_of(next, separator);
    if (margin_of(cells) != 1 || margin_of(below) != 0 || cells.size() != below.size()) return;
    if (!counts_from_zero(std::span(cells).subspan(1))) {
      fail_at_line(path_, rows_.line(),
                   "column 1 is empty; write nan for a missing value, or if the line is a header over row "
                   "labels, save without both (header=False, index=False in pandas)");
    }
    leading_.push_back({rows_.line(), text});
    numbered_header_ = true;
    next_row();
  }

  // pandas heads unnamed columns 0, 1, 2..., which looks like data. Fractions in the next row give it away.
  void doubt_numbered_row(const Cells& first) {
    if (!leading_.empty() || !counts_from_zero(first)) return;
    const std::string below = row_below();
    if (below.empty() || !std::ranges::all_of(cells_of(below, layout_.separator), mentions_fraction)) return;
    layout_.notices.push_back(fmt::format(
        "{}:{}: the first row counts the columns, and was read as data; if it is a header, remove "
        "it (header=False in pandas)",
        path_.string(), rows_.line()));
  }

  // A row is skipped only if it could not be a row of numbers with a typo in it.
  bool is_title(const Cells& cells, bool above_header) const {
    const auto labels = static_cast<std::size_t>(std::ranges::count_if(cells, is_label));
    const std::size_t filled = count_filled(cells);
    if (filled == 1 && layout_.columns == 1 && mentions_fraction(cells.back())) return false;
    const auto dashes =
        static_cast<std::size_t>(std::ranges::count(cells, "-"));  // "no unit", in a row of units
    if (2 * labels > filled - dashes && std::ranges::none_of(cells, is_number)) return true;
    return 2 * labels >= filled && (filled != layout_.columns || above_header);
  }

  void skip_titles() {
    if (leading_.empty()) return;
    const Cells header = cells_of(leading_.back().text, layout_.separator);
    first_column_ = first_column_under(header);
    const bool has_header =
        (first_column_ != FirstColumn::named && first_column_ != FirstColumn::perhaps_left_out) ||
        (count_filled(header) == layout_.columns && is_title(header, false));
    for (const Row& row : leading_) {
      const Cells cells = cells_of(row.text, layout_.separator);
      if (!is_title(cells, has_header) && !(numbered_header_ && &row == &leading_.back())) {
        require_numbers(row.line, cells, margin_of(cells),
                        " (if the line is a title or a header, start it with #)");
        fail_at_line(path_, row.line, "its cells are parted differently from those below");
      }
      layout_.notices.push_back(fmt::format("{}:{}: skipped the {} {}", path_.string(), row.line,
                                            has_header && &row == &leading_.back() ? "header" : "title",
                                            excerpt(row.text)));
    }
    lone_label_above_ = header.size() == 1;
  }

  // pandas leaves the name over its index empty. R leaves it out, and quotes the labels below.
  FirstColumn first_column_under(const Cells& header) const {
    const std::size_t width = layout_.margin + layout_.columns;
    if (layout_.columns < 2) return FirstColumn::named;
    if (header.size() == width && margin_of(header) == layout_.margin + 1) return FirstColumn::unnamed;
    if (layout_.margin != 0 || header.size() + 1 != width || count_filled(header) != header.size())
      return FirstColumn::named;
    const std::string_view row = trimmed(rows_.text());
    if (row.starts_with('"') && std::ranges::count(row, '"') == 2 &&
        trimmed(leading_.back().text).starts_with('"') &&
        cells_of(row, layout_.separator)[0].find_first_not_of("0123456789") == kNowhere)
      return FirstColumn::labels;
    return FirstColumn::perhaps_left_out;
  }

  void follow_index(std::string_view cell) {
    if (first_column_ == FirstColumn::named || !is_index_) return;
    if (layout_.rows == 0) first_index_ = cell == "1" ? 1 : 0;
    is_index_ = cell == std::to_string(first_index_ + layout_.rows);
  }

  void settle_first_column() {
    if (first_column_ == FirstColumn::named) return;
    const std::size_t line = leading_.back().line;
    if (first_column_ == FirstColumn::perhaps_left_out) {
      if (is_index_ && layout_.rows > 1) {
        layout_.notices.push_back(
            fmt::format("{}:{}: the first column counts the rows, and was read as data; if it is an index, "
                        "remove it (row.names=FALSE in R)",
                        path_.string(), line));
      }
      return;
    }
    if (first_column_ == FirstColumn::unnamed && !is_index_) {
      fail_at_line(path_, line,
                   "the first column has no name, so it may hold row labels rather than data; name it, or "
                   "remove it (index=False in pandas, row.names=FALSE in R)");
    }
    ++layout_.margin;
    --layout_.columns;
    layout_.notices.push_back(
        fmt::format("{}:{}: skipped the first column, which has no name and {} the rows", path_.string(),
                    line, is_index_ ? "counts" : "labels"));
  }

  void require_numbers(std::size_t line, const Cells& cells, std::size_t first,
                       std::string_view advice = {}) const {
    for (std::size_t column = first; column < cells.size(); ++column) {
      if (is_number(cells[column])) continue;
      fail_at_line(path_, line,
                   fmt::format("column {} {}{}", column + 1, why_not_a_number(cells[column]), advice));
    }
  }

  [[noreturn]] void fail_ragged(const Cells& cells) const {
    require_numbers(rows_.line(), cells, std::min(margin_of(cells), layout_.margin));
    const std::size_t count = count_filled(cells);
    if (count == layout_.columns)
      fail_at_line(path_, rows_.line(),
                   fmt::format("it starts in another column than line {}", layout_.first_line));
    // Separators at the end of a line make no cells.
    if (count < layout_.columns && layout_.separator != ' ' && rows_.text().ends_with(layout_.separator))
      fail_at_line(path_, rows_.line(), fmt::format("column {} {}", cells.size() + 1, why_not_a_number("")));
    const bool commas_in_doubt = layout_.separator == ',' && !declared_ && count + layout_.columns == 3;
    fail_at_line(
        path_, rows_.line(),
        fmt::format("it has {} value{}, but line {} has {}{}", count, count == 1 ? "" : "s",
                    layout_.first_line, layout_.columns,
                    commas_in_doubt ? "; make the first line sep=; if the commas are decimal commas" : ""));
  }

  void count_rows() {
    bool commas_in_doubt = layout_.separator == ',' && !declared_ && layout_.columns == 2 &&
                           first_column_ != FirstColumn::unnamed && first_column_ != FirstColumn::labels;
    std::optional<Row> suspect;  // a row that would be odd as two columns
    if (lone_label_above_) suspect = {rows_.line(), rows_.text()};
    Cells cells;
    do {
      split_cells(rows_.text(), layout_.separator, cells);
      if (cells.size() != layout_.margin + layout_.columns || margin_of(cells) < layout_.margin)
        fail_ragged(cells);
      commas_in_doubt = commas_in_doubt && could_be_decimal_comma(rows_.text());
      if (commas_in_doubt && !suspect && cells[1].size() > 1 && (cells[1][0] == '0' || cells[0] == "-0"))
        suspect = {rows_.line(), rows_.text()};
      follow_index(cells[layout_.margin]);
      gaps_.see_numbers();
      ++layout_.rows;
    } while (next_row());

    if (!commas_in_doubt) return;
    if (suspect)
      fail_at_line(path_, suspect->line,
                   fmt::format("{} may be one number or two; {}", excerpt(suspect->text), kSeparatorAdvice));
    layout_.notices.push_back(
        fmt::format("{}: read as two columns of whole numbers; {}", path_.string(), kSeparatorAdvice));
  }

  std::filesystem::path path_;
  TextGaps gaps_;
  RowReader rows_;
  std::vector<Row> leading_;
  std::optional<char> declared_;
  std::size_t comments_ = 0;
  bool lone_label_above_ = false;
  bool numbered_header_ = false;
  FirstColumn first_column_ = FirstColumn::named;
  bool is_index_ = true;  // so far
  std::size_t first_index_ = 0;
  TextLayout layout_;
};

}  // namespace

bool RowReader::next() {
  constexpr int kMostLinesInRow = 100;
  while (true) {
    if (!lines_.next(text_)) return false;
    if (!is_blank_row(text_)) break;
    if (on_blank_) on_blank_(lines_.line_number(), text_);
  }
  line_ = lines_.line_number();
  if (is_comment(text_)) return true;
  std::string more;
  for (int joined = 1; ends_inside_quotes(text_); ++joined) {
    if (joined == kMostLinesInRow)
      fail_at_line(path_, line_, fmt::format("a quote is not closed within {} lines", kMostLinesInRow));
    if (!lines_.next(more)) fail_at_line(path_, line_, "a quote is never closed");
    text_.append("\n").append(more);
  }
  return true;
}

TextLayout survey_text(const std::filesystem::path& path) { return Surveyor(path).survey(); }

}  // namespace polykern::io
