#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polykern::source {

/// A line as the preprocessor sees it: continuations and block comments may stretch it over several.
struct LogicalLine {
  std::string text;               // as written, with "\n" for every line ending, the last included
  int next_number = 0;            // of the physical line that follows
  std::string directive;          // "include", "if" and so on; empty for ordinary code
  std::string code;               // trimmed, spliced, without comments, and without the directive's name
  bool has_open_comment = false;  // which the end of the text cuts off
};

std::vector<LogicalLine> logical_lines(std::string_view text);

/// #if, #ifdef or #ifndef.
bool opens_conditional(const LogicalLine& line);
/// One of those, #elif or #else.
bool starts_branch(const LogicalLine& line);

std::string_view trimmed(std::string_view text);

/// `text` as a C string literal.
std::string string_literal(std::string_view text);
/// The text that a string or character literal stands for.
std::string string_value(std::string_view literal);

/// A whole line, which says that the next is `line` of `file`.
std::string line_directive(int line, std::string_view file);

/// The identifier that `text` starts with, if any.
std::string_view leading_identifier(std::string_view text);

}  // namespace polykern::source
