#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <polykern/dtype.hpp>
#include <string>

#include "runtime/source/signature.hpp"
#include "runtime/source/syntax.hpp"

namespace polykern::source {

/// What a launch needs to know of a type. The fields after `pointers` describe the innermost pointed-to item.
struct Type {
  int pointers = 0;
  DType element = DType::opaque;
  int lanes = 1;
  std::size_t bytes = 0;  // 0 when unknown
  std::size_t alignment = 1;
  std::size_t count = 1;  // of items, in an array; 0 when unknown
  bool is_array = false;
  bool is_const = false;
  std::string space;            // "global", "local", "constant" or nothing
  std::string access;           // "read_only", "write_only", "read_write" or nothing
  std::string handle;           // "image2d_t", "sampler_t" and the like, or nothing
  std::vector<Field> fields{};  // of a struct; none for a union, or if there are very many
};

/// A built-in scalar or vector with a one-word name, such as `uchar4`.
std::optional<Type> built_in_type(std::string_view name, Language language);

/// The typedefs, structs and integer constants seen so far.
class TypeTable {
 public:
  explicit TypeTable(Language language) : language_(language) {}

  /// Names are declared in this namespace ("a::b::"), and looked up from it outwards.
  void set_scope(std::string scope) { scope_ = std::move(scope); }
  /// For a file in which `#pragma pack` moves members.
  void leave_layouts_unknown() { knows_layouts_ = false; }
  /// Takes note of whatever a declaration defines.
  void learn(NodeSpan declaration);
  void define(const std::string& name, Type type) { types_[scope_ + name] = std::move(type); }
  void define(const std::string& name, std::optional<std::int64_t> value) {
    constants_[scope_ + name] = value;
  }

  /// The type of a declaration with one declarator, which may be abstract.
  Type type_of(NodeSpan declaration);
  /// The type of each declarator of a declaration.
  std::vector<Type> types_of(NodeSpan declaration);
  std::optional<std::int64_t> value_of(NodeSpan expression) const;

 private:
  struct Attributes {
    bool packed = false;
    std::size_t alignment = 1;
    bool has_others = false;
  };

  Attributes attributes_among(NodeSpan nodes) const;
  Type specified_type(NodeSpan specifiers);
  Type declared_type(Type type, NodeSpan declarator) const;
  Type record_type(NodeSpan members, bool is_union, const Attributes& attributes);
  void learn_enumerators(NodeSpan enumerators);

  Language language_;
  bool knows_layouts_ = true;
  std::string scope_;
  std::map<std::string, Type> types_;
  std::map<std::string, std::optional<std::int64_t>> constants_;
};

}  // namespace polykern::source
