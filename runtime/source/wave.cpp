#include "runtime/source/wave.hpp"

#include <algorithm>
#include <boost/wave.hpp>
#include <boost/wave/cpplexer/cpp_lex_iterator.hpp>
#include <boost/wave/cpplexer/cpp_lex_token.hpp>
#include <map>
#include <mutex>
#include <polykern/error.hpp>
#include <set>

#include "runtime/source/expansion_budget.hpp"

namespace polykern::source {
namespace {

namespace wave = boost::wave;

using WaveToken = wave::cpplexer::lex_token<>;
using Position = WaveToken::position_type;

std::string_view text_of(const WaveToken& token) {
  return {token.get_value().c_str(), token.get_value().size()};
}

class Hooks : public wave::context_policies::default_preprocessing_hooks {
 public:
  /// A token from a macro's body carries the place of the definition. Messages want that of the use.
  const Position& place_of(const WaveToken& token) const {
    const Position& position = token.get_position();
    return definitions_.contains({position.get_line(), position.get_file().c_str()}) ? use_ : position;
  }

  template <class Context, class Parameters, class Body>
  void defined_macro(const Context&, const WaveToken& name, bool, const Parameters&, const Body&, bool) {
    definitions_.emplace(name.get_position().get_line(), name.get_position().get_file().c_str());
  }

  template <class Context, class Body>
  bool expanding_object_like_macro(const Context&, const WaveToken&, const Body&, const WaveToken& call) {
    use_ = place_of(call);
    budget_.enter(text_of(call), 0, 1);
    return false;
  }

  template <class Context, class Parameters, class Body, class Arguments, class... Rest>
  bool expanding_function_like_macro(const Context&, const WaveToken& name, const Parameters&,
                                     const Body& body, const WaveToken& call, const Arguments& arguments,
                                     const Rest&...) {
    if (text_of(name) == "__VA_OPT__") return false;  // announced like a macro, but never rescanned
    use_ = place_of(call);
    std::size_t cost = 0;
    for (const auto& argument : arguments) cost += ExpansionBudget::cost_of(argument);
    std::map<std::string_view, std::size_t> uses;
    std::size_t most_uses = 0;
    for (const WaveToken& token : body) {
      if (IS_CATEGORY(wave::token_id(token), wave::ParameterTokenType))
        most_uses = std::max(most_uses, ++uses[text_of(token)]);
    }
    budget_.enter(text_of(call), cost, most_uses);
    return false;
  }

  template <class Context, class Tokens>
  void expanded_macro(const Context&, const Tokens& tokens) {
    budget_.substituted(ExpansionBudget::cost_of(tokens));
  }

  template <class Context, class Tokens>
  void rescanned_macro(const Context&, const Tokens& tokens) {
    budget_.leave(ExpansionBudget::cost_of(tokens));
    if (!in_condition_ || budget_.in_macro()) return;
    for (const WaveToken& token : tokens) budget_.add_to_condition(text_of(token));
  }

  template <class Context>
  bool found_directive(const Context&, const WaveToken& directive) {
    in_condition_ =
        wave::token_id(directive) == wave::T_PP_IF || wave::token_id(directive) == wave::T_PP_ELIF;
    budget_.begin_condition();
    return false;
  }

  template <class Context, class Tokens>
  bool evaluated_conditional_expression(const Context&, const WaveToken&, const Tokens&, bool) {
    in_condition_ = false;
    return false;
  }

  template <class Context, class Exception>
  void throw_exception(const Context& /*context*/, const Exception& error) {
    if constexpr (std::is_base_of_v<wave::preprocess_exception, Exception>) {
      // Compilers let a program #undef a predefined macro.
      if (error.get_errorcode() == wave::preprocess_exception::bad_undefine_statement) return;
    }
    throw error;
  }

 private:
  std::set<std::pair<std::size_t, std::string>> definitions_;  // line and file
  Position use_;
  ExpansionBudget budget_;
  bool in_condition_ = false;
};

using Context = wave::context<std::string::const_iterator, wave::cpplexer::lex_iterator<WaveToken>,
                              wave::iteration_context_policies::load_file_to_string, Hooks>;

wave::language_support options_for(Language language) {
  return static_cast<wave::language_support>(
      (language == Language::opencl ? wave::support_c99 : wave::support_cpp2a) |
      wave::support_option_prefer_pp_numbers | wave::support_option_no_character_validation |
      wave::support_option_emit_pragma_directives);
}

Token::Kind kind_of(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const char first = text.front();
  if (text.back() == '"') return Token::Kind::string;
  if (text.back() == '\'') return Token::Kind::character;
  if (is_digit(first) || (first == '.' && text.size() > 1 && is_digit(text[1]))) return Token::Kind::number;
  const bool letter = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
  return letter || first == '_' || first == '$' ? Token::Kind::identifier : Token::Kind::punctuation;
}

template <class Exception>
[[noreturn]] void fail(const Exception& error) {
  throw BuildError(std::string(error.file_name()) + ':' + std::to_string(error.line_no()) + ": " +
                   error.description());
}

}  // namespace

std::vector<Token> run_wave(const std::string& text, Language language) {
  static std::mutex mutex;  // Wave keeps its grammars and token pools in statics.
  const std::scoped_lock lock(mutex);
  std::vector<Token> tokens;
  try {
    Context context(text.begin(), text.end(), "<source>");
    context.set_language(options_for(language));
    auto file = std::make_shared<const std::string>();
    bool in_pragma = false;
    for (const WaveToken& token : context) {
      const wave::token_id id = token;
      const std::string_view value = text_of(token);
      if (id == wave::T_NEWLINE || id == wave::T_CPPCOMMENT || id == wave::T_GENERATEDNEWLINE) {
        in_pragma = false;
      } else if (in_pragma) {
        tokens.back().text += value;
      } else if (!value.empty() && !IS_CATEGORY(id, wave::WhiteSpaceTokenType)) {
        const Position& position = context.get_hooks().place_of(token);
        if (*file != position.get_file().c_str()) {
          file = std::make_shared<const std::string>(position.get_file().c_str());
        }
        in_pragma = id == wave::T_PP_PRAGMA;
        tokens.push_back({in_pragma ? Token::Kind::pragma : kind_of(value),
                          std::string(in_pragma ? "" : value), file, static_cast<int>(position.get_line())});
      }
    }
  } catch (const wave::cpp_exception& error) {
    fail(error);
  } catch (const wave::cpplexer::lexing_exception& error) {
    fail(error);
  }
  return tokens;
}

}  // namespace polykern::source
