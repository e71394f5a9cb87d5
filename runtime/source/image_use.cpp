#include "runtime/source/image_use.hpp"

#include <algorithm>

#include "runtime/source/kernels.hpp"

namespace polykern::source {
namespace {

bool has_integer_access(NodeSpan nodes) {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return node.is_any({"read_imagei", "read_imageui", "write_imagei", "write_imageui"}) ||
           has_integer_access(node.children);
  });
}

bool is_just(NodeSpan nodes, const std::string& name) {
  return nodes.size() == 1 && (nodes[0] == name || (nodes[0] == "(" && is_just(nodes[0].children, name)));
}

}  // namespace

ImageTracker::ImageTracker(NodeSpan file) : has_integer_access_(has_integer_access(file)) {
  for (const NodeSpan declaration : split_statements(file)) {
    const std::optional<Function> function = as_function(declaration, Language::opencl);
    if (function && function->has_body)
      functions_.emplace(function->name->text, std::pair(function->parameters, &declaration.back()));
  }
}

bool ImageTracker::reads_as_floats(const std::string& kernel, std::size_t parameter) {
  seen_.clear();
  return takes_floats(kernel, parameter, 0).value_or(!has_integer_access_);
}

std::optional<bool> ImageTracker::takes_floats(const std::string& function, std::size_t parameter,
                                               int depth) {
  constexpr int kDeepestCall = 32;
  for (const std::string_view verb : {"read_image", "write_image"}) {
    const std::string suffix = function.starts_with(verb) ? function.substr(verb.size()) : "";
    if (suffix == "f" || suffix == "h") return true;
    if (suffix == "i" || suffix == "ui") return false;
  }
  const auto found = functions_.find(function);
  if (found == functions_.end() || depth > kDeepestCall || !seen_.emplace(function, parameter).second)
    return std::nullopt;
  const auto& [parameters, body] = found->second;
  if (parameter >= parameters.size() || parameters[parameter].empty()) return std::nullopt;
  return first_use(body->children, parameters[parameter].back().text, depth);
}

std::optional<bool> ImageTracker::first_use(NodeSpan nodes, const std::string& image, int depth) {
  std::optional<bool> use;
  for (std::size_t at = 0; at < nodes.size() && !use; ++at) {
    if (at != 0 && nodes[at] == "(" && nodes[at - 1].is_identifier()) {
      const std::vector<NodeSpan> arguments = split_list(nodes[at].children);
      for (std::size_t index = 0; index < arguments.size() && !use; ++index) {
        if (is_just(arguments[index], image)) use = takes_floats(nodes[at - 1].text, index, depth + 1);
      }
    }
    if (!use) use = first_use(nodes[at].children, image, depth);
  }
  return use;
}

}  // namespace polykern::source
