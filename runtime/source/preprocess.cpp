#include "runtime/source/preprocess.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "runtime/source/expansion_budget.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/source/predefined.hpp"
#include "runtime/source/wave.hpp"

namespace polykern::source {
namespace {

/// Rewrites what compilers accept and Wave does not: a macro defined anew, words after #endif, #warning.
std::string adapted_for_wave(std::string_view text, Language language) {
  std::string result;
  std::set<std::string, std::less<>> defined;
  int number = 1;  // of the current line in the text
  int shift = 0;   // from that to the number the user sees
  const auto renumber = [&](int next) { result += fmt::format("#line {}\n", next + shift); };
  for (const LogicalLine& line : logical_lines(text)) {
    const std::string_view name = leading_identifier(line.code);
    if (line.directive == "define" && !defined.emplace(name).second) {
      result += fmt::format("#undef {}\n", name);
      renumber(number);
    }
    if (line.directive == "if" || line.directive == "elif") ExpansionBudget().add_to_condition(line.code);
    int stated = 0;
    if (line.directive == "line" &&
        std::from_chars(name.data(), name.data() + name.size(), stated).ec == std::errc()) {
      shift = stated - line.next_number;
    }
    if (line.directive == "include" && !name.empty() && language == Language::opencl) {
      result += "#error an include must name its file itself, not through a macro\n";
      renumber(line.next_number);
    } else if (line.directive == "include" || line.directive == "warning" ||
               (line.directive == "pragma" && (name == "once" || name == "message"))) {
      result.append(line.next_number - number, '\n');
    } else if (!line.directive.empty()) {
      const bool ends_branch = line.directive == "else" || line.directive == "endif";
      result += fmt::format("#{} {}\n", line.directive, ends_branch ? "" : line.code);
      if (line.next_number > number + 1 || ends_branch || line.directive == "elif")
        renumber(line.next_number);
    } else if (line.text.find("\\\n") != std::string::npos) {
      result += line.code;  // Wave miscounts lines after a continuation.
      result.append(line.next_number - number, '\n');
    } else {
      result += line.text;
    }
    number = line.next_number;
  }
  return result;
}

/// Turns `_Pragma("text")` into a pragma token, and trims every pragma.
std::vector<Token> with_plain_pragmas(std::vector<Token> tokens) {
  std::vector<Token> result;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = result.emplace_back(std::move(tokens[i]));
    if (token == "_Pragma" && i + 3 < tokens.size() && tokens[i + 2].kind == Token::Kind::string) {
      const std::string& literal = tokens[i + 2].text;
      token.kind = Token::Kind::pragma;
      token.text = literal.substr(1, literal.size() - 2);
      i += 3;
    }
    if (token.kind == Token::Kind::pragma) {
      token.text.erase(token.text.find_last_not_of(" \t") + 1);
      token.text.erase(0, token.text.find_first_not_of(" \t"));
    }
  }
  return result;
}

// Wave's C99 knows no `true` in conditions. As macros of an unknown name, which counts as 0, both words work.
constexpr std::string_view kBooleans = "#define true !__not_true\n#define false __false\n";

/// Restores the booleans, and joins what Wave splits at the sign in `0x1p-3`.
void mend(std::vector<Token>& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    std::string& text = tokens[i].text;
    if (tokens[i].kind == Token::Kind::number && (text.ends_with('p') || text.ends_with('P')) &&
        i + 2 < tokens.size()) {
      text += std::exchange(tokens[i + 1], {}).text;
      text += std::exchange(tokens[i + 2], {}).text;
    }
    if (tokens[i] == "__false") tokens[i].text = "false";
    if (tokens[i] == "__not_true" && i > 0) {
      tokens[i].text = "true";
      tokens[i - 1] = {};
    }
  }
  std::erase_if(tokens, [](const Token& token) { return token.file == nullptr; });
}

}  // namespace

std::vector<Token> preprocess(std::string_view expanded, const Defines& defines, Language language) {
  std::string text = line_directive(1, "<built-in>");
  text += predefined_macros(language);
  if (language == Language::opencl) text += kBooleans;
  text += line_directive(1, "<defines>");
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  text += line_directive(1, "<source>");
  text += expanded;
  std::vector<Token> tokens = with_plain_pragmas(run_wave(adapted_for_wave(text, language), language));
  mend(tokens);
  return tokens;
}

}  // namespace polykern::source
