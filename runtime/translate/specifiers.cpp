#include "runtime/translate/builtins.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

constexpr std::size_t kLargestAlignment = 1 << 16;
constexpr std::int64_t kSubGroupSize = 32;

/// `const` for `__const__`, and `global` for `__global`.
std::string_view bare(std::string_view word) {
  if (!word.starts_with("__")) return word;
  word.remove_prefix(2);
  if (word.ends_with("__")) word.remove_suffix(2);
  return word;
}

bool is_one_of(const source::Node& node, std::initializer_list<std::string_view> words) {
  return node.is_identifier() && std::ranges::count(words, bare(node.text)) != 0;
}

bool is_qualifier_word(const source::Node& node) {
  return node == "__generic" ||
         is_one_of(node, {"const", "volatile", "restrict", "global", "constant", "local", "private",
                          "read_only", "write_only", "read_write"});
}

bool is_basic_word(const source::Node& node) {
  return node.is_any({"void", "char", "short", "int", "long", "float", "double", "signed", "__signed__",
                      "unsigned", "_Bool"});
}

bool is_typeof(const source::Node& node) { return node.is_any({"__typeof__", "__typeof"}); }

bool is_specifier_word(const source::Node& node) {
  return is_qualifier_word(node) || is_basic_word(node) || is_typeof(node) ||
         is_one_of(node, {"inline", "kernel"}) ||
         node.is_any({"struct", "union", "enum", "typedef", "static", "extern", "register", "auto",
                      "_Noreturn", "_Alignas", "_Atomic", "__attribute__", "__attribute"});
}

Type basic_type(const std::multiset<std::string_view>& words) {
  if (words.contains("void")) return {};
  if (words.contains("_Bool")) return bool_type();
  if (words.contains("float")) return number_type(DType::f32);
  if (words.contains("double")) return number_type(DType::f64);
  const std::size_t bytes = words.contains("char")    ? 1
                            : words.contains("short") ? 2
                            : words.contains("long")  ? 8
                                                      : 4;
  return number_type(integer_of_size(bytes, !words.contains("unsigned")));
}

std::size_t checked_alignment(std::int64_t bytes) {
  if (bytes < 1 || std::cmp_greater(bytes, kLargestAlignment) ||
      !std::has_single_bit(static_cast<std::uint64_t>(bytes)))
    throw Mistake(
        fmt::format("an alignment must be a power of two up to {}, not {}", kLargestAlignment, bytes));
  return bytes;
}

}  // namespace

bool Parser::is_keyword(const Node& node) {
  return is_specifier_word(node) || node.is_any({"if", "else", "for", "while", "do", "switch", "case",
                                                 "default", "break", "continue", "goto", "return", "sizeof"});
}

bool Parser::take_qualifier(Cursor& in, Qualifiers& qualifiers) {
  if (!is_qualifier_word(in.peek())) return false;
  const std::string_view word = bare(in.next().text);
  qualifiers.is_const |= word == "const";
  qualifiers.is_volatile |= word == "volatile";
  qualifiers.is_restrict |= word == "restrict";
  if (word == "global") qualifiers.space = Space::global;
  if (word == "constant") qualifiers.space = Space::constant;
  if (word == "local") qualifiers.space = Space::local;
  if (word == "write_only") qualifiers.access = source::Access::write_only;
  if (word == "read_write") qualifiers.access = source::Access::read_write;
  return true;
}

bool Parser::starts_type(const Cursor& in) {
  const Node& first = in.peek();
  if (!first.is_identifier()) return false;
  if (is_specifier_word(first)) return true;
  if (const Symbol* symbol = scopes_.find(first.text)) return symbol->kind == Symbol::Kind::type;
  // These are ordinary names in OpenCL C 1.2, so a file's own meaning comes first.
  if (first == "typeof") return in.peek(1) == "(";
  if (first.is_any({"generic", "pipe"})) return in.peek(1).is_identifier();
  return first.text.ends_with("_t") && !refused_family(first.text).empty();
}

