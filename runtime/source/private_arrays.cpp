#include "runtime/source/private_arrays.hpp"

#include "runtime/source/types.hpp"

namespace polykern::source {
namespace {

std::size_t largest_array_among(NodeSpan nodes, bool in_function, TypeTable& types) {
  std::size_t largest = 0;
  for (const NodeSpan statement : split_statements(nodes)) {
    if (statement.back() == "{" && !contains(statement, {"=", "struct", "union", "enum"})) {
      largest = std::max(largest, largest_array_among(statement.back().children, true, types));
      continue;
    }
    types.learn(statement);
    if (!in_function || contains(statement, {"typedef"})) continue;
    const NodeSpan specifiers = statement.first(end_of_specifiers(statement, Language::opencl));
    for (const NodeSpan declarator : split_list(statement.subspan(specifiers.size()))) {
      Nodes declaration(specifiers.begin(), specifiers.end());
      declaration.insert(declaration.end(), declarator.begin(), declarator.end());
      const Type type = types.type_of(declaration);
      if (type.pointers == 0 && type.space.empty()) largest = std::max(largest, type.bytes * type.count);
    }
  }
  return largest;
}

}  // namespace

std::size_t largest_private_array(std::vector<Token> tokens) {
  TypeTable types(Language::opencl);
  return largest_array_among(group_brackets(std::move(tokens)), false, types);
}

}  // namespace polykern::source
