#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace polykern::source {

/// Macros, as names and values. A name may have parameters, as in "SQUARE(x)".
using Defines = std::vector<std::pair<std::string, std::string>>;

enum class Language : std::uint8_t { opencl, cuda };

struct Token {
  /// Keywords are identifiers. A pragma is one token, whose text is what follows `#pragma`.
  enum class Kind : std::uint8_t { identifier, number, string, character, punctuation, pragma };

  Kind kind = Kind::punctuation;
  std::string text;
  std::shared_ptr<const std::string> file;
  int line = 0;

  bool operator==(std::string_view other) const { return kind != Kind::pragma && text == other; }
  bool is_identifier() const { return kind == Kind::identifier; }
  /// "file:line", for messages.
  std::string where() const { return *file + ':' + std::to_string(line); }
};

/// Runs the C preprocessor over text whose includes are already expanded; any that remain are ignored.
/// What a macro produces stands at the line of its use. Throws BuildError naming the file and line, and
/// InputError past the limits of ExpansionBudget.
std::vector<Token> preprocess(std::string_view expanded, const Defines& defines, Language language);

}  // namespace polykern::source
