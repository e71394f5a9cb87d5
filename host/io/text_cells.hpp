#pragma once

#include <string>
#include <string_view>
#include <vector>

// The cells of one line of a table, and what each looks like.
namespace polykern::io {

constexpr auto kNowhere = std::string_view::npos;

using Cells = std::vector<std::string_view>;

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);
/// In quotes for a message: short, valid UTF-8 and free of control characters.
std::string excerpt(std::string_view text);

/// Whether the line ends inside a quoted cell, which then goes on in the next.
bool ends_inside_quotes(std::string_view line);
/// Whether the line starts with #, and not with a spreadsheet's error such as #N/A.
bool is_comment(std::string_view line);

/// The cells, trimmed and unquoted, without the empty ones at the end. A space stands for any run of blanks.
void split_cells(std::string_view line, char separator, Cells& cells);

/// The cell as from_chars wants it: with a decimal point, an ASCII minus, no plus, and e for Fortran's D.
/// The result may point into `scratch`.
std::string_view plain_number(std::string_view cell, std::string& scratch);

bool is_number(std::string_view cell);
/// Whether the cell is a label, rather than a number, a mistyped one or a mark for a missing one.
bool is_label(std::string_view cell);
/// Whether the cell could be a whole number with `mark` between its thousands, as 1,234 could.
bool could_be_thousands(std::string_view cell, char mark);
/// For a cell that is no number: the cause, to follow "column N".
std::string why_not_a_number(std::string_view cell);

}  // namespace polykern::io
