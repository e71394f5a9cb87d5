#include "host/io/text_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/core/encoding.hpp"
#include "runtime/core/text.hpp"

namespace polykern::io {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kUnicodeMinus = "\xe2\x88\x92";

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

// #N/A, #DIV/0!, #VALUE! and their translations.
bool is_spreadsheet_error(std::string_view cell) {
  if (cell.size() < 3 || cell[0] != '#' || !is_upper(cell[1])) return false;
  return cell == "#NV" || cell.starts_with("#N/") || cell.ends_with('!') || cell.ends_with('?');
}

bool marks_missing_value(std::string_view cell) {
  constexpr std::array<std::string_view, 13> kMarks{"na",   "n/a",          "n.a.",        "<na>", "null",
                                                    "none", "missing",      "-",           "--",   "?",
                                                    ".",    "\xe2\x80\x93", "\xe2\x80\x94"};
  return is_spreadsheet_error(cell) || std::ranges::find(kMarks, core::lower_case(cell)) != kMarks.end();
}

// As East Asian keyboards type them.
bool starts_with_wide_digit(std::string_view cell) {
  return cell.size() >= 3 && cell.starts_with("\xef\xbc") && cell[2] >= '\x90' && cell[2] <= '\x99';
}

// Just past the quote that closes the one at `open`; a doubled quote closes nothing.
std::size_t past_closing_quote(std::string_view line, std::size_t open) {
  std::size_t at = open;
  do {
    at = line.find('"', at + 1);
    if (at == kNowhere) return kNowhere;
  } while (++at < line.size() && line[at] == '"');
  return at;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  }
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const std::size_t bytes = core::character_bytes(text);
    const bool control = bytes == 1 && (text[0] < ' ' || text[0] == '\x7f');
    shown += text[0] == '\t' || text[0] == '\n' ? " " : bytes == 0 || control ? "?" : text.substr(0, bytes);
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return fmt::format("\"{}{}\"", shown, text.empty() ? "" : "...");
}

bool ends_inside_quotes(std::string_view line) {
  for (std::size_t at = line.find('"'); at != kNowhere; at = line.find('"', at)) {
    const bool opens_cell = at == 0 || std::string_view(",;|\t ").find(line[at - 1]) != kNowhere;
    at = opens_cell ? past_closing_quote(line, at) : at + 1;
    if (at == kNowhere) return true;
  }
  return false;
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') && !is_spreadsheet_error(line.substr(0, line.find_first_of(",;|\t ")));
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  const auto separates = [separator](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  cells.clear();
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    while (start < line.size() && is_blank(line[start]) && (separator == ' ' || line[start] != separator))
      ++start;
    const bool quoted = start < line.size() && line[start] == '"';
    end = quoted ? std::min(past_closing_quote(line, start), line.size()) : start;
    while (end < line.size() && !separates(line[end])) ++end;
    const std::string_view cell = trimmed(line.substr(start, end - start));
    cells.push_back(
        quoted && cell.size() > 1 && cell.ends_with('"') ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::string_view plain_number(std::string_view cell, std::string& scratch) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  if (std::ranges::none_of(cell, [](char c) { return c == ',' || c == 'd' || c == 'D' || !is_ascii(c); }))
    return cell;
  scratch = cell;
  for (char& c : scratch) c = c == ',' ? '.' : c == 'd' || c == 'D' ? 'e' : c;
  for (std::size_t at = scratch.find(kUnicodeMinus); at != kNowhere; at = scratch.find(kUnicodeMinus, at)) {
    scratch.replace(at, kUnicodeMinus.size(), "-");
  }
  return scratch;
}

bool is_number(std::string_view cell) {
  std::string scratch;
  const std::string_view text = plain_number(cell, scratch);
  double value = 0;
  return !text.empty() &&
         std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
}

bool is_label(std::string_view cell) {
  if (cell.empty() || is_number(cell) || marks_missing_value(cell) || starts_with_wide_digit(cell))
    return false;
  if (cell.find_first_of(kDigits) == kNowhere) return true;
  const auto letters = std::ranges::count_if(cell, [](char c) { return is_letter(c) || !is_ascii(c); });
  if (letters >= 4) return true;          // "2024 results", but not "12 kg"
  if (!is_letter(cell[0])) return false;  // "1.2.3", "$5"
  if (letters == 1 && std::string_view("OolI").find(cell[0]) != kNowhere) return false;  // typed for 0 or 1
  return letters > 1 || (cell.size() <= 3 && cell.find_first_of(".,") == kNowhere) || cell[1] == '_' ||
         cell[1] == ' ';  // "x12", but not "x1.5"
}

bool could_be_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         static_cast<std::size_t>(std::ranges::count_if(cell, is_digit)) == cell.size() - 1;
}

std::string why_not_a_number(std::string_view cell) {
  if (cell.empty()) return "is empty; write nan for a missing value";
  std::string_view advice;
  const std::size_t last_mark = cell.find_last_of(".,' ");
  if (marks_missing_value(cell)) {
    advice = "; write nan for a missing value";
  } else if (cell.ends_with('-') || cell.starts_with('(')) {
    advice = "; write a negative number with the minus first";
  } else if (cell.find_first_not_of("0123456789+-.,' \xc2\xa0\xe2\x80\xaf") == kNowhere &&
             last_mark != kNowhere) {
    advice = "; write one number in each cell, without thousands separators";
  }
  return fmt::format("holds {}, which is not a number{}", excerpt(cell), advice);
}

}  // namespace polykern::io
