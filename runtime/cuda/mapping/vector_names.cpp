#include "runtime/cuda/mapping/vector_names.hpp"

#include <utility>

#include "runtime/source/kernels.hpp"
#include "runtime/source/types.hpp"

namespace polykern::cuda {
namespace {

using source::Node;
using source::NodeSpan;

bool is_built_in_vector(std::string_view name) {
  const std::optional<source::Type> type = source::built_in_type(name, kOpenCl);
  return type && type->lanes > 1;
}

/// Whether the braces at `index` hold the members of a struct or union.
bool is_record_body(NodeSpan nodes, std::size_t index) {
  for (bool tagged = false; index-- > 0;) {
    if (nodes[index].is_any({"struct", "union"})) return true;
    if (index > 0 && source::is_attribute(nodes[index - 1])) {
      --index;
    } else if (!nodes[index].is_identifier() || std::exchange(tagged, true)) {
      break;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> swizzle_lanes(std::string_view name) {
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    return {"::opencl_c::detail::" + std::string(name)};
  }
  const bool numbered = name.starts_with('s') || name.starts_with('S');
  if (numbered) name.remove_prefix(1);
  if (name.size() > 4 && !(numbered && (name.size() == 8 || name.size() == 16))) return {};
  const std::string_view letters = numbered ? "0123456789abcdefABCDEF"
                                   : name.find_first_not_of("rgba") == std::string_view::npos ? "rgba"
                                                                                              : "xyzw";
  std::vector<std::string> lanes;
  for (const char letter : name) {
    const std::size_t index = letters.find(letter);
    if (index == std::string_view::npos) return {};
    lanes.push_back(std::to_string(index < 16 ? index : index - 6));
  }
  return lanes;
}

bool is_typeof(const Node& node) { return node.is_any({"__typeof__", "__typeof", "typeof"}); }

VectorNames::VectorNames(NodeSpan file) {
  learn(file);
  for (const NodeSpan declaration : source::split_statements(file)) {
    if (const auto function = source::as_function(declaration, kOpenCl))
      functions_.insert(function->name->text);
  }
}

void VectorNames::learn(NodeSpan nodes) {
  for (const NodeSpan statement : source::split_statements(nodes)) {
    learn_declaration(statement, false);
    for (std::size_t i = 0; i < statement.size(); ++i) {
      const NodeSpan children = statement[i].children;
      if (statement[i] == "{" && is_record_body(statement, i)) {
        for (const NodeSpan member : source::split_statements(children)) learn_declaration(member, true);
      } else if (statement[i] == "(") {
        for (const NodeSpan parameter : source::split_list(children)) learn_declaration(parameter, false);
      }
      learn(children);
    }
  }
}

void VectorNames::learn_declaration(NodeSpan declaration, bool is_member) {
  const NodeSpan specifiers = declaration.first(source::end_of_specifiers(declaration, kOpenCl));
  const bool is_typedef = source::contains(specifiers, {"typedef"});
  const bool carries = std::ranges::any_of(specifiers, [&](const Node& node) {
    return is_typeof(node) || is_built_in_vector(node.text) ||
           (typedefs_.contains(node.text) && carriers_.contains(node.text));
  });
  if (!carries && !is_member && !is_typedef) return;
  for (const NodeSpan declarator : source::split_list(declaration.subspan(specifiers.size()))) {
    const Node* name = source::declared_name(declarator, kOpenCl);
    if (name == nullptr) continue;
    if (is_member) members_.insert(name->text);
    if (is_typedef) typedefs_.insert(name->text);
    if (carries) carriers_.insert(name->text);
    if (is_typedef && is_vector_type(specifiers) && !source::contains(declarator, {"*", "["})) {
      vector_types_.insert(name->text);
    }
  }
}

bool VectorNames::is_vector_type(NodeSpan nodes) const {
  int types = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    if (source::is_qualifier(node, kOpenCl)) continue;
    if (is_typeof(node) || is_built_in_vector(node.text) || vector_types_.contains(node.text)) {
      ++types;
    } else if (!source::is_attribute(node)) {
      return false;
    }
    if (is_typeof(node) || source::is_attribute(node)) ++i;
  }
  return types == 1;
}

bool VectorNames::involves_vectors(const std::string& name) const {
  const bool has_digit = name.find_first_of("23468") != std::string::npos;
  return carriers_.contains(name) || is_built_in_vector(name) ||
         (has_digit &&
          (name.starts_with("convert_") || name.starts_with("as_") || name.starts_with("vload")));
}

bool VectorNames::may_be_vector(NodeSpan expression) const {
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const Node& node = expression[i];
    // Of `a[i].b`, only the last member matters.
    std::size_t next = i + 1;
    while (next < expression.size() && expression[next].is_group()) ++next;
    if (node == "[" || (next < expression.size() && expression[next].is_any({".", "->"}))) continue;
    if (node.is_any({"any", "all", "dot", "length", "distance", "sizeof"}) && next > i + 1) {
      ++i;
    } else if (node.is_identifier()) {
      const bool is_selected = i > 0 && expression[i - 1].is_any({".", "->"});
      const bool is_many_lanes =
          is_selected && (swizzle_lanes(node.text).size() > 1 || node.is_any({"lo", "hi", "even", "odd"}));
      if (is_many_lanes || (involves_vectors(node.text) && (!is_selected || is_member(node.text))))
        return true;
    } else if (may_be_vector(node.children)) {
      return true;
    }
  }
  return false;
}

}  // namespace polykern::cuda
