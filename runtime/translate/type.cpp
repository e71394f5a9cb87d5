#include "runtime/translate/type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/sizes.hpp"

namespace polykern::translate {
namespace {

using Kind = Type::Kind;

constexpr int kDeepestType = 128;
constexpr std::size_t kLargestObject = std::size_t{1} << 40;

// In the order of DType.
constexpr std::array<std::string_view, 11> kElementNames{"char", "uchar", "short", "ushort", "int",   "uint",
                                                         "long", "ulong", "half",  "float",  "double"};
// C++ leaves the sign of `char` and the size of `long` to the host.
constexpr std::array<std::string_view, 11> kElementSpellings{
    "cl::schar", "cl::uchar", "short",    "cl::ushort", "int",   "cl::uint",
    "cl::slong", "cl::ulong", "cl::half", "float",      "double"};

std::string number_name(const Type& type) {
  return fmt::format("{}{}", kElementNames.at(static_cast<std::size_t>(type.element)),
                     type.is_vector() ? std::to_string(type.lanes) : "");
}

std::string base_spelling(const Type& type) {
  if (type.is(Kind::boolean)) return "bool";
  if (type.is(Kind::record)) return type.record->symbol;
  if (type.is_vector()) return "cl::" + number_name(type);
  if (type.is_arithmetic()) return std::string(kElementSpellings.at(static_cast<std::size_t>(type.element)));
  if (type.is(Kind::none)) return "void";
  if (type.is(Kind::function)) throw Mistake("OpenCL C has no pointers to functions");
  if (type.is(Kind::image)) throw Mistake("an image can only be a function's parameter");
  throw Mistake("the type of this value is not known: cast it");
}

bool is_packed(const Record& record) {
  return std::ranges::any_of(record.members, [](const Member& member) {
    return member.alignment < alignment_of(unqualified(innermost(member.type)));
  });
}

// C++ has no designators before C++20, and NVRTC 11.8 has no C++20.
std::string union_constructors(const Record& record) {
  std::string text;
  for (std::size_t index = 0; index < record.members.size(); ++index) {
    if (!record.members[index].is_initialized) continue;
    text += fmt::format("  template <class... A> CL_CONSTEXPR {}(cl::Member<{}>, A... a) : {}{{a...}} {{}}\n",
                        record.symbol, index, record.members[index].symbol);
  }
  return text.empty() ? text : fmt::format("  {}() = default;\n{}", record.symbol, text);
}

}  // namespace

bool Type::is_signed() const { return is_real() || element == integer_of_size(size_of(element), true); }

Type number_type(DType element, int lanes) { return {Kind::number, element, lanes}; }

Type derived_type(Kind kind, Type inner, std::optional<std::size_t> length) {
  if (inner.depth == kDeepestType)
    throw Mistake(fmt::format("a type is nested more than {} deep", kDeepestType));
  if (kind == Kind::array && !inner.is(Kind::refused) &&
      length.value_or(0) > kLargestObject / std::max<std::size_t>(bytes_in(inner), 1))
    throw Mistake("this array is too large");
  return {.kind = kind,
          .depth = inner.depth + 1,
          .inner = std::make_shared<Type>(std::move(inner)),
          .length = length};
}

DType integer_of_size(std::size_t bytes, bool is_signed) {
  return static_cast<DType>(2 * std::countr_zero(bytes) + (is_signed ? 0 : 1));
}

Type mask_type(const Type& vector) {
  return number_type(integer_of_size(size_of(vector.element), true), vector.lanes);
}

bool is_vector_length(std::size_t lanes) {
  return lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
}

std::optional<Type> number_type_named(std::string_view name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto element = std::ranges::find(kElementNames, name.substr(0, digits));
  if (element == kElementNames.end()) return {};
  for (const int lanes : {1, 2, 3, 4, 8, 16}) {
    if (name.substr(digits) == (lanes == 1 ? "" : std::to_string(lanes)))
      return number_type(static_cast<DType>(element - kElementNames.begin()), lanes);
  }
  return {};
}

Type qualified(Type type, const Qualifiers& added) {
  if (type.is_array()) {
    type.inner = std::make_shared<Type>(qualified(*type.inner, added));
    return type;
  }
  Qualifiers& own = type.qualifiers;
  own.is_const |= added.is_const;
  own.is_volatile |= added.is_volatile;
  own.is_restrict |= added.is_restrict;
  if (added.space != Space::other) own.space = added.space;
  if (added.access != source::Access::read_only) own.access = added.access;
  return type;
}

Type unqualified(Type type) {
  if (type.is_array()) type.inner = std::make_shared<Type>(unqualified(*type.inner));
  type.qualifiers = {.access = type.qualifiers.access};
  type.alignment = 0;
  return type;
}

const Type& innermost(const Type& type) { return type.is_array() ? innermost(*type.inner) : type; }

bool is_read_only(const Type& type) {
  const Qualifiers& qualifiers = innermost(type).qualifiers;
  return (qualifiers.is_const || qualifiers.space == Space::constant) && !qualifiers.is_volatile;
}

bool same(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.element != b.element || a.lanes != b.lanes || a.record != b.record ||
      a.length != b.length || a.name != b.name ||
      (a.is(Kind::image) && a.qualifiers.access != b.qualifiers.access))
    return false;
  if (a.is_pointer()) {
    const Qualifiers& first = innermost(*a.inner).qualifiers;
    const Qualifiers& second = innermost(*b.inner).qualifiers;
    if (first.is_const != second.is_const || first.is_volatile != second.is_volatile ||
        first.space != second.space)
      return false;
  }
  const auto same_type = [](const Declared& x, const Declared& y) { return same(x.type, y.type); };
  if (a.is(Kind::function) && !std::ranges::equal(*a.parameters, *b.parameters, same_type)) return false;
  return !a.inner || same(*a.inner, *b.inner);
}

