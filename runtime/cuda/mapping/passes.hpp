#pragma once

#include <string>

#include "runtime/cuda/mapping/vector_names.hpp"
#include "runtime/source/signature.hpp"
#include "runtime/source/syntax.hpp"

// The steps of the mapping, in the order they run. Each rewrites the whole file in place.
namespace polykern::cuda {

using source::Node;
using source::Nodes;
using source::NodeSpan;

/// Throws UnsupportedError at the first construct that has no faithful counterpart.
void refuse_unmappable(NodeSpan file, const VectorNames& names);
/// Makes each kernel a device function, and adds a __global__ function that calls it.
void add_entry_points(Nodes& file, const std::vector<source::KernelSignature>& kernels);
/// __local and __constant variables, enums and attributes.
void map_declarations(Nodes& file);
/// `?:` with a vector condition, and shift counts.
void map_operators(Nodes& file, const VectorNames& names);
/// Vector and compound literals, and swizzles.
void map_postfix_expressions(Nodes& file, const VectorNames& names);
/// Keywords, reserved names, families of built-ins such as convert_, and pragmas.
void map_words(Nodes& file, const VectorNames& names);
/// Every token stays on the line, and in the file, that it came from.
std::string print(NodeSpan file);

/// The name in CUDA of one of the user's identifiers.
std::string cuda_identifier(const std::string& name);
bool is_assignment(const Node& node);
[[noreturn]] void refuse(const Node& place, std::string_view construct, std::string_view advice = {});

/// A piece of CUDA text at the place of another node. Later passes leave it alone, unless it is one keyword.
inline Node text_at(const Node& place, std::string text) {
  return {{Node::Kind::punctuation, std::move(text), place.file, place.line}, {}};
}

inline Node parenthesised(const Node& place, Nodes children) {
  Node group = text_at(place, "(");
  group.children = std::move(children);
  return group;
}

/// A name from the prelude's own namespace.
inline Node helper_at(const Node& place, const std::string& name) {
  Node helper = text_at(place, "::opencl_c::detail::" + name);
  helper.kind = Node::Kind::identifier;
  return helper;
}

inline void append(Nodes& to, NodeSpan nodes) { to.insert(to.end(), nodes.begin(), nodes.end()); }

}  // namespace polykern::cuda
