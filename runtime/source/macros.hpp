#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/source/token.hpp"

namespace polykern::source {

using Tokens = std::vector<Token>;

/// The macros defined so far, and their expansion, as in C with the GNU and C++20 forms of variadic macros.
///
/// A few lines of macros can ask for any amount of time, memory and stack, so past its limits it throws
/// InputError. Any other fault is a BuildError.
class Macros {
 public:
  /// Gives the next token, or nothing at the end. It may define macros meanwhile.
  using TokenSource = std::function<std::optional<Token>()>;

  /// It starts with those of `predefined`, which must outlive it, and which threads may share.
  explicit Macros(Language language, const Macros* predefined = nullptr)
      : language_(language), predefined_(predefined) {}

  /// Takes what follows `#define`.
  void define(const Tokens& definition);
  void undefine(const std::string& name) { table_[name] = nullptr; }
  bool is_defined(const std::string& name);
  /// `#pragma push_macro` and `pop_macro`.
  void save(const std::string& name);
  void restore(const std::string& name);

  Tokens expand(const TokenSource& source);
  /// In a condition, the operand of `defined` is left as it is.
  Tokens expand(const Tokens& tokens, bool is_condition = false);

 private:
  struct Macro {
    bool takes_arguments = false;
    bool is_variadic = false;
    std::vector<std::string> parameters;
    Tokens body;
    bool is_expanding = false;
  };
  class Input;
  struct Call;

  std::shared_ptr<Macro> find(const std::string& name);
  Tokens expand_all(Input& input, bool is_condition);
  void expand_built_in(Token& token);
  std::vector<Tokens> read_arguments(Input& input, const Macro& macro, const Token& name);
  Tokens substitute(Call& call, std::size_t begin, std::size_t end);
  Tokens operand_at(Call& call, std::size_t& index, bool is_pasted);
  void paste(Token& left, const Token& right) const;
  void spend(const Tokens& copied);

  Language language_;
  const Macros* predefined_;
  std::unordered_map<std::string, std::shared_ptr<Macro>> table_;  // null once undefined
  std::unordered_map<std::string, std::vector<std::shared_ptr<Macro>>> saved_;
  int counter_ = 0;

  std::size_t depth_ = 0;  // of calls in progress
  std::string outermost_;
  std::size_t tokens_copied_ = 0;
};

}  // namespace polykern::source
