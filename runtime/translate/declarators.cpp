#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

/// The vector that ext_vector_type or vector_size makes of a scalar.
Type as_vector(Type type, std::size_t lanes, std::size_t bytes) {
  if (lanes == 0 && bytes == 0) return type;
  if (!type.is(Type::Kind::number) || type.is_vector())
    throw Mistake(fmt::format("{} cannot be a vector's element", described(type)));
  if (lanes == 0) lanes = bytes / size_of(type.element);
  if (lanes != 1 && !is_vector_length(lanes)) return {.kind = Type::Kind::refused, .name = "ext_vector_type"};
  type.lanes = static_cast<int>(lanes);
  return type;
}

}  // namespace

Declared Parser::declarator(Cursor& in, Type type, Attributes& found) {
  const Changed depth = nested();
  for (attributes(in, found); in.peek().is_any({"*", "^"});) {
    const bool is_block = in.next() == "^";
    if (type.is(Type::Kind::function) && !is_block) throw Mistake("OpenCL C has no pointers to functions");
    Qualifiers qualifiers;
    do attributes(in, found);
    while (take_qualifier(in, qualifiers));
    type = is_block ? Type{.kind = Type::Kind::refused, .name = "block"}
                    : qualified(pointer_to(std::move(type)), qualifiers);
  }
  const Node* name = nullptr;
  const Node* inner = nullptr;
  if (in.peek().is_identifier() && !is_keyword(in.peek())) {
    name = &in.next();
  } else if (in.peek() == "(" && !in.peek().children.empty() && !starts_type(in.inside(in.peek()))) {
    inner = &in.next();
  }
  type = with_suffixes(in, std::move(type));
  attributes(in, found);
  if (!type.is(Type::Kind::function))
    type = as_vector(std::move(type), std::exchange(found.vector_lanes, 0),
                     std::exchange(found.vector_bytes, 0));
  if (inner == nullptr) return {name, std::move(type)};
  Cursor rest = in.inside(*inner);
  Declared declared = declarator(rest, std::move(type), found);
  rest.expect_end();
  return declared;
}

Type Parser::with_suffixes(Cursor& in, Type type) {
  const Changed depth = nested();
  if (in.peek() == "(") {
    auto list = std::make_shared<const std::vector<Declared>>(parameters(in.enter("(")));
    if (type.is_array() || type.is(Type::Kind::function))
      throw Mistake(fmt::format("a function cannot return {}", described(type)));
    Type function = derived_type(Type::Kind::function, std::move(type));
    for (const Declared& parameter : *list) function.depth = std::max(function.depth, parameter.type.depth);
    function.parameters = std::move(list);
    return function;
  }
  if (in.peek() != "[") return type;
  Cursor bounds = in.enter("[");
  for (Qualifiers ignored; take_qualifier(bounds, ignored) || bounds.accept("static");) continue;
  std::optional<std::size_t> length;
  if (!bounds.done()) {
    const std::int64_t count = integer_constant(bounds);
    if (count < 0) throw Mistake(fmt::format("an array cannot have {} elements", count));
    length = count;
  }
  bounds.expect_end();
  return derived_type(Type::Kind::array, with_suffixes(in, std::move(type)), length);
}

std::vector<Declared> Parser::parameters(Cursor in) {
  std::vector<Declared> list;
  for (bool more = !in.done(); more && !in.accept("..."); more = in.accept(",")) {
    Specifiers found = specifiers(in);
    Declared parameter = declarator(in, found.type, found.attributes);
    if (parameter.type.is(Type::Kind::none) && parameter.name == nullptr && list.empty()) break;
    if (parameter.type.is(Type::Kind::none) || parameter.type.is(Type::Kind::function))
      throw Mistake(fmt::format("a parameter cannot be {}", described(parameter.type)));
    if (parameter.type.is_array()) parameter.type = pointer_to(*parameter.type.inner);
    parameter.type.qualifiers.space = Space::other;
    list.push_back(std::move(parameter));
  }
  in.expect_end();
  return list;
}

Type Parser::type_name(Cursor& in) {
  Specifiers found = specifiers(in);
  const Declared declared = declarator(in, found.type, found.attributes);
  if (declared.name != nullptr)
    throw Mistake(fmt::format("'{}' is not expected in a type", declared.name->text));
  if (const std::string_view name = refused_part(declared.type); !name.empty())
    throw Refusal(fmt::format("the type '{}'", name));
  return declared.type;
}

Type Parser::type_of_operand(Cursor in) {
  const Changed<Definition*> user(current_, nullptr);  // it is not evaluated, so it uses nothing
  const Type type = starts_type(in) ? type_name(in) : expression(in).type;
  in.expect_end();
  return type;
}

}  // namespace polykern::translate
