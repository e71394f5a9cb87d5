#include "runtime/translate/builtins.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"
#include "runtime/translate/operators.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

/// Constants that are defined by one another could otherwise double in length at each step.
constexpr std::size_t kLongestRepeatedInitializer = 1 << 16;

bool is_assignment(const source::Node& node) {
  return node.kind == source::Token::Kind::punctuation && node.text.ends_with('=') &&
         !precedence_of(node.text);
}

}  // namespace

Expression Parser::whole_expression(Cursor in) {
  Expression result = expression(in);
  in.expect_end();
  return result;
}

Expression Parser::expression(Cursor& in) {
  Expression result = assignment_expression(in);
  while (in.accept(",")) result = sequenced(std::move(result), assignment_expression(in));
  return result;
}

Expressions Parser::expression_list(Cursor in) {
  Expressions list;
  while (!in.done()) {
    list.push_back(value_of(assignment_expression(in)));
    if (!in.done()) in.expect(",");
  }
  return list;
}

std::int64_t Parser::integer_constant(Cursor& in) {
  const Changed<Definition*> user(current_, nullptr);
  const std::optional<std::int64_t> value = value_of(conditional_expression(in)).integer();
  if (!value) throw Mistake("this must be an integer that is known when compiling");
  return *value;
}

Expression Parser::assignment_expression(Cursor& in) {
  Expression target = conditional_expression(in);
  if (!is_assignment(in.peek())) return target;
  const Changed depth = nested();
  const Node& op = in.next();
  Expression source = value_of(assignment_expression(in));
  place_ = &op;
  const std::string_view operation = std::string_view(op.text).substr(0, op.text.size() - 1);
  // The source may change the target or its address, so it goes first, as on clang.
  Expression first = int_constant(0);
  if (!operation.empty() && source.has_effects && source.type.is_arithmetic()) {
    Expressions factors = source.factors;
    for (Expression& factor : factors) first = sequenced(std::move(first), saved(factor));
    if (factors.empty()) {
      first = saved(source);
    } else {
      source = binary("*", factors[0], factors[1]);
    }
  }
  return sequenced(std::move(first), assignment(operation, std::move(target), std::move(source), may_fuse()));
}

Expression Parser::saved(Expression& value) {
  value = value_of(std::move(value));
  if (value.value) return value;
  if (body_ == nullptr || in_static_initializer_) throw Mistake("this must be a constant");
  const Expression variable{.type = value.type, .text = program_.unique_symbol("saved"), .is_lvalue = true};
  body_->temporaries += fmt::format(" {};", spelled(variable.type, variable.text));
  return assignment("", variable, std::exchange(value, value_of(variable)), false);
}

Expression Parser::conditional_expression(Cursor& in) {
  Expression condition = binary_expression(in, Precedence::logical_or);
  if (in.peek() != "?") return condition;
  const Changed depth = nested();
  const Node& op = in.next();
  const bool gives_condition = in.peek() == ":";  // GNU C's `x ?: y`
  const Expression first = gives_condition ? saved(condition) : int_constant(0);
  Expression yes = gives_condition ? condition : expression(in);
  in.expect(":");
  Expression no = conditional_expression(in);
  place_ = &op;
  return sequenced(first, conditional(std::move(condition), std::move(yes), std::move(no)));
}

Expression Parser::binary_expression(Cursor& in, Precedence lowest) {
  Expression left = unary_expression(in);
  while (in.peek().kind == Node::Kind::punctuation && precedence_of(in.peek().text) >= lowest) {
    const Node& op = in.next();
    Expression right =
        binary_expression(in, static_cast<Precedence>(static_cast<int>(precedence_of(op.text).value()) + 1));
    place_ = &op;
    left = binary(op.text, std::move(left), std::move(right), may_fuse());
  }
  return left;
}

Expression Parser::unary_expression(Cursor& in) {
  const Changed depth = nested();
  const Node& first = in.peek();
  if (first == "(" && starts_type(in.inside(first))) return cast_expression(in);
  if (first.is_any({"sizeof", "_Alignof", "__alignof", "__alignof__", "vec_step"}))
    return size_expression(in);
  if (in.accept("__extension__")) return unary_expression(in);
  if (in.accept("^")) throw Refusal("a block, for device-side enqueue");
  if (!first.is_any({"++", "--", "+", "-", "~", "!", "*", "&"}))
    return postfix_expression(in, primary_expression(in));
  in.next();
  const Changed addressed(takes_address_, takes_address_ || first == "&");
  Expression operand = unary_expression(in);
  if (first.text.size() == 2) return incremented(first.text.substr(1), std::move(operand), false);
  return unary(first.text, std::move(operand));
}

Expression Parser::cast_expression(Cursor& in) {
  Cursor name = in.enter("(");
  const Type type = type_name(name);
  name.expect_end();
  if (in.peek() == "{") return postfix_expression(in, compound_literal(in, type));
  const Node& next = in.peek();
  const bool is_literal = type.is_vector() && next == "(" && !starts_type(in.inside(next)) &&
                          source::contains(next.children, {","});
  if (is_literal) return postfix_expression(in, vector_literal(type, expression_list(in.enter("("))));
  // `(float4)(x).y` is a lane of a vector literal if x can make one, and else a cast of a part of x.
  if (type.is_vector() && next == "(" && !starts_type(in.inside(next))) {
    Expression operand = primary_expression(in);
    if (operand.type.is_arithmetic() && (!operand.type.is_vector() || same(operand.type, type)))
      return postfix_expression(in, vector_literal(type, {std::move(operand)}));
    return converted(postfix_expression(in, std::move(operand)), type);
  }
  return converted(unary_expression(in), type);
}

