#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/source/token.hpp"

namespace polykern::source {

/// Macros, as names and values. A name may have parameters, as in "SQUARE(x)".
using Defines = std::vector<std::pair<std::string, std::string>>;

/// A `#define` line for each. In a source's text they need no quoting, which drivers disagree about.
std::string define_lines(const Defines& defines);

/// For each #if, #ifdef, #ifndef, #elif and #else of a text, in order: whether its compiler takes that
/// branch.
using Branches = std::vector<bool>;

/// Runs the C preprocessor over text whose includes are already expanded; any that remain are ignored. Given
/// `branches`, it follows those and evaluates no condition.
///
/// What a macro produces stands at the line of its use. Each #warning adds a line to `warnings`. Throws
/// BuildError naming the file and line, and InputError past a limit.
std::vector<Token> preprocess(std::string_view expanded, const Defines& defines, Language language,
                              const std::optional<Branches>& branches = {}, std::string* warnings = nullptr);

/// Whether a condition asks about a name that neither the text nor `defines` has defined, and which the
/// compiler might have. An include guard or a default, `#ifndef X` and then `#define X`, does not count.
bool branches_depend_on_compiler(std::string_view expanded, const Defines& defines, Language language);

}  // namespace polykern::source
