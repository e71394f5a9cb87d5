#include "runtime/source/syntax.hpp"

#include <fmt/format.h>

#include <polykern/error.hpp>

namespace polykern::source {
namespace {

constexpr std::size_t kMaxNesting = 256;

bool is_tag_keyword(const Node& node) { return node.is_any({"struct", "union", "enum", "class"}); }

/// Whether the braces at `index` are a body, rather than an initialiser or the members of a type.
bool is_body(NodeSpan statement, std::size_t index) {
  const NodeSpan head = statement.first(index);
  if (head.empty() || head.front().is_any({"namespace", "else", "do"})) return true;
  if (head.back() == ",") return false;
  if (head.back().kind == Token::Kind::string) return true;  // extern "C"
  if (contains(head, {"="}) && head.front() != "template") return false;
  for (std::size_t i = 1; i < head.size(); ++i) {
    if (head[i] == "(" && !is_attribute(head[i - 1])) return true;
  }
  return head.back() == ":";
}

}  // namespace

char closing_bracket(const Node& group) { return group == "(" ? ')' : group == "[" ? ']' : '}'; }

Nodes group_brackets(std::vector<Token> tokens) {
  Nodes open(1);
  for (Token& token : tokens) {
    Node node{std::move(token), {}};
    if (node.is_group()) {
      if (open.size() > kMaxNesting) {
        throw BuildError(
            fmt::format("{}: error: brackets are nested more than {} deep", node.where(), kMaxNesting));
      }
      open.push_back(std::move(node));
      continue;
    }
    if (node.is_any({")", "]", "}"})) {
      if (open.size() == 1)
        throw BuildError(fmt::format("{}: error: '{}' closes nothing", node.where(), node.text));
      if (closing_bracket(open.back()) != node.text[0]) {
        throw BuildError(fmt::format("{}: error: '{}' is not closed before the '{}' at {}",
                                     open.back().where(), open.back().text, node.text, node.where()));
      }
      node = std::move(open.back());
      open.pop_back();
    }
    open.back().children.push_back(std::move(node));
  }
  if (open.size() > 1) {
    throw BuildError(fmt::format("{}: error: '{}' is never closed", open.back().where(), open.back().text));
  }
  return std::move(open.front().children);
}

std::size_t find_any(NodeSpan nodes, std::initializer_list<std::string_view> texts, std::size_t start) {
  while (start < nodes.size() && !nodes[start].is_any(texts)) ++start;
  return std::min(start, nodes.size());
}

std::size_t skip_template_arguments(NodeSpan nodes, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < nodes.size(); ++i) {
    depth += nodes[i] == "<" ? 1 : nodes[i] == ">" ? -1 : nodes[i] == ">>" ? -2 : 0;
    if (depth <= 0) return i + 1;
  }
  return nodes.size();
}

std::vector<NodeSpan> split_list(NodeSpan nodes, Language language) {
  std::vector<NodeSpan> items;
  std::size_t start = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (language == Language::cuda && nodes[i] == "<") i = skip_template_arguments(nodes, i) - 1;
    if (nodes[i] != ",") continue;
    items.push_back(nodes.subspan(start, i - start));
    start = i + 1;
  }
  if (start < nodes.size()) items.push_back(nodes.subspan(start));
  return items;
}

std::vector<NodeSpan> split_statements(NodeSpan nodes) {
  std::vector<NodeSpan> statements;
  std::size_t start = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool body = nodes[i] == "{" && is_body(nodes.subspan(start), i - start);
    if (!body && nodes[i] != ";" && nodes[i].kind != Token::Kind::pragma) continue;
    if (body || i > start) statements.push_back(nodes.subspan(start, i - start + (body ? 1 : 0)));
    start = i + 1;
  }
  if (start < nodes.size()) statements.push_back(nodes.subspan(start));
  return statements;
}

bool is_attribute(const Node& node) {
  return node.is_any({"__attribute__", "__attribute", "__launch_bounds__", "__align__", "alignas",
                      "__maxnreg__", "__cluster_dims__", "__declspec"});
}

bool is_qualifier(const Node& node, Language language) {
  if (node.is_any({"const", "volatile", "__const", "__volatile__", "__restrict", "__restrict__", "static",
                   "extern", "inline", "__inline", "__inline__", "typedef", "register"})) {
    return true;
  }
  if (language == Language::cuda) {
    return node.is_any({"__global__", "__device__", "__host__", "__constant__", "__grid_constant__",
                        "__forceinline__", "constexpr", "typename"});
  }
  return node.is_any({"restrict", "__kernel", "kernel", "__global", "global", "__local", "local",
                      "__constant", "constant", "__private", "private", "__read_only", "read_only",
                      "__write_only", "write_only", "__read_write", "read_write"});
}

std::size_t end_of_specifiers(NodeSpan declaration, Language language) {
  const auto is = [&](std::size_t index, std::string_view text) {
    return index < declaration.size() && declaration[index] == text;
  };
  bool typed = false;
  std::size_t i = 0;
  while (i < declaration.size()) {
    const Node& node = declaration[i];
    if (is_attribute(node)) {
      i += 2;
    } else if (is_qualifier(node, language) || is_tag_keyword(node)) {
      ++i;
    } else if (node == "{" || node.is_any({"signed", "unsigned", "char", "short", "int", "long", "double"})) {
      typed = true;
      ++i;
    } else if (!typed && (node.is_identifier() || node == "::")) {
      i += node.is_any({"typeof", "__typeof__", "__typeof", "decltype"}) ? 2 : 1;
      if (language == Language::cuda && is(i, "<")) i = skip_template_arguments(declaration, i);
      typed = node != "::" && !is(i, "::");
    } else {
      break;
    }
  }
  return std::min(i, declaration.size());
}

const Node* declared_name(NodeSpan declarator, Language language) {
  for (std::size_t i = 0; i < declarator.size(); ++i) {
    const Node& node = declarator[i];
    if (is_attribute(node)) {
      ++i;
    } else if (node == "(") {
      return declared_name(node.children, language);
    } else if (!is_qualifier(node, language) && !node.is_any({"*", "&"})) {
      return node.is_identifier() ? &node : nullptr;
    }
  }
  return nullptr;
}

std::string spell(NodeSpan nodes, const Node* omitted) {
  std::string text;
  for (const Node& node : nodes) {
    if (&node == omitted) continue;
    const bool word = node.kind != Token::Kind::punctuation;
    if (word && !text.empty() && !text.ends_with('<') && !text.ends_with(':')) text += ' ';
    text += node.text;
    if (node.is_group()) text += spell(node.children, omitted) + closing_bracket(node);
  }
  return text;
}

}  // namespace polykern::source
