#include <fmt/format.h>

#include <map>
#include <set>

#include "runtime/cuda/mapping/passes.hpp"
#include "runtime/source/types.hpp"

namespace polykern::cuda {
namespace {

/// Words that mean something in C++ or CUDA, and nothing in OpenCL C.
bool is_reserved(std::string_view name) {
  // clang-format off
  static const std::set<std::string_view> kReserved = {
      "alignas", "alignof", "and", "and_eq", "assert", "bitand", "bitor", "blockDim", "blockIdx", "catch", "char8_t",
      "char16_t", "char32_t", "class", "co_await", "co_return", "co_yield", "compl", "concept", "const_cast",
      "consteval", "constexpr", "constinit", "decltype", "delete", "dynamic_cast", "explicit", "export", "final",
      "friend", "gridDim", "import", "module", "mutable", "namespace", "new", "noexcept", "not", "not_eq", "nullptr",
      "operator", "or", "or_eq", "protected", "public", "reinterpret_cast", "requires", "static_assert",
      "static_cast", "template", "this", "thread_local", "threadIdx", "throw", "try", "typeid", "typename", "using",
      "virtual", "warpSize", "wchar_t", "xor", "xor_eq"};
  // clang-format on
  return kReserved.contains(name);
}

const std::map<std::string_view, std::string_view> kKeywords = {
    {"__global", ""},         {"global", ""},
    {"__local", ""},          {"local", ""},
    {"__private", ""},        {"private", ""},
    {"__constant", "const"},  {"constant", "const"},
    {"__const", "const"},     {"restrict", "__restrict__"},
    {"register", ""},         {"__inline", "inline"},
    {"__inline__", "inline"}, {"__asm", "asm"},
    {"__asm__", "asm"},       {"__volatile__", "volatile"},
    {"_Bool", "bool"},        {"_Static_assert", "static_assert"},
    {"_Alignof", "alignof"},  {"__alignof__", "alignof"},
    {"NULL", "nullptr"}};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  if (found) text.remove_suffix(suffix.size());
  return found;
}

std::string take_rounding(std::string_view& name) {
  for (const std::string mode : {"rte", "rtz", "rtp", "rtn"}) {
    if (take_suffix(name, '_' + mode)) return "::opencl_c::detail::" + mode;
  }
  return "::opencl_c::detail::usual";
}

std::string spelled_type(std::string_view name) { return name == "char" ? "signed char" : std::string(name); }

/// The prelude's template for a built-in whose name holds its arguments, such as convert_int4_sat; or
/// nothing.
std::string family_member(std::string_view name) {
  if (take_prefix(name, "as_")) {
    return source::built_in_type(name, kOpenCl) ? fmt::format("reinterpret<{}>", spelled_type(name)) : "";
  }
  const std::string rounding = take_rounding(name);
  if (take_prefix(name, "convert_")) {
    const bool saturates = take_suffix(name, "_sat");
    return source::built_in_type(name, kOpenCl)
               ? fmt::format("convert<{}, {}, {}>", spelled_type(name), saturates, rounding)
               : "";
  }
  const bool loads = take_prefix(name, "vload");
  if (!loads && !take_prefix(name, "vstore")) return "";
  const bool aligned = take_prefix(name, "a");
  const auto type = name.starts_with("_half") ? source::built_in_type(name.substr(1), kOpenCl) : std::nullopt;
  if (!type) return "";
  const int stride = aligned && type->lanes == 3 ? 4 : type->lanes;
  return loads ? fmt::format("load_half<{}, {}>", type->lanes, stride)
               : fmt::format("store_half<{}, {}, {}>", type->lanes, stride, rounding);
}

/// Whether `signed` or `unsigned` stands among the words around `index`.
bool has_sign(NodeSpan nodes, std::size_t index) {
  while (index > 0 && nodes[index - 1].is_identifier()) --index;
  for (; index < nodes.size() && nodes[index].is_identifier(); ++index) {
    if (nodes[index].is_any({"signed", "unsigned"})) return true;
  }
  return false;
}

void map_pragma(Node& pragma) {
  if (pragma.text == "nounroll") pragma.text = "unroll 1";
  if (!pragma.text.starts_with("unroll") && !pragma.text.starts_with("pack")) pragma = text_at(pragma, "");
}

/// typeof and vec_step take a type or an expression.
void map_type_query(Node& word, Node& operand, const VectorNames& names) {
  if (operand.children.empty()) return;
  const Node& first = operand.children.front();
  const bool is_type = source::built_in_type(first.text, kOpenCl) || names.is_typedef(first.text) ||
                       first.is_any({"unsigned", "signed", "struct", "const"});
  const bool is_step = word == "vec_step";
  word = helper_at(word, is_step ? "vec_step<" : "Plain<");
  word.children = is_type ? operand.children : Nodes{text_at(word, "decltype"), operand};
  operand = text_at(operand, ">");
}

}  // namespace

std::string cuda_identifier(const std::string& name) { return is_reserved(name) ? name + "_cl_" : name; }

void map_words(Nodes& file, const VectorNames& names) {
  for (std::size_t i = 0; i < file.size(); ++i) {
    Node& node = file[i];
    const bool is_built_in_call = i + 1 < file.size() && file[i + 1] == "(" && !names.is_function(node.text);
    if (is_built_in_call && (is_typeof(node) || node == "vec_step")) map_type_query(node, file[i + 1], names);
    map_words(node.children, names);
    if (node.kind == Node::Kind::pragma) map_pragma(node);
    if (node.kind == Node::Kind::character) node.text = "(+" + node.text + ')';
    // C++ would not let a pointer to signed char take a string.
    if (node.kind == Node::Kind::string && i > 1 && file[i - 1] == "=" && file[i - 2].is_identifier()) {
      node.text.insert(0, "(const signed char*)");
    }
    if (!node.is_identifier()) continue;
    if (const auto keyword = kKeywords.find(node.text); keyword != kKeywords.end()) {
      node.text = keyword->second;
    } else if (node == "char" && !has_sign(file, i)) {
      node.text = spelled_type(node.text);
    } else if (const std::string member = is_built_in_call ? family_member(node.text) : ""; !member.empty()) {
      node = helper_at(node, member);
    } else {
      node.text = cuda_identifier(node.text);
    }
  }
}

}  // namespace polykern::cuda
