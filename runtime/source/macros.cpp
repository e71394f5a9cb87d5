#include "runtime/source/macros.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/source/lexer.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::source {
namespace {

constexpr std::size_t kDeepestMacros = 200;
constexpr std::size_t kMostTokensCopied = 10'000'000;

int bracket_step(const Token& token) { return token == "(" ? 1 : token == ")" ? -1 : 0; }

Token token_at(const Token& place, Token::Kind kind, std::string text) {
  return {kind, std::move(text), place.file, place.line, place.follows_space};
}

bool ends_with_defined(const Tokens& tokens) {
  const std::size_t end = tokens.size() - (!tokens.empty() && tokens.back() == "(" ? 1 : 0);
  return end != 0 && tokens[end - 1] == "defined";
}

}  // namespace

/// Tokens to scan: the rest of each expansion in progress, innermost first, and then the source's.
class Macros::Input {
 public:
  Input(Macros& macros, TokenSource source) : macros_(macros), source_(std::move(source)) {}

  std::optional<Token> next() {
    for (; !expansions_.empty(); expansions_.pop_back()) {
      Expansion& innermost = expansions_.back();
      if (innermost.position < innermost.tokens.size())
        return marked(std::move(innermost.tokens[innermost.position++]));
      if (innermost.macro) {
        innermost.macro->is_expanding = false;
        --macros_.depth_;
      }
    }
    std::optional<Token> token = source_();
    return token ? std::optional(marked(std::move(*token))) : std::nullopt;
  }

  bool take_bracket() {
    std::optional<Token> token = next();
    if (token && *token == "(") return true;
    if (token) expansions_.push_back({nullptr, {std::move(*token)}});
    return false;
  }

  void rescan(std::shared_ptr<Macro> macro, Tokens tokens) {
    macro->is_expanding = true;
    expansions_.push_back({std::move(macro), std::move(tokens)});
  }

 private:
  struct Expansion {
    std::shared_ptr<Macro> macro;
    Tokens tokens;
    std::size_t position = 0;
  };

  Token marked(Token token) const {
    if (!token.is_identifier()) return token;
    if (const auto macro = macros_.find(token.text); macro && macro->is_expanding) token.never_expands = true;
    return token;
  }

  Macros& macros_;
  TokenSource source_;
  std::vector<Expansion> expansions_;
};

struct Macros::Call {
  const Macro& macro;
  const Token& name;
  std::vector<Tokens> arguments;
  std::vector<std::optional<Tokens>> expanded{arguments.size()};

  /// The number of the parameter at that place in the body, if one is there.
  std::optional<std::size_t> parameter_at(std::size_t index) const {
    const auto found = std::ranges::find(macro.parameters, macro.body[index].text);
    return found == macro.parameters.end() ? std::nullopt : std::optional(found - macro.parameters.begin());
  }
};

void Macros::define(const Tokens& definition) {
  const Token& name = definition.front();
  auto macro = std::make_shared<Macro>();
  auto token = definition.begin() + 1;
  if (token != definition.end() && *token == "(" && !token->follows_space) {
    macro->takes_arguments = true;
    for (++token; token != definition.end() && *token != ")"; ++token) {
      if (*token == "...") {
        macro->is_variadic = true;
        if (!token[-1].is_identifier()) macro->parameters.emplace_back("__VA_ARGS__");
      } else if (token->is_identifier()) {
        macro->parameters.push_back(token->text);
      } else if (*token != ",") {
        break;
      }
    }
    if (token == definition.end() || *token++ != ")")
      fail_at(name, fmt::format("the parameters of the macro {} are not a list of names", name.text));
  }
  macro->body.assign(token, definition.end());
  if (!macro->body.empty() && (macro->body.front() == "##" || macro->body.back() == "##"))
    fail_at(name, fmt::format("the macro {} starts or ends with ##", name.text));
  table_[name.text] = std::move(macro);
}

// A predefined macro is copied at its first use, since expanding one marks it.
std::shared_ptr<Macros::Macro> Macros::find(const std::string& name) {
  if (const auto own = table_.find(name); own != table_.end()) return own->second;
  if (predefined_ == nullptr || !predefined_->table_.contains(name)) return nullptr;
  return table_[name] = std::make_shared<Macro>(*predefined_->table_.at(name));
}

bool Macros::is_defined(const std::string& name) {
  return find(name) || name == "__LINE__" || name == "__FILE__" || name == "__COUNTER__";
}

void Macros::save(const std::string& name) { saved_[name].push_back(find(name)); }

void Macros::restore(const std::string& name) {
  std::vector<std::shared_ptr<Macro>>& saved = saved_[name];
  if (saved.empty()) return;
  table_[name] = saved.back();
  saved.pop_back();
}

Tokens Macros::expand(const TokenSource& source) {
  Input input(*this, source);
  return expand_all(input, false);
}

Tokens Macros::expand(const Tokens& tokens, bool is_condition) {
  auto next = tokens.begin();
  Input input(*this, [&] { return next == tokens.end() ? std::nullopt : std::optional(*next++); });
  return expand_all(input, is_condition);
}

