#include <utility>

#include "runtime/cuda/mapping/passes.hpp"
#include "runtime/source/kernels.hpp"

namespace polykern::cuda {
namespace {

using source::contains;

enum class Space : std::uint8_t { other, local, constant };

Space space_in(NodeSpan nodes) {
  if (contains(nodes, {"__local", "local"})) return Space::local;
  return contains(nodes, {"__constant", "constant"}) ? Space::constant : Space::other;
}

/// Where the variable itself lives. A qualifier before a `*` applies only to the pointee.
Space space_of(NodeSpan declarator, Space outer) {
  for (std::size_t i = 0; i < declarator.size(); ++i) {
    const Node& node = declarator[i];
    if (source::is_attribute(node)) {
      ++i;
    } else if (node == "(") {
      return space_of(node.children, outer);
    } else if (node == "*") {
      outer = Space::other;
    } else if (!source::is_qualifier(node, kOpenCl)) {
      break;
    } else if (const Space space = space_in(declarator.subspan(i, 1)); space != Space::other) {
      outer = space;
    }
  }
  return outer;
}

/// A statement, with CUDA's storage class in front if it declares __local or __constant variables.
Nodes with_storage(NodeSpan statement, bool in_function) {
  const NodeSpan specifiers = statement.first(source::end_of_specifiers(statement, kOpenCl));
  const std::vector<NodeSpan> declarators = source::split_list(statement.subspan(specifiers.size()));
  std::vector<Space> spaces;
  for (const NodeSpan declarator : declarators) spaces.push_back(space_of(declarator, space_in(specifiers)));
  const bool is_typedef = contains(specifiers, {"typedef"});
  if (is_typedef && std::ranges::count(spaces, Space::local) > 0) {
    refuse(statement.front(), "a typedef of a __local type that is no pointer",
           "write __local where it is used");
  }
  if (is_typedef || declarators.empty() || source::as_function(statement, kOpenCl)) {
    return {statement.begin(), statement.end()};
  }
  Nodes result;
  for (std::size_t i = 0; i < declarators.size(); ++i) {
    // In `__local int a[4], *p` the two are in different address spaces, and need a declaration each.
    const bool starts = i == 0 || spaces[i] != spaces[i - 1];
    if (i > 0)
      result.push_back(text_at(result.empty() ? statement.front() : result.back(), starts ? ";" : ","));
    if (starts) {
      const Node& place = statement.front();
      // Kernels read such arrays as float4 without declaring the alignment, which OpenCL drivers tolerate.
      if (spaces[i] == Space::local) result.push_back(text_at(place, "__shared__ __align__(16)"));
      if (spaces[i] == Space::constant) {
        const bool needs_static = in_function && !contains(specifiers, {"static", "extern"});
        result.push_back(text_at(place, needs_static ? "static __constant__" : "__constant__"));
      }
      append(result, specifiers);
    }
    append(result, declarators[i]);
  }
  return result;
}

void map_storage(Nodes& nodes, bool in_function) {
  for (Node& node : nodes) {
    if (node == "{") map_storage(node.children, true);
  }
  if (space_in(nodes) == Space::other) return;
  Nodes result;
  const Node* copied = nodes.data();
  for (const NodeSpan statement : source::split_statements(nodes)) {
    if (space_in(statement) == Space::other) continue;
    append(result, {copied, statement.data()});
    append(result, with_storage(statement, in_function));
    copied = statement.data() + statement.size();
  }
  append(result, {copied, std::as_const(nodes).data() + nodes.size()});
  nodes = std::move(result);
}

/// Drops OpenCL-only attributes from `__attribute__((...))`, and turns a hint to unroll into the pragma.
void add_attribute(Nodes& result, const Node& keyword, const Node& list) {
  Nodes kept;
  for (const NodeSpan item : source::split_list(list.children)) {
    if (item.empty() ||
        item[0].is_any({"reqd_work_group_size", "__reqd_work_group_size__", "work_group_size_hint",
                        "vec_type_hint", "overloadable", "__overloadable__", "nosvm"})) {
      continue;
    }
    if (item[0] == "opencl_unroll_hint") {
      result.push_back(
          text_at(keyword, item.size() > 1 ? "unroll " + source::spell(item[1].children) : "unroll"));
      result.back().kind = Node::Kind::pragma;
      continue;
    }
    if (!kept.empty()) kept.push_back(text_at(item[0], ","));
    append(kept, item);
  }
  if (kept.empty()) return;
  // NVRTC honours a struct's attributes only before its tag, and not after its braces.
  auto place = result.end();
  if (!result.empty() && result.back() == "{") {
    const auto tag = std::find_if(result.rbegin(), result.rend(),
                                  [](const Node& node) { return node.is_any({"struct", "union", ";"}); });
    const auto body = std::find_if(result.rbegin() + 1, tag, [](const Node& node) { return node == "{"; });
    if (tag != result.rend() && *tag != ";" && body == tag) place = tag.base();
  }
  result.insert(place, {keyword, parenthesised(list, {parenthesised(list, std::move(kept))})});
}

/// C converts between ints and enums implicitly, so a variable of an enum type becomes an int.
/// Returns the index of the last node used.
std::size_t add_enum(Nodes& result, NodeSpan nodes, std::size_t index) {
  const Node& keyword = nodes[index];
  const bool has_tag = nodes[index + 1].is_identifier() && !source::is_attribute(nodes[index + 1]);
  const std::size_t body = index + (has_tag ? 2 : 1);
  const bool has_body = body < nodes.size() && nodes[body] == "{";
  if (has_body && !result.empty() && result.back() == "typedef") {
    result.back() = keyword;
    append(result, Nodes{nodes[body], text_at(keyword, ";"), text_at(keyword, "typedef int")});
    return body;
  }
  result.push_back(has_tag && !has_body ? text_at(keyword, "int") : keyword);
  return body - 1;
}

void map_attributes_and_enums(Nodes& nodes) {
  for (Node& node : nodes) map_attributes_and_enums(node.children);
  if (!contains(nodes, {"__attribute__", "__attribute", "enum"})) return;
  Nodes result;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool has_next = i + 1 < nodes.size();
    if (nodes[i].is_any({"__attribute__", "__attribute"}) && has_next && nodes[i + 1].children.size() == 1) {
      add_attribute(result, nodes[i], nodes[i + 1].children[0]);
      ++i;
    } else if (nodes[i] == "enum" && has_next) {
      i = add_enum(result, nodes, i);
    } else {
      result.push_back(std::move(nodes[i]));
    }
  }
  nodes = std::move(result);
}

}  // namespace

void map_declarations(Nodes& file) {
  map_storage(file, false);
  map_attributes_and_enums(file);
}

}  // namespace polykern::cuda
