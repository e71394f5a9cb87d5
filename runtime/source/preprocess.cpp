#include "runtime/source/preprocess.hpp"

#include <fmt/core.h>

#include <charconv>
#include <deque>
#include <polykern/error.hpp>

#include "runtime/source/branches.hpp"
#include "runtime/source/constants.hpp"
#include "runtime/source/lexer.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/source/macros.hpp"
#include "runtime/source/predefined.hpp"

namespace polykern::source {
namespace {

constexpr std::ptrdiff_t kMostOpenersInCondition = 200;

std::string source_after(const Defines& defines, std::string_view expanded) {
  return line_directive(1, "<defines>") + define_lines(defines) +
         line_directive(1, "<source>").append(expanded);
}

const Macros& read_predefined(Language language) {
  auto& macros = *new Macros(language);  // never destroyed, so that a build can run during exit
  const auto file = std::make_shared<const std::string>("<built-in>");
  for (const LogicalLine& line : logical_lines(predefined_macros(language))) {
    if (line.directive == "define") macros.define(tokenize(line.code, language, file, line.next_number - 1));
  }
  return macros;
}

// They are read once, since that takes far longer than a small source or a size such as N/2.
const Macros& predefined_for(Language language) {
  static const Macros& opencl = read_predefined(Language::opencl);
  static const Macros& cuda = read_predefined(Language::cuda);
  return language == Language::cuda ? cuda : opencl;
}

/// Turns `_Pragma("text")` into a pragma token.
Tokens with_plain_pragmas(Tokens tokens) {
  Tokens result;
  result.reserve(tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = result.emplace_back(std::move(tokens[i]));
    if (token != "_Pragma" || i + 3 >= tokens.size() || tokens[i + 2].kind != Token::Kind::string) continue;
    token.kind = Token::Kind::pragma;
    token.text = trimmed(string_value(tokens[i + 2].text));
    i += 3;
  }
  return result;
}

class Preprocessor {
 public:
  Preprocessor(std::string_view text, Language language, const std::optional<Branches>& branches,
               const Macros* predefined)
      : lines_(logical_lines(text)),
        language_(language),
        branches_(branches),
        macros_(language, predefined) {}

  Tokens run() {
    Tokens tokens = macros_.expand([this] { return next_token(); });
    if (!open_.empty()) fail_at(open_.back().place, "this #if has no #endif");
    return with_plain_pragmas(std::move(tokens));
  }

  const std::string& warnings() const { return warnings_; }
  bool met_unknown_name() const { return met_unknown_name_; }

 private:
  struct Conditional {
    Token place;
    bool is_live = false;
    bool is_settled = false;  ///< No later branch of it can be taken.
    bool had_else = false;
  };

  bool is_live() const { return open_.empty() || open_.back().is_live; }

  // Lines are read as their tokens are needed, so a directive may stand among a macro's arguments.
  std::optional<Token> next_token() {
    while (pending_.empty()) {
      if (next_line_ == lines_.size()) return std::nullopt;
      const int number = next_line_ == 0 ? 1 : lines_[next_line_ - 1].next_number;
      read(lines_[next_line_++], {.file = file_, .line = number + line_shift_});
    }
    Token token = std::move(pending_.front());
    pending_.pop_front();
    return token;
  }

  void read(const LogicalLine& line, const Token& place) {
    const auto operands = [&] { return tokenize(line.code, language_, place.file, place.line); };
    // In CUDA it may be the inside of a raw string.
    if (line.has_open_comment && language_ == Language::opencl)
      fail_at(place, "this comment is never closed");
    if (starts_branch(line) || line.directive == "endif") return switch_branch(line, operands(), place);
    if (!is_live()) return;
    if (!line.directive.empty()) return obey(line, operands(), place);
    for (Token& token : tokenize(line.text, language_, place.file, place.line))
      pending_.push_back(std::move(token));
    if (pending_.size() == 1 && pending_.front() == "#") pending_.clear();
  }

  void switch_branch(const LogicalLine& line, const Tokens& operands, const Token& place) {
    if (opens_conditional(line)) open_.push_back({.place = place, .is_settled = !is_live()});
    if (open_.empty()) fail_at(place, fmt::format("this #{} has no #if", line.directive));
    if (line.directive == "endif") return open_.pop_back();

    if (open_.back().had_else) fail_at(place, fmt::format("this #{} follows an #else", line.directive));
    const std::size_t branch = branch_count_++;
    const bool taken = !open_.back().is_settled &&
                       (branches_ ? branches_->at(branch) : holds(line.directive, operands, place));
    open_.back().is_live = taken;
    open_.back().is_settled |= taken;
    open_.back().had_else = line.directive == "else";
  }

  bool holds(const std::string& directive, const Tokens& operands, const Token& place) {
    if (directive == "else") return true;
    if (directive.ends_with("def"))
      return is_defined(name_in(operands, directive, place)) != directive.ends_with("ndef");

    const Tokens tokens = with_defined_answered(macros_.expand(operands, true), place);
    const auto is_opener = [](const Token& token) {
      return token == "(" || token == "!" || token == "~" || token == "+" || token == "-" || token == "?";
    };
    if (std::ranges::count_if(tokens, is_opener) > kMostOpenersInCondition)
      throw InputError(fmt::format("an #if has more than {} brackets and signs", kMostOpenersInCondition));
    const std::optional<bool> truth = is_true(group_brackets(tokens), [&](const std::string& name) {
      met_unknown_name_ |= name != "true" && name != "false";
      return name == "true" ? 1 : 0;
    });
    if (!truth)
      fail_at(place, fmt::format("#{} cannot evaluate \"{:.200}\"", directive, spelling_of(tokens)));
    return *truth;
  }

