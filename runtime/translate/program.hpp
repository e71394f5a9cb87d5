#pragma once

#include <deque>

#include "runtime/translate/translate.hpp"
#include "runtime/translate/type.hpp"

namespace polykern::translate {

/// A function, or a variable that lasts as long as the program.
struct Definition {
  const source::Node* place;  ///< Its name in the source.
  std::string symbol;
  Type type;
  std::optional<std::string> text{};  ///< The body or the initializer, once it is defined.
  /// What it refers to, and where. Only what a kernel reaches is printed.
  std::vector<std::pair<const Definition*, const source::Node*>> uses{};
  std::string refusal{};

  std::size_t unit = 0;
  bool is_internal = false;  ///< No other unit sees it.
  bool is_inline = false;    ///< Each unit may have a definition of its own.
  bool is_alias = false;     ///< A variable of another unit. Its text is then the expression for that one.
  bool is_initialized = false;
  bool is_kernel = false;
  bool is_overloadable = false;
  bool calls_foreign = false;  ///< Then only the target's compiler can tell whether it is valid.
  Needs needs{};               ///< Without those of what it calls.
  bool may_wait = false;       ///< It waits, or calls what may wait or was not yet defined.
  std::string_view inlining = "CL_FUNCTION";
  std::size_t alignment = 0;
  std::optional<std::array<std::size_t, 3>> required_group{};
};

/// All that a source declares at file scope in C++.
class Program {
 public:
  /// A name that no other has, and that no name in the source maps to.
  std::string unique_symbol(std::string_view name);

  Record& add_record(std::string_view tag, bool is_union);
  /// They are printed in the order of these calls.
  void complete(Record& record);
  Definition& declare(const source::Node& name, Type type);
  void define(Definition& definition, std::string text);

  /// What is declared from now on belongs to another unit.
  void start_unit() { ++unit_; }
  /// Defines what one unit declares by what another defines. Throws BuildError if two define one name.
  void link();

  /// A number for a loop or a call that may wait. They rise in the order of the source.
  unsigned next_site() { return ++site_count_; }
  bool has_sub_groups = false;  ///< In any unit.

  /// The text is that of namespace `program`. Throws BuildError if a kernel needs what is never defined.
  struct Printed {
    Translation translation;
    bool uses_images = false;
    bool uses_collectives = false;
  };
  Printed print(const Target& target, const core::Specialization& specialization) const;

 private:
  std::size_t symbol_count_ = 0;
  std::size_t unit_ = 0;
  unsigned site_count_ = 0;
  std::deque<Record> records_;
  std::vector<const Record*> complete_records_;
  std::deque<Definition> declared_;
  std::vector<const Definition*> defined_;
};

/// The C++ name of a local variable, a member or a label: the same, unless C++ reserves it.
std::string local_symbol(std::string_view name);

std::string parameter_symbol(const Declared& parameter, std::size_t index);

/// `alignas(...) ` for a variable, if it needs one.
std::string alignment_prefix(const Type& type, std::size_t requested);

}  // namespace polykern::translate
