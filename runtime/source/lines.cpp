#include "runtime/source/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace polykern::source {
namespace {

constexpr std::string_view kBlanks = " \t\f\v";

// Compilers let blanks stand between a backslash and the end of its line.
void end_line(std::string& text) {
  if (const std::size_t last = text.find_last_not_of(kBlanks);
      last != std::string::npos && text[last] == '\\')
    text.resize(last + 1);
  text += '\n';
}

/// Without a byte-order mark, with "\n" endings, and ending in a newline that no backslash can swallow.
std::string normalised(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string result;
  result.reserve(text.size() + 2);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' && text[i] != '\n') {
      result += text[i];
    } else if (!text.substr(i).starts_with("\r\n")) {
      end_line(result);
    }
  }
  if (!result.ends_with('\n')) end_line(result);
  if (result.ends_with("\\\n")) result += '\n';
  return result;
}

/// Reads one logical line from `at`, moves `at` past it, and returns its code.
std::string read_code(std::string_view text, std::size_t& at, bool& has_open_comment) {
  const auto peek = [&] {
    while (text.substr(at).starts_with("\\\n")) at += 2;
    return at < text.size() ? text[at] : '\n';
  };
  const auto take = [&] {
    const char c = peek();
    at = std::min(at + 1, text.size());
    return c;
  };
  std::string code;
  char quote = 0;
  for (char c = take(); c != '\n'; c = take()) {
    if (quote != 0) {
      code += c;
      if (c == '\\' && peek() != '\n') code += take();
      if (c == quote) quote = 0;
    } else if (c == '/' && peek() == '/') {
      while (peek() != '\n') take();
    } else if (c == '/' && peek() == '*') {
      take();
      while (at < text.size() && !(take() == '*' && peek() == '/')) continue;
      has_open_comment = at == text.size();
      take();
      code += ' ';
    } else {
      if (c == '"' || c == '\'') quote = c;
      code += c;
    }
  }
  return code;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string_view leading_identifier(std::string_view text) {
  return text.substr(
      0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"));
}

std::vector<LogicalLine> logical_lines(std::string_view text) {
  const std::string whole = normalised(text);
  std::vector<LogicalLine> lines;
  int number = 1;
  for (std::size_t at = 0; at < whole.size();) {
    const std::size_t start = at;
    LogicalLine& line = lines.emplace_back();
    const std::string spliced = read_code(whole, at, line.has_open_comment);
    line.text = whole.substr(start, at - start);
    number += static_cast<int>(std::ranges::count(line.text, '\n'));
    line.next_number = number;
    std::string_view code = trimmed(spliced);
    if (code.starts_with('#') || code.starts_with("%:")) {
      code = trimmed(code.substr(code[0] == '#' ? 1 : 2));
      line.directive = leading_identifier(code);
      code = trimmed(code.substr(line.directive.size()));
    }
    line.code = code;
  }
  return lines;
}

bool opens_conditional(const LogicalLine& line) {
  return line.directive == "if" || line.directive == "ifdef" || line.directive == "ifndef";
}

bool starts_branch(const LogicalLine& line) {
  return opens_conditional(line) || line.directive == "elif" || line.directive == "else";
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // A second question mark could start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      literal += fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

std::string string_value(std::string_view literal) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  const std::size_t open = literal.find_first_of("\"'");
  if (open == std::string_view::npos) return {};
  std::string text;
  const char* const end = &literal.back();
  for (const char* at = &literal[open] + 1; at < end;) {
    unsigned code = static_cast<unsigned char>(*at++);
    if (code == '\\') {
      const char* const after =
          *at == 'x' ? std::from_chars(at + 1, end, code, 16).ptr
                     : std::from_chars(at, at + std::min<std::ptrdiff_t>(end - at, 3), code, 8).ptr;
      const std::size_t letter = kLetters.find(*at);
      if (after == at) code = letter == std::string_view::npos ? *at : kControls[letter];
      at = std::max(after, at + 1);
    }
    text += static_cast<char>(code);
  }
  return text;
}

std::string line_directive(int line, std::string_view file) {
  return fmt::format("#line {} {}\n", line, string_literal(file));
}

}  // namespace polykern::source