  Tokens with_defined_answered(const Tokens& tokens, const Token& place) {
    Tokens result;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      Token& last = result.emplace_back(*token);
      if (last != "defined") continue;
      const std::ptrdiff_t length = token + 1 != tokens.end() && token[1] == "(" ? 3 : 1;
      if (tokens.end() - token <= length) fail_at(place, "`defined` needs a name");
      last.kind = Token::Kind::number;
      last.text = is_defined(token[length == 3 ? 2 : 1].text) ? "1" : "0";
      token += length;
    }
    return result;
  }

  bool is_defined(const std::string& name) {
    if (macros_.is_defined(name)) return true;
    const auto next = std::find_if(lines_.begin() + static_cast<std::ptrdiff_t>(next_line_), lines_.end(),
                                   [](const LogicalLine& line) { return !line.directive.empty(); });
    const bool is_defined_next =
        next != lines_.end() && next->directive == "define" && leading_identifier(next->code) == name;
    // Guards often have reserved names too, but no value.
    met_unknown_name_ |= !is_defined_next || (name.starts_with('_') && next->code != name);
    return false;
  }

  static const std::string& name_in(const Tokens& operands, std::string_view directive, const Token& place) {
    if (operands.empty() || !operands[0].is_identifier())
      fail_at(place, fmt::format("#{} needs a name", directive));
    return operands[0].text;
  }

  void obey(const LogicalLine& line, Tokens operands, const Token& place) {
    const std::string& directive = line.directive;
    if (directive == "define") {
      name_in(operands, directive, place);
      macros_.define(operands);
    } else if (directive == "undef") {
      macros_.undefine(name_in(operands, directive, place));
    } else if (directive == "pragma") {
      obey_pragma(operands, place);
    } else if (directive == "line") {
      renumber(macros_.expand(operands), line, place);
    } else if (directive[0] >= '0' && directive[0] <= '9') {  // as a preprocessor writes #line
      renumber(tokenize(directive + ' ' + line.code, language_, place.file, place.line), line, place);
    } else if (directive == "warning") {
      warnings_ += fmt::format("{}: warning: {}\n", place.where(), line.code);
    } else if (directive == "error") {
      fail_at(place, "#error " + line.code);
    } else if (directive == "include" && !operands.empty() && operands[0].is_identifier()) {
      fail_at(place, fmt::format("the macro {} names no file that can be found", operands[0].text));
    } else if (directive != "include" && directive != "ident") {
      fail_at(place, fmt::format("there is no directive #{}", directive));
    }
  }

  void obey_pragma(const Tokens& operands, Token place) {
    if (operands.empty() || operands[0] == "once" || operands[0] == "message") return;
    if (operands.size() == 4 && operands[0] == "push_macro")
      return macros_.save(string_value(operands[2].text));
    if (operands.size() == 4 && operands[0] == "pop_macro")
      return macros_.restore(string_value(operands[2].text));
    // Standard pragmas are not macro-expanded, which matters because extension names are macros.
    const bool is_standard = operands[0] == "OPENCL" || operands[0] == "STDC";
    place.kind = Token::Kind::pragma;
    place.text = spelling_of(is_standard ? operands : macros_.expand(operands));
    pending_.push_back(std::move(place));
  }

  void renumber(const Tokens& operands, const LogicalLine& line, const Token& place) {
    constexpr int kLastLine = 1 << 30;
    const std::string digits = operands.empty() ? "" : operands[0].text;
    int number = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (number < 0 || number > kLastLine) fail_at(place, "#line needs a line number");
    line_shift_ = number - line.next_number;
    if (operands.size() > 1 && operands[1].kind == Token::Kind::string)
      file_ = std::make_shared<const std::string>(string_value(operands[1].text));
  }

  const std::vector<LogicalLine> lines_;
  const Language language_;
  const std::optional<Branches> branches_;
  Macros macros_;

  std::size_t next_line_ = 0;
  std::deque<Token> pending_;
  std::shared_ptr<const std::string> file_ = std::make_shared<const std::string>();
  int line_shift_ = 0;  // from a line's number in the text to the one that the user sees

  std::vector<Conditional> open_;
  std::size_t branch_count_ = 0;
  bool met_unknown_name_ = false;
  std::string warnings_;
};

}  // namespace

std::string define_lines(const Defines& defines) {
  std::string lines;
  for (const auto& [name, value] : defines) lines += fmt::format("#define {} {}\n", name, value);
  return lines;
}

std::vector<Token> preprocess(std::string_view expanded, const Defines& defines, Language language,
                              const std::optional<Branches>& branches, std::string* warnings) {
  Preprocessor preprocessor(source_after(defines, expanded), language, branches, &predefined_for(language));
  std::vector<Token> tokens = preprocessor.run();
  if (warnings != nullptr) *warnings += preprocessor.warnings();
  return tokens;
}

bool branches_depend_on_compiler(std::string_view expanded, const Defines& defines, Language language) {
  Preprocessor preprocessor(source_after(defines, directives_of(expanded)), language, std::nullopt, nullptr);
  try {
    preprocessor.run();
  } catch (const BuildError&) {
    return true;  // such as a call of __has_builtin
  }
  return preprocessor.met_unknown_name();
}

}  // namespace polykern::source
