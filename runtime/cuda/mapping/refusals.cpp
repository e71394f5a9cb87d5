#include <fmt/format.h>

#include <polykern/error.hpp>

#include "runtime/cuda/mapping/passes.hpp"

namespace polykern::cuda {
namespace {

constexpr std::string_view kUseOpenCl = "run the kernel on an OpenCL device";

/// The first node, at any depth, that passes the test.
template <class Test>
const Node* find_deep(NodeSpan nodes, const Test& test) {
  for (const Node& node : nodes) {
    if (test(node)) return &node;
    if (const Node* found = find_deep(node.children, test)) return found;
  }
  return nullptr;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

void check_word(const Node& word, bool is_called) {
  const std::string& name = word.text;
  const auto refuse_as = [&](std::string_view what) {
    refuse(word, fmt::format("{} '{}'", what, name), kUseOpenCl);
  };
  if (name == "sampler_t" ||
      (starts_with_any(name, {"image1d", "image2d", "image3d"}) && name.ends_with("_t"))) {
    refuse_as("the image type");
  }
  if (word.is_any({"half2", "half3", "half4", "half8", "half16"}))
    refuse_as("the half-precision vector type");
  if (!is_called) return;
  if (starts_with_any(name, {"read_image", "write_image", "get_image_"})) refuse_as("the image function");
  if (starts_with_any(name, {"convert_half", "as_half"})) refuse_as("the half-precision function");
  if (starts_with_any(
          name, {"sub_group_", "get_sub_group_", "intel_sub_group_", "work_group_reduce", "work_group_scan",
                 "work_group_broadcast", "work_group_barrier", "atomic_fetch_", "atomic_load", "atomic_store",
                 "atomic_compare_exchange", "enqueue_kernel", "read_pipe", "write_pipe"})) {
    refuse_as("the function from beyond OpenCL C 1.2");
  }
}

/// `%v4f` and the like.
bool has_vector_format(std::string_view format) {
  for (std::size_t i = format.find('%'); i != std::string_view::npos; i = format.find('%', i + 1)) {
    i = format.find_first_not_of("-+ #.0123456789", i + 1);
    if (format[i] == 'v') return true;  // the closing quote ends the search
  }
  return false;
}

/// In `float2 a[] = {1, 2}` C fills one vector, where C++ would widen each number into one.
bool fills_vectors_without_braces(NodeSpan nodes, std::size_t index, const VectorNames& names) {
  if (nodes[index] != "{" || index < 4 || nodes[index - 1] != "=" || nodes[index - 2] != "[") return false;
  std::size_t name = index - 2;
  while (name > 1 && nodes[name] == "[") --name;
  if (!names.is_vector_type(nodes.subspan(name - 1, 1)) ||
      source::is_qualifier(nodes[name - 1], Language::opencl)) {
    return false;
  }
  const std::vector<NodeSpan> items = source::split_list(nodes[index].children);
  return std::ranges::any_of(items, [&](NodeSpan item) {
    const bool is_zero = item.size() == 1 && item[0].text.find_first_not_of("0.f") == std::string::npos;
    return !item.empty() && item[0] != "{" && !(is_zero && items.size() == 1) && !names.may_be_vector(item);
  });
}

void check(NodeSpan nodes, const VectorNames& names) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    const bool is_called = i + 1 < nodes.size() && nodes[i + 1] == "(";
    const NodeSpan arguments = is_called ? NodeSpan(nodes[i + 1].children) : NodeSpan();
    if (node.is_identifier() && !names.is_function(node.text) && !names.is_typedef(node.text))
      check_word(node, is_called);
    if (source::is_attribute(node)) {
      const Node* found = find_deep(arguments, [](const Node& word) {
        return word.is_any(
            {"ext_vector_type", "__ext_vector_type__", "vector_size", "__vector_size__", "endian"});
      });
      if (found != nullptr) refuse(*found, fmt::format("the attribute '{}'", found->text));
    }
    if (node == "printf" &&
        find_deep(arguments.first(source::find_any(arguments, {","})), [](const Node& part) {
          return part.kind == Node::Kind::string && has_vector_format(part.text);
        }) != nullptr) {
      refuse(node, "printf of a vector", "print its components one by one");
    }
    if (fills_vectors_without_braces(nodes, i, names)) {
      refuse(node, "an array of vectors initialised from bare scalars", "put each vector in braces");
    }
    check(node.children, names);
  }
}

/// A __local pointer is an offset in NVIDIA's OpenCL and a generic address in CUDA, and PTX needs the former.
void check_shared_addresses(NodeSpan file) {
  const auto mentions = [&](std::string_view part, bool in_string) {
    return find_deep(file, [&](const Node& node) {
      return (!in_string || node.kind == Node::Kind::string) && node.text.find(part) != std::string::npos;
    });
  };
  const Node* instruction = mentions(".shared", true);
  const bool has_ptx =
      find_deep(file, [](const Node& node) { return node.is_any({"asm", "__asm", "__asm__"}); }) != nullptr;
  if (has_ptx && instruction != nullptr && mentions("cvta", false) == nullptr) {
    refuse(*instruction, "inline PTX that takes a __local pointer as a .shared address",
           "under #ifdef __POLYKERN_CUDA__, pass it through __cvta_generic_to_shared");
  }
}

}  // namespace

void refuse(const Node& place, std::string_view construct, std::string_view advice) {
  throw UnsupportedError(fmt::format("{}: {} cannot be mapped to CUDA{}{}", place.where(), construct,
                                     advice.empty() ? "" : "; ", advice));
}

void refuse_unmappable(NodeSpan file, const VectorNames& names) {
  check(file, names);
  check_shared_addresses(file);
}

}  // namespace polykern::cuda
