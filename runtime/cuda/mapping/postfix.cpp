#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/cuda/mapping/passes.hpp"

namespace polykern::cuda {
namespace {

bool is_statement_keyword(const Node& node) {
  return node.is_any({"if", "for", "while", "switch", "return", "else", "do", "case"});
}

/// Whether the expression's value may be a comparison's: an int in C, and a bool in C++.
bool is_comparison(NodeSpan nodes) {
  if (nodes.size() == 1 && nodes[0] == "(") return is_comparison(nodes[0].children);
  return source::contains(nodes, {"<", ">", "<=", ">=", "==", "!=", "&&", "||", "!", "?"});
}

/// Whether mapped nodes are a call of `refer`, whose result has no members.
bool is_reference(NodeSpan nodes) {
  return !nodes.empty() && (nodes[0] == "(" ? is_reference(nodes[0].children)
                                            : nodes[0].text.find("::refer<") != std::string::npos);
}

/// The member of the prelude's vectors that a component name means; nothing if it is not just one.
std::string vector_member(std::string_view name) {
  const std::vector<std::string> lanes = swizzle_lanes(name);
  if (lanes.size() != 1 || lanes[0].starts_with("::")) return {};
  const int lane = std::stoi(lanes[0]);
  return lane < 4 ? std::string(1, "xyzw"[lane]) : fmt::format("s{:x}", lane);
}

/// Rewrites chains such as `a[i].pos.xy`: a primary expression, then subscripts, calls and selections.
class PostfixMapper {
 public:
  explicit PostfixMapper(const VectorNames& names) : names_(names) {}

  /// `is_target` says that the nodes are in parentheses which are assigned to.
  Nodes map(NodeSpan nodes, bool is_target = false) const {
    Nodes result;
    for (std::size_t begin = 0; begin < nodes.size();) {
      const Node& node = nodes[begin];
      const bool is_header =
          node == "(" && begin > 0 && nodes[begin - 1].is_any({"if", "for", "while", "switch"});
      if (is_header || is_statement_keyword(node) || !(node.is_identifier() || node == "(")) {
        result.push_back(mapped(node));
        ++begin;
        continue;
      }
      const std::size_t end = end_of_chain(nodes, begin);
      const bool is_assigned =
          (begin == 0 && end == nodes.size() && is_target) ||
          (end < nodes.size() && (is_assignment(nodes[end]) || nodes[end].is_any({"++", "--"}))) ||
          (begin > 0 && nodes[begin - 1].is_any({"++", "--"}));
      for (Node& part : map_chain(nodes.subspan(begin, end - begin), is_assigned))
        result.push_back(std::move(part));
      begin = end;
    }
    return result;
  }

 private:
  Node mapped(const Node& node, bool is_target = false) const {
    return {source::Token(node), map(node.children, is_target)};
  }

  /// Whether the nodes start with `(vector)(...)` or `(type){...}`.
  bool is_literal(NodeSpan nodes) const {
    if (nodes.size() < 2 || nodes[0] != "(") return false;
    if (nodes[1] != "(") return nodes[1] == "{";
    const NodeSpan type = nodes[0].children;
    // With one operand, a typeof is as likely a plain cast, which suits a vector too.
    if (!type.empty() && is_typeof(type[0]) && !source::contains(nodes[1].children, {","})) return false;
    return names_.is_vector_type(type);
  }

  std::size_t end_of_chain(NodeSpan nodes, std::size_t begin) const {
    std::size_t end = begin + (is_literal(nodes.subspan(begin)) ? 2 : 1);
    // OpenCL has no function pointers, so only a name can be called. `(a)(b)` is a cast.
    if (nodes[begin].is_identifier() && end < nodes.size() && nodes[end] == "(") ++end;
    while (end < nodes.size()) {
      if (nodes[end] == "[") {
        ++end;
      } else if (nodes[end].is_any({".", "->"}) && end + 1 < nodes.size() && nodes[end + 1].is_identifier()) {
        end += 2;
      } else if (nodes[end].is_any({"++", "--"}) && end + 1 < nodes.size() && nodes[end + 1] == "->") {
        ++end;
      } else {
        break;
      }
    }
    return end;
  }

  Nodes map_chain(NodeSpan chain, bool is_assigned) const {
    if (chain.size() > 1 && chain[0] == "sizeof" && chain[1] == "(") {
      // In `sizeof (a).x` the parentheses start the operand.
      Nodes result = {chain[0]};
      append(result, chain.size() > 2 ? map(chain.subspan(1)) : Nodes{as_in_c(chain[1])});
      return result;
    }
    const bool literal = is_literal(chain);
    Nodes result = literal ? map_literal(chain[0], chain[1]) : Nodes{mapped(chain[0], is_assigned)};
    for (std::size_t i = literal ? 2 : 1; i < chain.size(); ++i) {
      if (chain[i].is_any({".", "->"}) && is_swizzle(chain.first(i), chain[i + 1].text)) {
        result = select(std::move(result), chain[i], chain[i + 1], is_assigned);
        ++i;
      } else {
        result.push_back(mapped(chain[i]));
      }
    }
    return result;
  }

  bool is_swizzle(NodeSpan object, const std::string& name) const {
    return !swizzle_lanes(name).empty() && (!names_.is_member(name) || names_.may_be_vector(object));
  }

  Nodes select(Nodes object, const Node& dot, const Node& name, bool is_assigned) const {
    const std::string member = vector_member(name.text);
    if (!member.empty() && (member == name.text || !names_.is_member(name.text)) && !is_reference(object)) {
      append(object, Nodes{dot, name});
      object.back().text = member;
      return object;
    }
    const Node place = text_at(object.front(), "");
    if (dot == "->") object.insert(object.begin(), text_at(place, "*"));
    if (names_.is_member(name.text)) {
      object.push_back(text_at(name, fmt::format(", [](auto& s) -> auto& {{ return s.{}; }}", name.text)));
    }
    const std::string function =
        fmt::format("{}<{}>", is_assigned ? "refer" : "pick", fmt::join(swizzle_lanes(name.text), ", "));
    Nodes call = {helper_at(place, function)};
    call.push_back(parenthesised(place, std::move(object)));
    return call;
  }

  Nodes map_literal(const Node& type, const Node& parts) const {
    const bool is_vector = names_.is_vector_type(type.children);
    Nodes result = {helper_at(type, is_vector ? "literal<" : "Same<")};
    append(result, map(type.children));
    result.push_back(text_at(result.back(), ">"));
    result.push_back(is_vector ? as_in_c(parts) : mapped(parts));
    if (is_vector) {
      Node& arguments = result.back();
      arguments.text = "(";
      if (!arguments.children.empty() && arguments.children.back() == ",") arguments.children.pop_back();
    }
    return result;
  }

  /// Parentheses whose value is promoted to int if it is a comparison.
  Node as_in_c(const Node& group) const {
    if (!is_comparison(group.children) || source::contains(group.children, {","})) return mapped(group);
    return parenthesised(group, {text_at(group, "+"), parenthesised(group, map(group.children))});
  }

  const VectorNames& names_;
};

}  // namespace

void map_postfix_expressions(Nodes& file, const VectorNames& names) { file = PostfixMapper(names).map(file); }

}  // namespace polykern::cuda
