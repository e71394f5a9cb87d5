#include "runtime/source/types.hpp"

#include "runtime/source/constants.hpp"

namespace polykern::source {
namespace {

using enum DType;
using NamedType = std::pair<std::string_view, DType>;

constexpr NamedType kVectorElements[] = {
    {"char", i8},    {"uchar", u8},     {"short", i16},     {"ushort", u16}, {"int", i32},
    {"uint", u32},   {"long", i64},     {"ulong", u64},     {"half", f16},   {"float", f32},
    {"double", f64}, {"longlong", i64}, {"ulonglong", u64}, {"__half", f16}};
constexpr NamedType kScalars[] = {{"bool", u8},       {"size_t", u64},  {"ptrdiff_t", i64}, {"intptr_t", i64},
                                  {"uintptr_t", u64}, {"int8_t", i8},   {"uint8_t", u8},    {"int16_t", i16},
                                  {"uint16_t", u16},  {"int32_t", i32}, {"uint32_t", u32},  {"int64_t", i64},
                                  {"uint64_t", u64}};
constexpr std::size_t kPointerBytes = 8;
constexpr std::size_t kMaxCount = 1 << 30;
constexpr std::size_t kMaxFields = 1024;

Type scalar(DType element) {
  return {.element = element, .bytes = size_of(element), .alignment = size_of(element)};
}

Type vector(DType element, int lanes, Language language) {
  Type type = scalar(element);
  type.lanes = lanes;
  type.bytes *= lanes == 3 && language == Language::opencl ? 4 : lanes;
  if (language == Language::opencl) {
    type.alignment = type.bytes;
  } else if (lanes != 3) {
    type.alignment = std::min<std::size_t>(type.bytes, 16);
  }
  return type;
}

/// CUDA's `long` is the host's, which has 32 bits on Windows.
DType long_type(bool is_unsigned, Language language) {
  if (language == Language::cuda && sizeof(long) == 4) return is_unsigned ? u32 : i32;
  return is_unsigned ? u64 : i64;
}

/// For types spelled with C's own words, such as `unsigned long int`.
std::optional<Type> integer_type(NodeSpan specifiers, Language language) {
  if (!contains(specifiers, {"signed", "unsigned", "char", "short", "int", "long"}) ||
      contains(specifiers, {"<", "enum", "double"})) {
    return {};
  }
  const bool is_unsigned = contains(specifiers, {"unsigned"});
  if (contains(specifiers, {"char"})) return scalar(is_unsigned ? u8 : i8);
  if (contains(specifiers, {"short"})) return scalar(is_unsigned ? u16 : i16);
  const auto longs = std::ranges::count_if(specifiers, [](const Node& node) { return node == "long"; });
  if (longs == 1) return scalar(long_type(is_unsigned, language));
  if (longs == 2) return scalar(is_unsigned ? u64 : i64);
  return scalar(is_unsigned ? u32 : i32);
}

void qualify(Type& type, const Node& qualifier) {
  const std::string word = qualifier.text.substr(qualifier.text.find_first_not_of('_'));
  if (word == "const" && type.pointers == 0) type.is_const = true;
  if (type.pointers == 0 && (word == "global" || word == "local" || word == "constant")) type.space = word;
  if (word == "read_only" || word == "write_only" || word == "read_write") type.access = word;
}

bool has_attribute(NodeSpan nodes) { return std::ranges::any_of(nodes, is_attribute); }

std::size_t round_up(std::size_t bytes, std::size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

/// Adds a member's scalars to its struct's. Returns false if they are unknown or too many.
bool add_fields(std::vector<Field>& fields, const std::string& name, std::size_t offset, const Type& member) {
  const auto lanes = static_cast<std::size_t>(member.lanes);
  if (member.pointers > 0) return false;
  if (member.element != opaque && lanes * size_of(member.element) == member.bytes) {
    fields.push_back({name, offset, member.element, lanes * member.count});
    return fields.size() <= kMaxFields;
  }
  const std::vector<Field> parts =
      member.element == opaque ? member.fields : std::vector<Field>{{"", 0, member.element, lanes}};
  if (parts.empty() || fields.size() + parts.size() * member.count > kMaxFields) return false;
  for (std::size_t item = 0; item < member.count; ++item) {
    for (const Field& part : parts) {
      fields.push_back({part.name.empty() ? name : name + '.' + part.name,
                        offset + item * member.bytes + part.offset, part.element, part.count});
    }
  }
  return true;
}

template <class Value>
const Value* look_up(const std::map<std::string, Value>& table, std::string scope, const std::string& name) {
  while (true) {
    if (const auto found = table.find(scope + name); found != table.end()) return &found->second;
    if (scope.empty()) return nullptr;
    scope.resize(scope.size() - 2);
    const std::size_t outer = scope.rfind("::");
    scope.resize(outer == std::string::npos ? 0 : outer + 2);
  }
}

}  // namespace

std::optional<Type> built_in_type(std::string_view name, Language language) {
  for (const auto& [spelling, element] : kScalars) {
    if (name == spelling) return scalar(element);
  }
  if (language == Language::cuda) {
    if (name == "dim3") name = "uint3";
    if (name == "cuFloatComplex" || name == "cuComplex") name = "float2";
    if (name == "cuDoubleComplex") name = "double2";
  }
  for (const auto& [spelling, usual] : kVectorElements) {
    if (!name.starts_with(spelling)) continue;
    // A bare `ulong` is no type of CUDA's, and whoever defines it means 64 bits.
    const bool is_long = (spelling == "long" || spelling == "ulong") && name != "ulong";
    const DType element = is_long ? long_type(usual == u64, language) : usual;
    const std::string_view suffix = name.substr(spelling.size());
    if (suffix.empty() || (suffix == "1" && language == Language::cuda)) return scalar(element);
    for (const int lanes : {2, 3, 4, 8, 16}) {
      if (suffix == std::to_string(lanes)) return vector(element, lanes, language);
    }
  }
  return {};
}

void TypeTable::learn(NodeSpan declaration) {
  if (declaration.size() > 3 && declaration[0] == "using" && declaration[2] == "=") {
    define(declaration[1].text, type_of(declaration.subspan(3)));
    return;
  }
  const NodeSpan specifiers = declaration.first(end_of_specifiers(declaration, language_));
  const Type base = specified_type(specifiers);
  for (const NodeSpan declarator : split_list(declaration.subspan(specifiers.size()))) {
    const Node* name = declared_name(declarator, language_);
    const std::size_t equals = find_any(declarator, {"="});
    if (name == nullptr) continue;
    if (contains(specifiers, {"typedef"})) {
      define(name->text, declared_type(base, declarator));
    } else if (equals < declarator.size()) {
      define(name->text, value_of(declarator.subspan(equals + 1)));
    }
  }
}

Type TypeTable::type_of(NodeSpan declaration) {
  const std::size_t end = end_of_specifiers(declaration, language_);
  return declared_type(specified_type(declaration.first(end)), declaration.subspan(end));
}

std::vector<Type> TypeTable::types_of(NodeSpan declaration) {
  const std::size_t end = end_of_specifiers(declaration, language_);
  const Type base = specified_type(declaration.first(end));
  std::vector<Type> types;
  for (const NodeSpan declarator : split_list(declaration.subspan(end)))
    types.push_back(declared_type(base, declarator));
  return types;
}

std::optional<std::int64_t> TypeTable::value_of(NodeSpan expression) const {
  return evaluate(expression, [&](const std::string& name) {
    const auto* value = look_up(constants_, scope_, name);
    return value != nullptr ? *value : std::nullopt;
  });
}

Type TypeTable::specified_type(NodeSpan specifiers) {
  const std::size_t body = find_any(specifiers, {"{"});
  std::string name;
  for (std::size_t i = 0; i < body; ++i) {
    const Node& node = specifiers[i];
    if (is_attribute(node)) {
      ++i;
    } else if (!is_qualifier(node, language_) && !node.is_any({"struct", "union", "enum", "class"})) {
      name += node.text;
    }
  }
  if (name.starts_with("::")) name.erase(0, 2);
  if (name.starts_with("std::")) name.erase(0, 5);
  // C keeps tags apart from other names.
  if (language_ == Language::opencl && contains(specifiers, {"struct", "union", "enum"}))
    name.insert(0, "tag ");

  Type type;
  if (body < specifiers.size()) {
    if (contains(specifiers, {"enum"})) {
      learn_enumerators(specifiers[body].children);
      type = scalar(i32);
      if (has_attribute(specifiers)) type.bytes = 0;
    } else {
      type = record_type(specifiers[body].children, contains(specifiers, {"union"}),
                         attributes_among(specifiers));
    }
    if (!name.empty()) define(name, type);
  } else if (const std::optional<Type> integer = integer_type(specifiers, language_)) {
    type = *integer;
  } else if (const Type* known = look_up(types_, scope_, name)) {
    type = *known;
  } else if (language_ == Language::opencl && (name == "sampler_t" || name.starts_with("image"))) {
    type.handle = name;
  } else {
    type = built_in_type(name, language_).value_or(Type{});
  }
  for (const Node& node : specifiers) {
    if (is_qualifier(node, language_)) qualify(type, node);
  }
  return type;
}

Type TypeTable::declared_type(Type type, NodeSpan declarator) const {
  declarator = declarator.first(find_any(declarator, {"="}));
  const Node* inner = nullptr;
  for (std::size_t i = 0; i < declarator.size(); ++i) {
    const Node& node = declarator[i];
    if (is_attribute(node)) {
      // An attribute may change the layout, or make a vector of a scalar.
      if (type.pointers == 0) type = {.space = type.space};
      ++i;
    } else if (node.is_any({"*", "&"})) {
      ++type.pointers;
      type.count = 1;
      type.is_array = false;
    } else if (node == "[") {
      const auto length = static_cast<std::size_t>(value_of(node.children).value_or(0));
      type.count = length <= kMaxCount && type.count * length <= kMaxCount ? type.count * length : 0;
      type.is_array = true;
    } else if (node == "(" && inner == nullptr) {
      inner = &node;
    } else if (node == ":") {
      type.bytes = 0;  // a bit-field
    }
  }
  return inner != nullptr ? declared_type(std::move(type), inner->children) : type;
}

TypeTable::Attributes TypeTable::attributes_among(NodeSpan nodes) const {
  Attributes found;
  const auto align_to = [&](const Node& operand) {
    const std::int64_t bytes = value_of(operand.children).value_or(0);
    found.has_others |= bytes < 1 || bytes > static_cast<std::int64_t>(kMaxCount);
    if (!found.has_others) found.alignment = std::max(found.alignment, static_cast<std::size_t>(bytes));
  };
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const Nodes& inside = nodes[i + 1].children;
    if (!is_attribute(nodes[i])) continue;
    if (nodes[i].is_any({"__align__", "alignas"})) {
      align_to(nodes[i + 1]);
      continue;
    }
    found.has_others |= inside.size() != 1;
    for (const NodeSpan item : split_list(inside.size() == 1 ? NodeSpan(inside[0].children) : NodeSpan())) {
      if (item.size() == 1 && item[0].is_any({"packed", "__packed__"})) {
        found.packed = true;
      } else if (item.size() == 2 && item[0].is_any({"aligned", "__aligned__"})) {
        align_to(item[1]);
      } else {
        found.has_others = true;
      }
    }
  }
  return found;
}

Type TypeTable::record_type(NodeSpan members, bool is_union, const Attributes& attributes) {
  Type record{.alignment = attributes.alignment};
  bool known = knows_layouts_ && !attributes.has_others;
  bool has_fields = !is_union;
  for (const NodeSpan member : split_statements(members)) {
    const NodeSpan specifiers = member.first(end_of_specifiers(member, language_));
    const Type base = specified_type(specifiers);
    // Methods, unnamed members and the like leave the layout to the compiler.
    known = known && specifiers.size() < member.size() && !has_attribute(member) &&
            !contains(member, {"(", "static", "typedef", "using", ":"});
    for (const NodeSpan declarator : split_list(member.subspan(specifiers.size()))) {
      const Type type = declared_type(base, declarator);
      const Node* name = declared_name(declarator, language_);
      const std::size_t bytes = (type.pointers > 0 ? kPointerBytes : type.bytes) * type.count;
      const std::size_t alignment = attributes.packed   ? 1
                                    : type.pointers > 0 ? kPointerBytes
                                                        : type.alignment;
      const std::size_t offset = is_union ? 0 : round_up(record.bytes, alignment);
      record.alignment = std::max(record.alignment, alignment);
      record.bytes = std::max(record.bytes, offset + bytes);
      known = known && bytes > 0 && record.bytes <= kMaxCount;
      has_fields =
          has_fields && known && name != nullptr && add_fields(record.fields, name->text, offset, type);
    }
  }
  record.bytes = known ? round_up(record.bytes, record.alignment) : 0;
  if (!has_fields || !known) record.fields.clear();
  return record;
}

void TypeTable::learn_enumerators(NodeSpan enumerators) {
  std::optional<std::int64_t> value = 0;
  for (const NodeSpan enumerator : split_list(enumerators)) {
    if (enumerator.empty()) continue;
    if (enumerator.size() > 2) value = value_of(enumerator.subspan(2));
    define(enumerator.front().text, value);
    value = value && *value < INT32_MAX ? std::optional(*value + 1) : std::nullopt;
  }
}

}  // namespace polykern::source