std::string_view refused_part(const Type& type) {
  if (type.is(Kind::refused)) return type.name;
  if (type.is(Kind::record)) return type.record->refused;
  for (std::size_t index = 0; type.parameters && index < type.parameters->size(); ++index) {
    if (const std::string_view name = refused_part((*type.parameters)[index].type); !name.empty())
      return name;
  }
  return type.inner ? refused_part(*type.inner) : std::string_view();
}

std::size_t bytes_in(const Type& type) {
  if (type.is_arithmetic()) return size_of(type.element) * (type.lanes == 3 ? 4 : type.lanes);
  if (type.is_pointer()) return sizeof(std::uint64_t);
  if (type.is_array() && type.length) return *type.length * bytes_in(*type.inner);
  if (type.is(Kind::record) && type.record->is_complete) return type.record->bytes;
  throw Mistake(fmt::format("the size of {} is not known", described(type)));
}

std::size_t alignment_of(const Type& type) {
  if (type.alignment != 0) return type.alignment;
  if (type.is_array()) return alignment_of(*type.inner);
  const std::size_t bytes = bytes_in(type);
  return type.is(Kind::record) ? type.record->alignment : bytes;
}

Type aligned_at_most(Type type, std::size_t alignment) {
  if (type.is_array()) {
    type.inner = std::make_shared<Type>(aligned_at_most(*type.inner, alignment));
  } else if (alignment < alignment_of(type)) {
    type.alignment = alignment;
  }
  return type;
}

void lay_out(Record& record) {
  for (Member& member : record.members) {
    member.offset = record.is_union ? 0 : round_up(record.bytes, member.alignment);
    record.bytes = std::max(record.bytes, member.offset + bytes_in(member.type));
    record.alignment = std::max(record.alignment, member.alignment);
  }
  if (record.bytes > kLargestObject) throw Mistake("this struct is too large");
  record.bytes = round_up(std::max<std::size_t>(record.bytes, 1), record.alignment);
  record.is_complete = true;
}

std::string spelled(const Type& type, const std::string& declarator) {
  const Qualifiers& own = type.qualifiers;
  const std::string words = fmt::format("{}{}", own.is_const || own.space == Space::constant ? "const " : "",
                                        own.is_volatile ? "volatile " : "");
  if (type.is_array()) {
    return spelled(*type.inner,
                   fmt::format("{}[{}]", declarator.starts_with('*') ? '(' + declarator + ')' : declarator,
                               type.length ? std::to_string(std::max<std::size_t>(*type.length, 1)) : ""));
  }
  if (type.is_pointer())
    return spelled(*type.inner, '*' + words + (own.is_restrict ? "__restrict__ " : "") + declarator);
  return words + base_spelling(type) + (declarator.empty() ? "" : " ") + declarator;
}

std::string definition_of(const Record& record) {
  const bool packed = is_packed(record);
  std::string body;
  std::size_t end = 0;
  for (const Member& member : record.members) {
    if (bytes_in(member.type) == 0) continue;
    // Initializers skip unnamed bit-fields, so those are the padding.
    for (; packed && end < member.offset; ++end) body += "  char : 8;\n";
    end = member.offset + bytes_in(member.type);
    // A const member would forbid a variable without an initializer.
    const Type type = qualified(
        unqualified(member.type),
        {.is_volatile = !innermost(member.type).is_class() && innermost(member.type).qualifiers.is_volatile});
    const bool is_overaligned = !packed && member.alignment > alignment_of(type);
    body += fmt::format("  {}{};\n", is_overaligned ? fmt::format("alignas({}) ", member.alignment) : "",
                        spelled(type, member.symbol));
  }
  return fmt::format("{0}{1} alignas({2}) {3} {{\n{4}{5}}};\n{6}static_assert(sizeof({3}) == {7});\n",
                     packed ? "#pragma pack(push, 1)\n" : "", record.is_union ? "union" : "struct",
                     record.alignment, record.symbol, body, union_constructors(record),
                     packed ? "#pragma pack(pop)\n" : "", record.bytes);
}

std::string described(const Type& type) {
  constexpr std::array kSpaces{"", "global ", "constant ", "local "};
  switch (type.kind) {
    case Kind::none:
      return "void";
    case Kind::boolean:
      return "bool";
    case Kind::number:
      return number_name(type);
    case Kind::sampler:
      return "sampler_t";
    case Kind::pointer:
      return kSpaces.at(static_cast<std::size_t>(innermost(*type.inner).qualifiers.space)) +
             described(*type.inner) + '*';
    case Kind::array:
      return fmt::format("{}[{}]", described(*type.inner), type.length ? std::to_string(*type.length) : "");
    case Kind::record:
      return type.record->name;
    case Kind::function:
      return "a function";
    case Kind::foreign:
      return "the result of an undeclared function";
    case Kind::image:
    case Kind::refused:
      break;
  }
  return std::string(type.name);
}

}  // namespace polykern::translate