Parser::Specifiers Parser::specifiers(Cursor& in) {
  const Changed depth = nested();
  Specifiers found;
  Qualifiers qualifiers;
  std::multiset<std::string_view> basic_words;
  std::optional<Type> named;
  bool is_pipe = false;
  const std::size_t length = in.rest().size();
  for (;;) {
    attributes(in, found.attributes);
    const Node& word = in.peek();
    if (take_qualifier(in, qualifiers)) continue;
    const bool has_type = named || !basic_words.empty();
    if (!starts_type(in) || (has_type && !is_specifier_word(word))) break;
    if (is_basic_word(word)) {
      basic_words.insert(in.next().text);
    } else if (std::optional<Type> type = named_type(in)) {
      if (has_type) throw Mistake("this declaration has two types; is a ';' missing?");
      named = std::move(type);
    } else {
      in.next();
      found.is_typedef |= word == "typedef";
      found.is_static |= word == "static";
      found.is_extern |= word == "extern";
      found.is_kernel |= bare(word.text) == "kernel";
      found.is_inline |= bare(word.text) == "inline";
      is_pipe |= word == "pipe";
      if (bare(word.text) == "inline" && found.attributes.inlining.empty())
        found.attributes.inlining = "CL_FUNCTION inline";
    }
  }
  if (named && !basic_words.empty()) throw Mistake("this declaration has two types; is a ';' missing?");
  if (!named && basic_words.empty()) {  // C once took that for an int
    if (in.peek().is_identifier() && (in.peek(1).is_identifier() || in.peek(1) == "*"))
      throw Mistake(fmt::format("there is no type '{}'", in.next().text));
    if (in.rest().size() == length) in.expected("a type");
  }
  found.type = is_pipe ? Type{.kind = Type::Kind::refused, .name = "pipe"}
                       : qualified(named ? *named : basic_type(basic_words), qualifiers);
  return found;
}

std::optional<Type> Parser::named_type(Cursor& in) {
  const Node& word = in.peek();
  if (word.is_any({"struct", "union"})) return record_type(in);
  if (word == "enum") return enum_type(in);
  if (const Symbol* symbol = scopes_.find(word.text)) {
    in.next();
    return symbol->expression.type;
  }
  if (is_typeof(word) || (word.is_any({"typeof", "_Atomic"}) && in.peek(1) == "(")) {
    in.next();
    return type_of_operand(in.enter("("));
  }
  if (word.text.ends_with("_t")) return Type{.kind = Type::Kind::refused, .name = in.next().text};
  return {};
}

Type Parser::record_type(Cursor& in) {
  const bool is_union = in.next() == "union";
  Attributes found;
  attributes(in, found);
  const std::string tag = in.peek() == "{" ? "" : in.expect_name().text;
  const bool declares = in.peek().is_any({"{", ";"});
  const Symbol* known =
      tag.empty() ? nullptr : scopes_.find_tag(tag, declares ? Scopes::Where::here : Scopes::Where::anywhere);
  const Type type = known != nullptr
                        ? known->expression.type
                        : Type{.kind = Type::Kind::record, .record = &program_.add_record(tag, is_union)};
  if (!type.is(Type::Kind::record) || type.record->is_union != is_union)
    throw Mistake(fmt::format("'{}' is declared as another kind of type", tag));
  if (known == nullptr && !tag.empty()) scopes_.add_tag(tag, type);
  if (in.peek() != "{") return type;

  const Cursor body = in.enter("{");
  attributes(in, found);
  members(body, *type.record, found);
  return type;
}

void Parser::members(Cursor in, Record& record, const Attributes& of_record) {
  std::vector<Member> members;
  std::set<std::string> names;
  const auto add = [&](const std::string& name, Type type, const Attributes& own) {
    if (!name.empty() && !names.insert(name).second)
      throw Mistake(fmt::format("there are two members named '{}'", name));
    if (!refused_part(type).empty()) {
      record.refused = refused_part(type);
      return;
    }
    if (type.is_array() && !type.length) type.length = 0;
    spelled(type);  // throws for a type that no member can have
    std::size_t alignment =
        std::max(of_record.is_packed || own.is_packed ? 1 : alignment_of(type), own.alignment);
    if (packing_.back() != 0) alignment = std::min(alignment, packing_.back());
    members.push_back({name, name.empty() ? program_.unique_symbol("anonymous") : local_symbol(name),
                       std::move(type), alignment});
    bytes_in(members.back().type);  // throws if it is incomplete
  };
  while (!in.done()) {
    if (in.peek().kind == Node::Kind::pragma || in.peek() == ";") {
      in.next();
      continue;
    }
    if (in.accept("_Static_assert")) {
      static_assertion(in);
      continue;
    }
    const Specifiers shared = specifiers(in);
    if (in.peek() == ";" && shared.type.is(Type::Kind::record) && shared.type.record->is_unnamed())
      add("", shared.type, shared.attributes);
    for (bool more = in.peek() != ";"; more; more = in.accept(",")) {
      Attributes own = shared.attributes;
      const Declared declared = declarator(in, shared.type, own);
      if (in.peek() == ":") throw Mistake("OpenCL C has no bit-fields");
      if (declared.name == nullptr) in.expected("a member's name");
      add(declared.name->text, declared.type, own);
    }
    if (!in.done()) in.expect(";");
  }
  if (record.is_complete) throw Mistake(fmt::format("{} is defined twice", record.name));
  record.members = std::move(members);
  record.alignment = std::max<std::size_t>(of_record.alignment, 1);
  program_.complete(record);
}

