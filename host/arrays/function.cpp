// Reads what an expression needs to know of a user's function.
#include "host/arrays/function.hpp"

#include <fmt/core.h>

#include "runtime/core/encoding.hpp"
#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/source/types.hpp"

namespace polykern {
namespace arrays {
namespace {

using source::NodeSpan;

DType element_type(source::TypeTable& types, NodeSpan declaration, std::string_view function) {
  const source::Type type = types.type_of(declaration);
  const bool is_complex = type.lanes == 2 && (type.element == DType::f32 || type.element == DType::f64);
  if (type.pointers != 0 || type.is_array || type.element == DType::opaque || type.element == DType::f16 ||
      (type.lanes != 1 && !is_complex)) {
    throw InputError(
        fmt::format("{} cannot be elementwise with \"{}\": it may take and return bool, integers, float, "
                    "double, float2 and double2",
                    function, source::spell(declaration)));
  }
  if (source::contains(declaration, {"bool"})) return DType::boolean;
  return is_complex ? type_given(Gives::complex, type.element) : type.element;
}

void note_names(NodeSpan statement, std::vector<std::string>& names) {
  const std::size_t specifiers = source::end_of_specifiers(statement, Language::opencl);
  for (std::size_t index = 0; index + 2 < specifiers; ++index) {
    if (statement[index].is_any({"struct", "union", "enum"}) && statement[index + 1].is_identifier())
      names.push_back(statement[index + 1].text);
  }
  for (const source::Node& node : statement.first(specifiers)) {
    if (node != "{" || !source::contains(statement.first(specifiers), {"enum"})) continue;
    for (const NodeSpan enumerator : source::split_list(node.children)) {
      if (!enumerator.empty()) names.push_back(enumerator[0].text);
    }
  }
  for (const NodeSpan declarator : source::split_list(statement.subspan(specifiers))) {
    if (const source::Node* name = source::declared_name(declarator, Language::opencl))
      names.push_back(name->text);
  }
}

ElementwiseFunction::State read_function(std::string_view text, std::string_view wanted) {
  ElementwiseFunction::State state{.source = source::line_directive(1, "function") +
                                             core::TextDecoder("function").to_utf8(text) + '\n'};
  for (const source::LogicalLine& line : source::logical_lines(state.source)) {
    if (line.directive == "define") state.macros.emplace_back(source::leading_identifier(line.code));
  }
  const source::Nodes nodes = source::group_brackets(source::preprocess(state.source, {}, Language::opencl));
  source::TypeTable types(Language::opencl);
  NodeSpan definition;
  for (const NodeSpan statement : source::split_statements(nodes)) {
    note_names(statement, state.names);
    const std::size_t size = statement.size();
    if (size < 4 || statement[size - 1] != "{" || statement[size - 2] != "(") {
      types.learn(statement);
    } else if (wanted.empty() || statement[size - 3] == wanted) {
      definition = statement;
    }
  }
  if (definition.empty())
    throw InputError(wanted.empty() ? "the source defines no function"
                                    : fmt::format("the source defines no function {}", wanted));
  state.name = definition.end()[-3].text;
  state.result = element_type(types, definition.first(definition.size() - 2), state.name);
  const NodeSpan parameters = definition.end()[-2].children;
  const std::vector<NodeSpan> list = source::split_list(parameters);
  if (parameters.empty() || list.size() > kMostOperands ||
      (parameters.size() == 1 && parameters[0] == "void"))
    throw InputError(
        fmt::format("{} must have from 1 to {} parameters to be elementwise", state.name, kMostOperands));
  for (const NodeSpan parameter : list)
    state.parameters.push_back(element_type(types, parameter, state.name));
  // A macro of such a name would rename a vector's components too.
  std::erase_if(state.names, [](const std::string& name) {
    return name.size() <= 4 && name.find_first_not_of("xyzw") == name.npos;
  });
  std::ranges::sort(state.names);
  state.names.erase(std::unique(state.names.begin(), state.names.end()), state.names.end());
  state.digest = core::digest(state.name + '\n' + state.source);
  return state;
}

}  // namespace
}  // namespace arrays

ElementwiseFunction::ElementwiseFunction(std::string_view source, std::string_view name)
    : state_(std::make_shared<const State>(arrays::read_function(source, name))) {}

Expression ElementwiseFunction::apply(std::span<const Expression> operands) const {
  if (operands.size() != state_->parameters.size())
    throw TypeError(fmt::format("{} has {} parameters, and is given {}", state_->name,
                                state_->parameters.size(), operands.size()));
  arrays::Node node{.kind = arrays::Kind::function, .type = state_->result, .function = state_};
  for (const Expression& operand : operands)
    node.operands.push_back(astype(operand, state_->parameters[node.operands.size()]));
  return arrays::make_elementwise(std::move(node));
}

}  // namespace polykern
