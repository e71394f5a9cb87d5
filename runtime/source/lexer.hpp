#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/token.hpp"

namespace polykern::source {

/// The tokens of one logical line, which starts at `line` of `file`. Nothing is refused: a stray character or
/// quote is punctuation, for the compiler to complain of.
std::vector<Token> tokenize(std::string_view text, Language language,
                            const std::shared_ptr<const std::string>& file, int line);

/// The tokens as text, with a space wherever they had white space between them.
std::string spelling_of(const std::vector<Token>& tokens);

}  // namespace polykern::source
