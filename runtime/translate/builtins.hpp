#pragma once

#include "runtime/translate/builtin_table.hpp"
#include "runtime/translate/overloads.hpp"

// Calls of OpenCL's built-in functions. The arguments are values, not lvalues.
namespace polykern::translate {

/// The overloads of a name that might take some arguments.
class BuiltinOverloads {
 public:
  BuiltinOverloads(const std::string& name, const Expressions& arguments);

  const std::vector<Overload>& overloads() const { return overloads_; }
  /// Compilers disagree about ambiguous calls such as max(1, 2u), so this takes C's usual conversions.
  /// Nothing if that would drop a fraction.
  std::optional<std::size_t> likeliest(std::span<const std::size_t> tied, const Expressions& arguments) const;
  const Builtin& family(std::size_t index) const { return families_[instances_[index].family]; }
  Expression call(std::size_t index, Expressions arguments) const;

 private:
  struct Instance {
    std::size_t family;
    Type type;  ///< Its T.
  };

  std::vector<Builtin> families_;
  std::vector<Overload> overloads_;
  std::vector<Instance> instances_;
};

/// read_image, write_image and get_image functions. Nothing for other names or arguments.
std::optional<Expression> image_call(const std::string& name, Expressions arguments);

Expression printf_call(Expressions arguments);

/// What makes a name that nobody declared one to refuse, such as "the vendor's extension"; else empty.
std::string_view refused_family(std::string_view name);

}  // namespace polykern::translate
