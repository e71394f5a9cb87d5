#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/preprocess.hpp"

// As much of C's grammar as can be told without knowing types: brackets, lists and declarations.
namespace polykern::source {

/// A token, or an opening bracket with all that it encloses.
struct Node : Token {
  std::vector<Node> children;

  bool is_group() const { return *this == "(" || *this == "[" || *this == "{"; }
  bool is_any(std::initializer_list<std::string_view> texts) const {
    return std::ranges::any_of(texts, [&](std::string_view other) { return *this == other; });
  }
};
using Nodes = std::vector<Node>;
using NodeSpan = std::span<const Node>;

/// Throws BuildError for brackets that do not match or are nested absurdly deep.
Nodes group_brackets(std::vector<Token> tokens);
char closing_bracket(const Node& group);

/// The index of the first node from `start` on that is one of `texts`, or the size.
std::size_t find_any(NodeSpan nodes, std::initializer_list<std::string_view> texts, std::size_t start = 0);
inline bool contains(NodeSpan nodes, std::initializer_list<std::string_view> texts) {
  return find_any(nodes, texts) < nodes.size();
}

/// The index after the `>` that closes the template arguments opened at `open`.
std::size_t skip_template_arguments(NodeSpan nodes, std::size_t open);

/// The items between commas. In CUDA, commas between `<` and `>` do not count.
std::vector<NodeSpan> split_list(NodeSpan nodes, Language language = Language::opencl);

/// Declarations or statements, each without its `;`. A body in braces ends one too, and is part of it.
std::vector<NodeSpan> split_statements(NodeSpan nodes);

/// Words such as `__attribute__`, whose parentheses are no part of a declarator.
bool is_attribute(const Node& node);
/// Words that may stand in a declaration and name neither its type nor what it declares.
bool is_qualifier(const Node& node, Language language);

/// Where the specifiers (`const unsigned int`) end and the first declarator (`*p`) begins.
std::size_t end_of_specifiers(NodeSpan declaration, Language language);
/// The name that a declarator declares; null if it is abstract.
const Node* declared_name(NodeSpan declarator, Language language);

/// The nodes as one line of text, leaving out `omitted`.
std::string spell(NodeSpan nodes, const Node* omitted = nullptr);

}  // namespace polykern::source