// In C it is an object that lasts as long as its block, so it becomes a variable if it might be pointed to.
Expression Parser::compound_literal(Cursor& in, Type type) {
  const Node& place = in.peek();
  const Initializer given = initializer(in, type);
  const std::string text = initializer_text(given, type);
  if (!type.is_array() && !takes_address_)
    return given.value ? *given.value
                       : Expression{unqualified(type), text, Precedence::postfix, has_effects(given)};
  if (body_ == nullptr || in_static_initializer_) {
    Definition& variable = program_.declare(place, qualified(type, {.space = Space::constant}));
    program_.define(variable, text);
    if (current_ != nullptr) {
      variable.uses = current_->uses;
      current_->uses.emplace_back(&variable, &place);
    }
    return {.type = variable.type, .text = variable.symbol, .is_lvalue = true};
  }
  const std::string symbol = program_.unique_symbol("literal");
  const std::string box = fmt::format("cl::Box<{}>", spelled(unqualified(type)));
  body_->temporaries += fmt::format(" {} {};", box, symbol);
  return {type, fmt::format("({} = {}{{{}}}).value", symbol, box, text), Precedence::postfix, true, true};
}

Expression Parser::size_expression(Cursor& in) {
  const Node& keyword = in.next();
  Type type;
  if (in.peek() == "(" && starts_type(in.inside(in.peek())) && !in.peek(1).is_any({"{", "("})) {
    type = type_of_operand(in.enter("("));
  } else {
    const Changed<Definition*> user(current_, nullptr);
    type = unary_expression(in).type;
  }
  if (keyword == "vec_step") return int_constant(type.lanes == 3 ? 4 : type.lanes);
  const std::size_t bytes = type.is(Type::Kind::none) ? 1
                            : keyword == "sizeof"     ? bytes_in(type)
                                                      : alignment_of(type);
  return constant_of(size_type(), static_cast<std::int64_t>(bytes));
}

Expression Parser::postfix_expression(Cursor& in, Expression operand) {
  for (;;) {
    if (in.peek() == "[") {
      operand = subscripted(std::move(operand), whole_expression(in.enter("[")));
    } else if (in.accept(".")) {
      operand = component(std::move(operand), in.expect_name().text);
    } else if (in.accept("->")) {
      operand = component(unary("*", std::move(operand)), in.expect_name().text);
    } else if (in.peek().is_any({"++", "--"})) {
      operand = incremented(in.next().text.substr(1), std::move(operand), true);
    } else if (in.accept("(")) {
      throw Mistake(fmt::format("{} cannot be called", described(operand.type)));
    } else {
      return operand;
    }
  }
}

Expression Parser::primary_expression(Cursor& in) {
  const Node& first = in.peek();
  if (first.kind == Node::Kind::number)
    return number_literal(in.next().text, options_.single_precision_constants);
  if (first.kind == Node::Kind::character) return character_literal(in.next().text);
  if (first.kind == Node::Kind::string) {
    std::string characters;
    while (in.peek().kind == Node::Kind::string) characters += source::string_value(in.next().text);
    return string_literal(std::move(characters));
  }
  const Node* name = &first;
  while (*name == "(" && name->children.size() == 1) name = &name->children.front();  // as in (max)(a, b)
  if (name->is_identifier() && !is_keyword(*name)) {
    const Symbol* symbol = scopes_.find(name->text);
    const bool is_call = in.peek(1) == "(" && (symbol == nullptr || symbol->kind == Symbol::Kind::functions);
    in.next();
    return is_call ? call(*name, in.enter("(")) : named_value(*name);
  }
  if (first != "(") in.expected("an expression");
  Cursor inner = in.enter("(");
  return inner.rest().size() == 1 && inner.peek() == "{" ? statement_expression(inner.enter("{"))
                                                         : whole_expression(inner);
}

Expression Parser::named_value(const Node& name) {
  const Symbol* symbol = scopes_.find(name.text);
  if (symbol == nullptr) {
    if (body_ != nullptr && name.is_any({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}))
      return string_literal(body_->function->place->text);
    if (const std::string_view family = refused_family(name.text); !family.empty())
      throw Refusal(fmt::format("{} '{}'", family, name.text));
    throw Mistake(fmt::format("'{}' is not declared", name.text));
  }
  if (symbol->kind != Symbol::Kind::value)
    throw Mistake(fmt::format("'{}' is a {}, not a value", name.text,
                              symbol->kind == Symbol::Kind::type ? "type" : "function"));
  for (const Definition* variable : symbol->definitions) {
    if (!variable->refusal.empty())
      throw Refusal(fmt::format("the variable '{}' ({})", name.text, variable->refusal));
    if (current_ != nullptr) current_->uses.emplace_back(variable, &name);
  }
  const bool repeats = in_static_initializer_ && !symbol->initializer.empty() && !takes_address_ &&
                       symbol->initializer.size() < kLongestRepeatedInitializer && !symbol->expression.value;
  return repeats ? Expression{unqualified(symbol->expression.type), '(' + symbol->initializer + ')'}
                 : symbol->expression;
}

}  // namespace polykern::translate
