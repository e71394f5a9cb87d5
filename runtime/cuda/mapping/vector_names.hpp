#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/syntax.hpp"

namespace polykern::cuda {

constexpr Language kOpenCl = Language::opencl;

/// The template arguments of the prelude's `pick` for a component name such as `zx`, `s0F` or `hi`.
/// Empty if it is no such name.
std::vector<std::string> swizzle_lanes(std::string_view name);

bool is_typeof(const source::Node& node);

/// What a file's names may mean, with scopes ignored. It only picks between two translations: one that is
/// right for any type, and a cheaper one that fails to compile for a vector. So a wrong guess never changes a
/// result.
class VectorNames {
 public:
  explicit VectorNames(source::NodeSpan file);

  /// Whether the nodes, as found in a cast, name a vector type.
  bool is_vector_type(source::NodeSpan nodes) const;
  bool may_be_vector(source::NodeSpan expression) const;
  bool is_member(const std::string& name) const { return members_.contains(name); }
  bool is_typedef(const std::string& name) const { return typedefs_.contains(name); }
  bool is_function(const std::string& name) const { return functions_.contains(name); }

 private:
  void learn(source::NodeSpan nodes);
  void learn_declaration(source::NodeSpan declaration, bool is_member);
  bool involves_vectors(const std::string& name) const;

  std::set<std::string> vector_types_;  // typedefs of vectors
  std::set<std::string> carriers_;      // whatever is, holds, points to or returns vectors
  std::set<std::string> members_;
  std::set<std::string> typedefs_;
  std::set<std::string> functions_;
};

}  // namespace polykern::cuda
