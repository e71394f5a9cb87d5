#include "runtime/source/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

namespace polykern::source {
namespace {

// Longest first.
constexpr std::string_view kOperators[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                           "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                           "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool continues_identifier(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::size_t number_length(std::string_view text, Language language) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(text[length - 1]) != std::string_view::npos;
    const bool is_separator = c == '\'' && language == Language::cuda && length + 1 < text.size() &&
                              continues_identifier(text[length + 1]);
    if (!continues_identifier(c) && c != '.' && !is_exponent_sign && !is_separator) break;
  }
  return length;
}

/// The end of the literal whose quote is at `open`; 0 if there is none, or it is never closed.
std::size_t literal_end(std::string_view text, std::size_t open) {
  if (open == text.size() || (text[open] != '"' && text[open] != '\'')) return 0;
  for (std::size_t at = open + 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[open]) return at + 1;
  }
  return 0;
}

std::pair<Token::Kind, std::size_t> first_token(std::string_view text, Language language) {
  using enum Token::Kind;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
    return {number, number_length(text, language)};

  const std::string_view word(text.begin(), std::ranges::find_if_not(text, continues_identifier));
  if (word.empty() || word == "L" || word == "u" || word == "U" || word == "u8") {
    if (const std::size_t end = literal_end(text, word.size()); end != 0)
      return {text[end - 1] == '"' ? string : character, end};
  }
  if (!word.empty()) return {identifier, word.size()};

  if (language == Language::cuda && text.starts_with("::")) return {punctuation, 2};
  for (const std::string_view spelling : kOperators) {
    if (text.starts_with(spelling)) return {punctuation, spelling.size()};
  }
  return {punctuation, 1};
}

/// Of the white space or the comment that the text starts with, if any.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return std::min(text.find_first_not_of(" \t\n\f\v\x1a"), text.size());
}

std::string without_continuations(std::string_view text) {
  std::string spliced;
  for (std::size_t at = 0; (at = text.find("\\\n")) != std::string_view::npos; text.remove_prefix(at + 2))
    spliced += text.substr(0, at);
  return spliced.append(text);
}

}  // namespace

void fail_at(const Token& place, std::string_view cause) {
  throw BuildError(fmt::format("{}: error: {}", place.where(), cause));
}

std::vector<Token> tokenize(std::string_view text, Language language,
                            const std::shared_ptr<const std::string>& file, int line) {
  const std::string spliced = without_continuations(text);
  std::vector<Token> tokens;
  bool follows_space = true;
  for (std::string_view rest = spliced; !rest.empty();) {
    if (const std::size_t blank = blank_length(rest); blank != 0) {
      line += static_cast<int>(std::ranges::count(rest.substr(0, blank), '\n'));
      follows_space = true;
      rest.remove_prefix(blank);
      continue;
    }
    const auto [kind, length] = first_token(rest, language);
    tokens.push_back({kind, std::string(rest.substr(0, length)), file, line, follows_space});
    follows_space = false;
    rest.remove_prefix(length);
  }
  return tokens;
}

std::string spelling_of(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
  return text;
}

}  // namespace polykern::source
