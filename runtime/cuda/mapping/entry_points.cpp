#include <fmt/format.h>

#include "runtime/cuda/mapping/mapping.hpp"
#include "runtime/cuda/mapping/passes.hpp"
#include "runtime/source/kernels.hpp"

namespace polykern::cuda {
namespace {

using source::KernelSignature;
using source::ParameterKind;

/// OpenCL compilers know a required work-group size and the range of the ids in it; so should NVRTC.
std::string group_size_assumptions(const std::array<std::size_t, 3>& size) {
  std::string text;
  for (std::size_t i = 0; i < size.size(); ++i) {
    text += fmt::format("__builtin_assume(::blockDim.{0} == {1}); __builtin_assume(::threadIdx.{0} < {1}); ",
                        "xyz"[i], size[i]);
  }
  return text;
}

void add_parameter(Nodes& list, NodeSpan declaration, const source::Parameter& parameter) {
  if (parameter.kind == ParameterKind::local) {
    list.push_back(text_at(declaration.front(), "unsigned " + cuda_identifier(parameter.name)));
    return;
  }
  append(list, declaration);
  // Nothing may write to a __constant buffer during a launch, so its loads can take the read-only path.
  if (parameter.kind == ParameterKind::constant_buffer && declaration.size() > 2 &&
      declaration.rbegin()[1] == "*") {
    list.insert(list.end() - 1, text_at(declaration.back(), "__restrict__"));
  }
}

Nodes entry_point(const source::Function& function, const KernelSignature& kernel) {
  const Node& place = *function.name;
  Nodes parameters;
  std::string arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const source::Parameter& parameter = kernel.parameters[i];
    if (parameter.name.empty())
      refuse(place, fmt::format("the unnamed parameter {} of '{}'", i + 1, kernel.name));
    if (i > 0) {
      parameters.push_back(text_at(parameters.back(), ","));
      arguments += ", ";
    }
    add_parameter(parameters, function.parameters[i], parameter);
    const std::string name = cuda_identifier(parameter.name);
    arguments +=
        parameter.kind == ParameterKind::local ? "::opencl_c::detail::LocalArgument{" + name + '}' : name;
  }
  const auto& size = kernel.required_group_size;
  const std::string bounds =
      size ? fmt::format("__launch_bounds__({}) ", (*size)[0] * (*size)[1] * (*size)[2]) : "";
  return {
      text_at(place, fmt::format("extern \"C\" __global__ void {}{}", bounds, mapped_symbol(kernel.name))),
      parenthesised(place, std::move(parameters)),
      text_at(place,
              fmt::format("{{ {}::opencl_c::program::{}({}); }}", size ? group_size_assumptions(*size) : "",
                          cuda_identifier(kernel.name), arguments)),
      text_at(place, ";")};
}

}  // namespace

std::string mapped_symbol(std::string_view kernel_name) {
  return "cl_" + std::string(kernel_name) + "_kernel";
}

// Through a separate entry point a kernel keeps its own name and parameters, so other kernels can call it.
void add_entry_points(Nodes& file, const std::vector<KernelSignature>& kernels) {
  Nodes entry_points;
  auto kernel = kernels.begin();
  for (const NodeSpan declaration : source::split_statements(file)) {
    if (!source::contains(declaration, {"__kernel", "kernel"})) continue;
    const auto function = source::as_function(declaration, Language::opencl);
    if (function && function->has_body) append(entry_points, entry_point(*function, *kernel++));
    for (Node& node : std::span(file).subspan(declaration.data() - file.data(), declaration.size())) {
      if (node.is_any({"inline", "__inline", "__inline__"})) node = text_at(node, "");
      if (node.is_any({"__kernel", "kernel"})) node.text = "__forceinline__";
    }
  }
  append(file, entry_points);
}

}  // namespace polykern::cuda
