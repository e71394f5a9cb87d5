#include "runtime/source/group_window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <utility>

namespace polykern::source {
namespace {

constexpr std::string_view kParameters = " uint polykern_axis, ulong polykern_first, ulong polykern_end )";
constexpr std::string_view kGuard =
    "{ if (get_group_id(polykern_axis) < polykern_first || get_group_id(polykern_axis) >= polykern_end) "
    "return;";

using Place = std::vector<Token>::iterator;

Place closing_bracket(Place open, Place end) {
  int depth = 0;
  return std::find_if(open, end, [&](const Token& token) {
    return (depth += (token == "(" ? 1 : 0) - (token == ")" ? 1 : 0)) == 0;
  });
}

}  // namespace

std::string with_group_window(std::vector<Token> tokens, std::string_view kernel) {
  bool defined = false;
  int depth = 0;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    depth += (token->text.starts_with('{') ? 1 : 0) - (*token == "}" ? 1 : 0);
    if (depth != 0 || *token != kernel || token + 1 == tokens.end() || token[1] != "(") continue;
    const auto close = closing_bracket(token + 1, tokens.end());
    const auto body =
        std::find_if(close, tokens.end(), [](const Token& next) { return next == "{" || next == ";"; });
    if (body == tokens.end()) break;
    if (close == token + 3 && token[2] == "void") token[2].text.clear();
    close->text = (close == token + 2 || token[2].text.empty() ? "" : ",") + std::string(kParameters);
    if (*body == ";") continue;
    body->text = kGuard;
    defined = true;
  }
  if (!defined) throw InputError(fmt::format("there is no kernel named \"{}\" to share", kernel));

  std::string text;
  int line = 0;
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::pragma) {
      text += fmt::format("\n#pragma {}\n", token.text);
    } else {
      text.append(std::exchange(line, token.line) == token.line ? " " : "\n").append(token.text);
    }
  }
  return text + '\n';
}

}  // namespace polykern::source
