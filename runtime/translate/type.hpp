#pragma once

#include <memory>
#include <optional>
#include <polykern/argument.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/core/dtype.hpp"
#include "runtime/source/signature.hpp"
#include "runtime/source/syntax.hpp"

// The types of OpenCL C, with their layout and their spelling in C++.
namespace polykern::translate {

/// The source is not valid OpenCL C. The parser adds the place.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The source needs what no target has. That stops only the kernels that reach it.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `other` is private memory, or for a pointer's target, any memory.
enum class Space : std::uint8_t { other, global, constant, local };

struct Qualifiers {
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  Space space = Space::other;
  source::Access access = source::Access::read_only;  ///< Of an image.
};

struct Record;
struct Declared;

struct Type {
  enum class Kind : std::uint8_t {
    none,  ///< void
    boolean,
    number,  ///< A scalar or a vector.
    sampler,
    image,
    pointer,
    array,
    record,
    function,
    foreign,  ///< What one of the target's own functions returns. Only its compiler knows more.
    refused   ///< A pipe, a block and the like.
  };

  Kind kind = Kind::none;
  DType element = DType::opaque;
  int lanes = 1;
  Qualifiers qualifiers{};
  std::size_t alignment = 0;            ///< From a typedef's attribute or a packed struct; 0 for its own.
  int depth = 0;                        ///< Of `inner`, which is bounded so that recursion over types is.
  std::shared_ptr<const Type> inner{};  ///< What it points to, holds or returns.
  std::optional<std::size_t> length{};
  Record* record = nullptr;
  std::shared_ptr<const std::vector<Declared>> parameters{};
  ImageFormat image{};
  std::string_view name{};  ///< Of an image type or a refused one.

  bool is(Kind other) const { return kind == other; }
  bool is_vector() const { return lanes > 1; }
  bool is_pointer() const { return is(Kind::pointer); }
  bool is_array() const { return is(Kind::array); }
  /// A scalar or a vector of them, as is `is_real`.
  bool is_integer() const { return core::is_integer(element); }
  bool is_real() const { return core::is_real(element); }
  bool is_arithmetic() const { return is_integer() || is_real(); }
  bool is_signed() const;
  /// Whether C++ sees a class, which cannot be copied while it is volatile.
  bool is_class() const { return is(Kind::record) || is_vector() || element == DType::f16; }
};

struct Declared {
  const source::Node* name;  ///< Null if it has none.
  Type type;
};

struct Member {
  std::string name;  ///< Empty for an anonymous struct or union.
  std::string symbol;
  Type type;
  std::size_t alignment = 1;
  std::size_t offset = 0;
  bool is_initialized = false;  ///< In a union, which then needs a constructor for it.
};

/// A struct or a union.
struct Record {
  std::string name;  ///< For messages.
  std::string symbol;
  bool is_union = false;
  bool is_complete = false;
  std::vector<Member> members{};
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  std::string_view refused{};  ///< The type of a member that no target has, if any.

  bool is_unnamed() const { return name.ends_with("{...}"); }
};

Type number_type(DType element, int lanes = 1);
inline Type int_type() { return number_type(DType::i32); }
inline Type size_type() { return number_type(DType::u64); }
inline Type bool_type() { return {Type::Kind::boolean, DType::u8}; }
inline Type sampler_type() { return {Type::Kind::sampler, DType::u32}; }
/// A pointer to `inner`, an array of it or a function that returns it.
Type derived_type(Type::Kind kind, Type inner, std::optional<std::size_t> length = {});
inline Type pointer_to(Type target) { return derived_type(Type::Kind::pointer, std::move(target)); }
DType integer_of_size(std::size_t bytes, bool is_signed);
/// The type of a vector's comparisons.
Type mask_type(const Type& vector);
/// "uint", "float4" and the like.
std::optional<Type> number_type_named(std::string_view name);
bool is_vector_length(std::size_t lanes);

/// With these qualifiers added. Those of an array belong to its elements.
Type qualified(Type type, const Qualifiers& added);
Type unqualified(Type type);
/// Without its arrays.
const Type& innermost(const Type& type);
/// Whether nothing changes an object of the type.
bool is_read_only(const Type& type);
/// Whether they are the same but for their outermost qualifiers.
bool same(const Type& a, const Type& b);
/// The name of a refused type that it is made from, if any.
std::string_view refused_part(const Type& type);

/// Both throw Mistake for an incomplete type.
std::size_t bytes_in(const Type& type);
std::size_t alignment_of(const Type& type);
/// As a part of something that is only this well aligned.
Type aligned_at_most(Type type, std::size_t alignment);
/// Places the members, whose alignments are set, and completes the record.
void lay_out(Record& record);

/// The C++ that declares `declarator` to be of the type, or that names the type.
std::string spelled(const Type& type, const std::string& declarator = {});
std::string definition_of(const Record& record);
/// In OpenCL C, for messages.
std::string described(const Type& type);

}  // namespace polykern::translate