Tokens Macros::expand_all(Input& input, bool is_condition) {
  Tokens output;
  while (std::optional<Token> token = input.next()) {
    const bool may_expand =
        token->is_identifier() && !token->never_expands && !(is_condition && ends_with_defined(output));
    const std::shared_ptr<Macro> macro = may_expand ? find(token->text) : nullptr;
    if (may_expand && !macro) expand_built_in(*token);
    if (!macro || (macro->takes_arguments && !input.take_bracket())) {
      output.push_back(std::move(*token));
      continue;
    }

    if (depth_ == 0) outermost_ = token->text;
    Call call{*macro, *token, read_arguments(input, *macro, *token)};
    if (++depth_ > kDeepestMacros)
      throw InputError(fmt::format("macros are nested more than {} deep in {}", kDeepestMacros, outermost_));
    Tokens replacement = substitute(call, 0, macro->body.size());
    if (!replacement.empty()) replacement.front().follows_space = token->follows_space;
    input.rescan(macro, std::move(replacement));
  }
  return output;
}

void Macros::expand_built_in(Token& token) {
  if (token == "__LINE__") token = token_at(token, Token::Kind::number, std::to_string(token.line));
  if (token == "__COUNTER__") token = token_at(token, Token::Kind::number, std::to_string(counter_++));
  if (token == "__FILE__") token = token_at(token, Token::Kind::string, string_literal(*token.file));
}

std::vector<Tokens> Macros::read_arguments(Input& input, const Macro& macro, const Token& name) {
  if (!macro.takes_arguments) return {};
  const std::size_t wanted = macro.parameters.size();
  std::vector<Tokens> arguments(1);
  for (int depth = 1;;) {
    std::optional<Token> token = input.next();
    if (!token) fail_at(name, fmt::format("the arguments of the macro {} are never closed", name.text));
    if ((depth += bracket_step(*token)) == 0) break;
    if (depth == 1 && *token == "," && !(macro.is_variadic && arguments.size() == wanted)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(std::move(*token));
    }
  }
  for (const Tokens& argument : arguments) spend(argument);
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() != wanted)
    fail_at(name,
            fmt::format("the macro {} takes {} arguments, not {}", name.text, wanted, arguments.size()));
  return arguments;
}

/// Part of the macro's body, with the call's arguments in it.
Tokens Macros::substitute(Call& call, std::size_t begin, std::size_t end) {
  const Tokens& body = call.macro.body;
  Tokens result;
  bool left_is_empty = true;
  for (std::size_t index = begin; index < end; ++index) {
    const bool joins = body[index] == "##" && index + 1 < end;
    if (joins) ++index;
    const bool follows_comma = joins && !left_is_empty && result.back() == "," && call.macro.is_variadic &&
                               call.parameter_at(index) == call.arguments.size() - 1;
    const bool follows_space = body[index].follows_space;
    Tokens operand = operand_at(call, index, joins || (index + 1 < end && body[index + 1] == "##"));
    spend(operand);

    auto rest = operand.begin();
    if (operand.empty()) {
      if (follows_comma) result.pop_back();  // GNU's `, ## __VA_ARGS__`
    } else if (joins && !left_is_empty && !follows_comma) {
      paste(result.back(), *rest++);
    } else {
      rest->follows_space = follows_space;
    }
    result.insert(result.end(), std::make_move_iterator(rest), std::make_move_iterator(operand.end()));
    left_is_empty = operand.empty() && (left_is_empty || !joins || follows_comma);
  }
  return result;
}

/// What the body's token at `index` becomes. If it takes more tokens with it, `index` ends on the last.
Tokens Macros::operand_at(Call& call, std::size_t& index, bool is_pasted) {
  const Tokens& body = call.macro.body;
  const Token& token = body[index];
  const bool has_next = index + 1 < body.size();
  const auto expanded = [&](std::size_t parameter) -> const Tokens& {
    if (!call.expanded[parameter]) call.expanded[parameter] = expand(call.arguments[parameter]);
    return *call.expanded[parameter];
  };

  if (const std::optional<std::size_t> parameter = call.parameter_at(index))
    return is_pasted ? call.arguments[*parameter] : expanded(*parameter);
  if (token == "#" && has_next && call.parameter_at(index + 1)) {
    const std::string text = spelling_of(call.arguments[*call.parameter_at(++index)]);
    return {token_at(call.name, Token::Kind::string, string_literal(text))};
  }
  if (token == "__VA_OPT__" && call.macro.is_variadic && has_next && body[index + 1] == "(") {
    const std::size_t open = ++index;
    for (int depth = 1; depth != 0; depth += bracket_step(body[index])) {
      if (++index == body.size() || body[index] == "__VA_OPT__")
        fail_at(call.name, "__VA_OPT__ is not closed");
    }
    return expanded(call.arguments.size() - 1).empty() ? Tokens() : substitute(call, open + 1, index);
  }
  return {token_at(call.name, token.kind, token.text)};
}

void Macros::paste(Token& left, const Token& right) const {
  const Tokens joined = tokenize(left.text + right.text, language_, left.file, left.line);
  if (joined.size() != 1)
    fail_at(left, fmt::format("pasting \"{}\" and \"{}\" does not give one token", left.text, right.text));
  left = token_at(left, joined[0].kind, joined[0].text);
}

// A long token counts as several, since pasting can make it any length.
void Macros::spend(const Tokens& copied) {
  if (copied.empty()) ++tokens_copied_;
  for (const Token& token : copied) tokens_copied_ += 1 + token.text.size() / 16;
  if (tokens_copied_ > kMostTokensCopied)
    throw InputError(
        fmt::format("expanding macros copies more than {} tokens, at {}", kMostTokensCopied, outermost_));
}

}  // namespace polykern::source
