#pragma once

#include <cstdint>
#include <memory>
#include <polykern/kernel.hpp>
#include <string>
#include <string_view>

namespace polykern::source {

struct Token {
  /// Keywords are identifiers. A pragma is one token, whose text is what follows `#pragma`.
  enum class Kind : std::uint8_t { identifier, number, string, character, punctuation, pragma };

  Kind kind = Kind::punctuation;
  std::string text;
  std::shared_ptr<const std::string> file;
  int line = 0;
  bool follows_space = false;
  bool never_expands = false;  ///< It names a macro, and was met inside that macro's own expansion.

  bool operator==(std::string_view other) const { return kind != Kind::pragma && text == other; }
  bool is_identifier() const { return kind == Kind::identifier; }
  /// "file:line", for messages.
  std::string where() const { return *file + ':' + std::to_string(line); }
};

/// Throws BuildError, in the form of a compiler's message.
[[noreturn]] void fail_at(const Token& place, std::string_view cause);

}  // namespace polykern::source