Type Parser::enum_type(Cursor& in) {
  in.next();
  Attributes found;
  attributes(in, found);
  const std::string tag = in.peek() == "{" ? "" : in.expect_name().text;
  if (in.peek() != "{") {
    const Symbol* known = scopes_.find_tag(tag, Scopes::Where::anywhere);
    return known != nullptr ? known->expression.type : number_type(DType::u32);
  }
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t value = -1;
  for (Cursor list = in.enter("{"); !list.done();) {
    const Node& name = list.expect_name();
    Attributes ignored;
    attributes(list, ignored);
    value = list.accept("=") ? integer_constant(list)
                             : static_cast<std::int64_t>(static_cast<std::uint64_t>(value) + 1);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    const DType element = std::in_range<std::int32_t>(value)    ? DType::i32
                          : std::in_range<std::uint32_t>(value) ? DType::u32
                                                                : DType::i64;
    scopes_.add(name.text, {Symbol::Kind::value, constant_of(number_type(element), value)});
    if (!list.done()) list.expect(",");
  }
  attributes(in, found);
  const auto holds = [&](const Type& type) {
    return constant_of(type, lowest).integer() == lowest && constant_of(type, highest).integer() == highest;
  };
  std::size_t bytes = found.is_packed ? 1 : 4;
  while (!holds(number_type(integer_of_size(bytes, lowest < 0)))) bytes *= 2;
  const Type type = number_type(integer_of_size(bytes, lowest < 0));
  if (!tag.empty()) scopes_.add_tag(tag, type);
  return type;
}

void Parser::attributes(Cursor& in, Attributes& found) {
  for (;;) {
    if (in.accept("__extension__")) continue;
    if (in.accept("_Alignas")) {
      Cursor operand = in.enter("(");
      found.alignment =
          std::max(found.alignment, starts_type(operand) ? alignment_of(type_name(operand))
                                                         : checked_alignment(integer_constant(operand)));
      continue;
    }
    if (!in.accept("__attribute__") && !in.accept("__attribute")) return;
    for (Cursor list = in.enter("(").enter("("); !list.done();) {
      if (list.accept(",")) continue;
      const Node& name = list.expect_name();
      attribute(bare(name.text), list.peek() == "(" ? list.enter("(") : Cursor({}, place_), found);
    }
  }
}

// The others are hints, or concern only warnings. Every target is little-endian, whatever `endian` asks.
void Parser::attribute(std::string_view name, Cursor arguments, Attributes& found) {
  found.is_packed |= name == "packed";
  found.is_overloadable |= name == "overloadable";
  if (name == "always_inline") found.inlining = "CL_INLINE";
  if (name == "noinline") found.inlining = "CL_NOINLINE";
  if (name == "aligned")
    found.alignment =
        std::max(found.alignment, arguments.done() ? 16 : checked_alignment(integer_constant(arguments)));
  if (name == "ext_vector_type") found.vector_lanes = integer_constant(arguments);
  if (name == "vector_size") found.vector_bytes = integer_constant(arguments);
  if (name == "opencl_unroll_hint")
    found.unrolling =
        arguments.done() ? "" : std::to_string(std::max<std::int64_t>(integer_constant(arguments), 1));
  if (name.ends_with("reqd_sub_group_size") &&
      (arguments.peek().kind == Node::Kind::string || integer_constant(arguments) != kSubGroupSize))
    found.refusal = refusal_here(
        fmt::format("the vendor's extension '{}', with a size other than {}", name, kSubGroupSize));
  if (name != "reqd_work_group_size") return;
  found.required_group.emplace();
  for (std::size_t& size : *found.required_group) {
    if (&size != found.required_group->data()) arguments.expect(",");
    const std::int64_t value = integer_constant(arguments);
    if (value < 1 || value > INT32_MAX)
      throw Mistake(fmt::format("a work-group cannot have the size {}", value));
    size = value;
  }
}

}  // namespace polykern::translate
