#include <charconv>

#include "runtime/cuda/mapping/passes.hpp"

namespace polykern::cuda {
namespace {

Nodes slice(NodeSpan nodes, std::size_t begin, std::size_t end) {
  return {nodes.begin() + static_cast<std::ptrdiff_t>(begin),
          nodes.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// Puts the call `helper(arguments)` in place of the nodes from `begin` to `end`.
void replace_by_call(Nodes& nodes, std::size_t begin, std::size_t end, const std::string& helper,
                     Nodes arguments) {
  const Nodes call = {helper_at(nodes[begin], helper), parenthesised(nodes[begin], std::move(arguments))};
  const auto first = nodes.begin() + static_cast<std::ptrdiff_t>(begin);
  nodes.insert(nodes.erase(first, first + static_cast<std::ptrdiff_t>(end - begin)), call.begin(),
               call.end());
}

/// The end of the expression that starts at `begin`: a `;`, an unpaired `:`, or if asked a `,`.
std::size_t end_of_expression(NodeSpan nodes, std::size_t begin, bool at_comma) {
  int questions = 0;
  for (std::size_t i = begin; i < nodes.size(); ++i) {
    if (nodes[i] == "?") ++questions;
    if (nodes[i] == ";" || (nodes[i] == ":" && questions-- == 0) ||
        (at_comma && questions == 0 && nodes[i] == ","))
      return i;
  }
  return nodes.size();
}

std::size_t start_of_condition(NodeSpan nodes, std::size_t question) {
  std::size_t begin = question;
  for (; begin > 0; --begin) {
    const Node& node = nodes[begin - 1];
    const bool ends_header =
        node == "(" && begin > 1 && nodes[begin - 2].is_any({"if", "for", "while", "switch"});
    if (ends_header || is_assignment(node) || node.kind == Node::Kind::pragma ||
        node.is_any({",", ";", "?", ":", "{", "return", "else", "do", "case"})) {
      break;
    }
  }
  return begin;
}

/// The branches become lambdas, so that a scalar condition still evaluates only one.
void map_conditionals(Nodes& nodes, const VectorNames& names) {
  for (Node& node : nodes) map_conditionals(node.children, names);
  for (std::size_t question = nodes.size(); question-- > 0;) {
    if (nodes[question] != "?") continue;
    const std::size_t begin = start_of_condition(nodes, question);
    const std::size_t colon = end_of_expression(nodes, question + 1, false);
    if (colon == nodes.size() || nodes[colon] != ":") continue;
    if (!names.may_be_vector(NodeSpan(nodes).subspan(begin, question - begin))) continue;
    const std::size_t end = end_of_expression(nodes, colon + 1, true);
    Nodes arguments = slice(nodes, begin, question);
    for (const auto& [mark, stop] : {std::pair(question, colon), std::pair(colon, end)}) {
      const Node& place = nodes[mark];
      append(arguments,
             Nodes{text_at(place, ","), text_at(place, "[&] { return"),
                   parenthesised(place, slice(nodes, mark + 1, stop)), text_at(nodes[stop - 1], "; }")});
    }
    replace_by_call(nodes, begin, end, "choose", std::move(arguments));
    question = begin;
  }
}

/// Such a count is in range for any scalar, and vectors wrap their own.
bool is_small_literal(NodeSpan count) {
  if (count.size() != 1) return false;
  if (count[0] == "(") return is_small_literal(count[0].children);
  const std::string& text = count[0].text;
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && value < 32;
}

void map_shifts(Nodes& nodes) {
  for (Node& node : nodes) map_shifts(node.children);
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (!nodes[i].is_any({"<<", ">>", "<<=", ">>="})) continue;
    const std::size_t end = is_assignment(nodes[i])
                                ? end_of_expression(nodes, i + 1, true)
                                : source::find_any(nodes,
                                                   {"<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^",
                                                    "|", "&&", "||", "?", ":", ",", ";"},
                                                   i + 1);
    Nodes count = slice(nodes, i + 1, end);
    if (!count.empty() && !is_small_literal(count))
      replace_by_call(nodes, i + 1, end, "shift_count", std::move(count));
  }
}

}  // namespace

bool is_assignment(const Node& node) {
  return node.is_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

void map_operators(Nodes& file, const VectorNames& names) {
  map_conditionals(file, names);
  map_shifts(file);
}

}  // namespace polykern::cuda
