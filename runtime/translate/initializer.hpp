#pragma once

#include <map>

#include "runtime/translate/expression.hpp"

// C's initializers, with designators and missing braces, become C++ lists in order and fully braced.
namespace polykern::translate {

struct Initializer {
  std::optional<Expression> value{};           ///< Converted already.
  std::map<std::size_t, Initializer> parts{};  ///< Otherwise, of elements or members. The rest are zero.

  /// One past the last part that is given.
  std::size_t extent() const { return parts.empty() ? 0 : parts.rbegin()->first + 1; }
};

/// Walks the elements and members of an array or a struct, as a braced list fills them.
class ListFiller {
 public:
  explicit ListFiller(const Type& type) : path_{{type, &root_}} {}
  ListFiller(const ListFiller&) = delete;
  ListFiller& operator=(const ListFiller&) = delete;

  /// `is_first` in a chain such as `.a[2].b`.
  void designate_element(std::int64_t index, bool is_first);
  void designate_member(const std::string& name, bool is_first);

  /// Of what the next item fills.
  Type next_type() const;
  void add(Initializer braced);
  /// Goes into arrays and structs until it finds what takes the value.
  void add(Expression value);

  Initializer finish() { return std::move(root_); }

 private:
  struct Level {
    Type type;
    Initializer* initializer;
    std::size_t index = 0;
  };

  Initializer& next_part();
  void descend();

  Initializer root_;
  std::vector<Level> path_;
};

/// `= value`, where it may be a string for an array of characters.
Initializer plain_initializer(Expression value, const Type& type);
bool is_string_for(const Expression& value, const Type& type);

/// The text after `=`. It is an expression too, unless the type is an array.
std::string initializer_text(const Initializer& initializer, const Type& type);
bool has_effects(const Initializer& initializer);

}  // namespace polykern::translate
