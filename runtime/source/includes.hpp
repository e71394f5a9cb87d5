#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/token.hpp"

namespace polykern::source {

struct File {
  std::string name;
  std::string text;
};

/// Finds an included file. One file must always get the same name, since names are how cycles are seen.
using IncludeResolver = std::function<std::optional<File>(std::string_view requested,
                                                          std::string_view includer_name, bool angled)>;

/// Preprocesses a text, for the file name in `#include MACRO`.
using MacroExpander = std::function<std::vector<Token>(std::string_view text)>;

/// Replaces each #include by the file's text, with #line directives that keep every line's origin, and
/// answers __has_include for the files that it finds. Conditions are not evaluated. A missing "file" becomes
/// an #error; a missing <file> stays as written.
/// Several roots follow one another.
/// Throws InputError for a cycle, or when the nesting or the result is absurdly large.
std::string expand_includes(std::span<const File> roots, const IncludeResolver& resolve,
                            const MacroExpander& expand_macros = {});
inline std::string expand_includes(const File& root, const IncludeResolver& resolve,
                                   const MacroExpander& expand_macros = {}) {
  return expand_includes(std::span(&root, 1), resolve, expand_macros);
}

}  // namespace polykern::source
