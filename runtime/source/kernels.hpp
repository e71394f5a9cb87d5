#pragma once

#include <optional>
#include <vector>

#include "runtime/source/signature.hpp"
#include "runtime/source/syntax.hpp"

// The syntax of kernels, for code that has the nodes already.
namespace polykern::source {

/// The parts of a function's declaration or definition.
struct Function {
  const Node* name;
  const Node* parameter_list;
  std::vector<NodeSpan> parameters;  // none for `(void)`
  bool has_body;
};

/// Nothing if the declaration is not of a function.
std::optional<Function> as_function(NodeSpan declaration, Language language);

/// The parentheses after `reqd_work_group_size` among a declaration's attributes, or null.
const Node* required_group_size(NodeSpan declaration);

std::vector<KernelSignature> parse_signatures(NodeSpan file, Language language);

}  // namespace polykern::source
