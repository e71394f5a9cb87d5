#include "runtime/translate/builtins.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/conversions.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

std::string type_refusal(const Type& type) {
  const std::string_view name = refused_part(type);
  if (name == "pipe") return "a pipe";
  if (name == "block") return "a block, for device-side enqueue";
  return name.empty() ? "" : fmt::format("the type '{}'", name);
}

Symbol variable_symbol(const Type& type, std::string symbol) {
  return {Symbol::Kind::value, {.type = type, .text = std::move(symbol), .is_lvalue = true}};
}

/// OpenCL compilers take a const variable as a constant, in an array's length for one.
void note_constant(Symbol& symbol, const Initializer& initializer) {
  const Type& type = symbol.expression.type;
  if (!is_read_only(type)) return;
  if (type.is_pointer()) {
    if (initializer.value) symbol.expression.characters = initializer.value->characters;
  } else if (type.is_array() && type.inner->element == DType::i8 && !type.inner->is_vector()) {
    std::string text;
    for (const auto& [index, letter] : initializer.parts) {
      if (index != text.size() || !letter.value || !letter.value->value) return;
      text += static_cast<char>(letter.value->integer().value_or(0));
    }
    symbol.expression.characters = text;
  } else if (initializer.value) {
    symbol.expression.value = initializer.value->value;
  }
}

}  // namespace

void Parser::declaration(Cursor& in) {
  if (in.accept("_Static_assert")) return static_assertion(in);
  const Specifiers shared = specifiers(in);
  for (bool more = in.peek() != ";"; more; more = in.accept(",")) {
    Attributes own = shared.attributes;
    const Declared declared = declarator(in, shared.type, own);
    if (declared.name == nullptr) in.expected("a name");
    const Space space = innermost(declared.type).qualifiers.space;
    if (shared.is_typedef) {
      declare_type(declared, own);
    } else if (declared.type.is(Type::Kind::function)) {
      Definition& function = declare_function(declared, shared, own);
      if (in.peek() == "{" && scopes_.is_file_scope())
        return define_function(function, declared, in.enter("{"));
      if (in.peek().is_any({"asm", "__asm", "__asm__"})) {
        in.next();
        function.refusal =
            refusal_here(fmt::format("the vendor's intrinsic behind '{}'", declared.name->text));
        in.enter("(");
      }
    } else if (scopes_.is_file_scope() || shared.is_static || shared.is_extern || space == Space::constant ||
               space == Space::global) {
      declare_static(in, declared, shared, own);
    } else {
      declare_local(in, declared, own);
    }
  }
  in.expect(";");
}

void Parser::static_assertion(Cursor& in) {
  Cursor operands = in.enter("(");
  const bool holds = integer_constant(operands) != 0;
  if (!holds)
    throw Mistake("a static assertion failed" + (operands.accept(",") ? ": " + operands.peek().text : ""));
  in.expect(";");
}

void Parser::declare_type(const Declared& declared, const Attributes& attributes) {
  Type type = declared.type;
  if (attributes.alignment != 0) type.alignment = attributes.alignment;
  if (type.is(Type::Kind::record) && type.record->is_unnamed()) type.record->name = declared.name->text;
  scopes_.add(declared.name->text, {Symbol::Kind::type, {std::move(type), {}}});
}

Definition& Parser::declare(const Declared& declared) {
  const std::string& name = declared.name->text;
  Definition& definition = program_.declare(*declared.name, declared.type);
  // A debugger should know it by its own name, unless that would be ambiguous.
  const Symbol* earlier = scopes_.find(name);
  if (instrumentation_ == Instrumentation::debugger && scopes_.is_file_scope() &&
      builtins_named(name).empty() && (earlier == nullptr || earlier->definitions.empty()))
    definition.symbol = local_symbol(name);
  return definition;
}

Definition& Parser::declare_function(const Declared& declared, const Specifiers& specifiers,
                                     const Attributes& attributes) {
  const std::string& name = declared.name->text;
  Symbol* symbol = scopes_.find(name, Scopes::Where::file);
  if (symbol == nullptr) symbol = &scopes_.add(name, {Symbol::Kind::functions}, Scopes::Where::file);
  if (symbol->kind != Symbol::Kind::functions) throw Mistake(fmt::format("'{}' is declared twice", name));
  std::vector<Definition*>& overloads = symbol->definitions;
  const auto is_redeclared = [&](const Definition* earlier) {
    // In C, `int f();` says nothing of the parameters.
    const bool is_vague = !earlier->text && !earlier->is_overloadable && earlier->type.parameters->empty();
    return is_vague || same(earlier->type, declared.type);
  };
  auto function = std::ranges::find_if(overloads, is_redeclared);
  if (function == overloads.end()) {
    if (!overloads.empty() && !attributes.is_overloadable && !overloads.back()->is_overloadable)
      throw Mistake(
          fmt::format("'{}' is declared with other types at {}", name, overloads.back()->place->where()));
    function = overloads.insert(function, &declare(declared));
  }
  Definition& definition = **function;
  if (!definition.text) definition.type = declared.type;
  definition.is_kernel |= specifiers.is_kernel;
  definition.is_internal |= specifiers.is_static;
  definition.is_inline |= specifiers.is_inline;
  definition.is_overloadable |= attributes.is_overloadable;
  if (!attributes.inlining.empty()) definition.inlining = attributes.inlining;
  if (attributes.required_group) definition.required_group = attributes.required_group;
  if (!attributes.refusal.empty()) definition.refusal = attributes.refusal;
  for (const Declared& parameter : *declared.type.parameters) {
    const Changed place(place_, parameter.name != nullptr ? parameter.name : declared.name);
    if (const std::string what = type_refusal(parameter.type); !what.empty() && definition.refusal.empty())
      definition.refusal = refusal_here(what);
  }
  if (const std::string what = type_refusal(*declared.type.inner); !what.empty())
    definition.refusal = refusal_here(what);
  if (definition.is_kernel && !declared.type.inner->is(Type::Kind::none))
    throw Mistake("a kernel must return void");
  return definition;
}

void Parser::define_function(Definition& function, const Declared& declared, Cursor in) {
  if (function.text) {
    place_ = declared.name;
    throw Mistake(fmt::format("'{}' is defined at {} already", declared.name->text, function.place->where()));
  }
  function.place = declared.name;
  program_.define(function, "");
  if (!function.refusal.empty()) return;

  Body body{.function = &function, .has_goto = mentions(in.rest(), "goto")};
  const Changed<Body*> in_body(body_, &body);
  const Changed<Definition*> user(current_, &function);
  const Changed contraction(contracts_, contracts_);
  const Scopes::Block scope(scopes_);
  const Type result = unqualified(*function.type.inner);
  try {
    if (!result.is(Type::Kind::none)) bytes_in(result);  // throws if it is incomplete
    for (const Declared& parameter : *declared.type.parameters) {
      if (!parameter.type.is(Type::Kind::image))
        spelled(parameter.type);  // throws for a type that none can have
      if (parameter.name != nullptr)
        scopes_.add(parameter.name->text,
                    variable_symbol(parameter.type, local_symbol(parameter.name->text)));
    }
    block_items(in);
    for (const auto& [name, place] : body.wanted_labels) {
      place_ = place;
      if (!body.labels.contains(name)) throw Mistake(fmt::format("there is no label '{}'", name));
    }
    // C lets a function end without a value, as long as none is used. C++ does not.
    if (!result.is(Type::Kind::none)) body.writer.append("return {};");
    program_.define(function, fmt::format(" {{{}{}\n}}", body.temporaries, body.writer.text()));
  } catch (const Refusal& refusal) {
    function.refusal = refusal_here(refusal.what());
  } catch (const Mistake& mistake) {
    errors_.push_back(fmt::format("{}: error: {}", place_->where(), mistake.what()));
  }
}

void Parser::declare_local(Cursor& in, Declared declared, const Attributes& attributes) {
  const std::string& name = declared.name->text;
  Type& type = declared.type;
  if (const std::string what = type_refusal(type); !what.empty()) throw Refusal(what);
  if (scopes_.find(name, Scopes::Where::here) != nullptr)
    throw Mistake(fmt::format("'{}' is declared twice", name));
  Symbol& symbol = scopes_.add(name, variable_symbol(type, local_symbol(name)));
  const bool is_shared = innermost(type).qualifiers.space == Space::local;
  std::string value;
  if (in.accept("=")) {
    if (is_shared) throw Mistake(fmt::format("the local variable '{}' cannot have an initializer", name));
    const Initializer given = initializer(in, type);
    symbol.expression.type = type;
    note_constant(symbol, given);
    value = initializer_text(given, type);
  }
  // C may jump past an initializer. C++ may not, so there it becomes an assignment.
  const bool may_be_skipped =
      body_->has_goto || (!body_->switches.empty() && source::contains(in.rest(), {"case", "default"}));
  const bool is_assigned = may_be_skipped && !value.empty();
  // C++ wants an initializer for what is const, and cannot copy into a volatile class.
  const Qualifiers& wanted = innermost(type).qualifiers;
  const Type stored =
      qualified(unqualified(type),
                {.is_const = !value.empty() && !is_assigned && is_read_only(type),
                 .is_volatile = wanted.is_volatile && !innermost(type).is_class(),
                 .is_restrict = wanted.is_restrict && type.is_pointer() && is_read_only(*type.inner)});
  if (is_shared) body_->function->needs.add({.sees_group = true, .local_bytes = bytes_in(type)});
  const std::string& variable = symbol.expression.text;
  std::string text = alignment_prefix(type, attributes.alignment) + (is_shared ? "CL_LOCAL " : "") +
                     spelled(stored, variable);
  if (is_assigned && type.is_array()) {
    text += fmt::format("; *(cl::Box<{}> *){} = {{{}}}", spelled(unqualified(type)), variable, value);
  } else if (!value.empty()) {
    text += fmt::format("{} = {}", is_assigned ? "; " + variable : "", value);
  }
  body_->writer.write(*declared.name, text + ';');
}

void Parser::declare_static(Cursor& in, Declared declared, const Specifiers& specifiers,
                            const Attributes& attributes) {
  const bool is_extern = specifiers.is_extern;
  const std::string& name = declared.name->text;
  Type& type = declared.type;
  if (innermost(type).qualifiers.space == Space::local) {
    if (body_ == nullptr || is_extern)
      throw Mistake(fmt::format("the local variable '{}' must be declared in a kernel", name));
    return declare_local(in, declared, attributes);
  }
  if (type.is(Type::Kind::sampler)) type.qualifiers.is_const = true;
  if (innermost(type).qualifiers.space == Space::other)
    type = qualified(type, {.space = is_read_only(type) ? Space::constant : Space::global});
  const Symbol* earlier = scopes_.find(name, is_extern ? Scopes::Where::file : Scopes::Where::here);
  const bool redeclares =
      earlier != nullptr && earlier->kind == Symbol::Kind::value && !earlier->definitions.empty();
  if (earlier != nullptr && !redeclares) throw Mistake(fmt::format("'{}' is declared twice", name));
  Definition& variable = redeclares ? *earlier->definitions.front() : declare(declared);
  if (redeclares && type.is_array() && variable.type.is_array()) {
    if (!type.length) type.length = variable.type.length;
    variable.type.length = variable.type.length ? variable.type.length : type.length;
  }
  if (!same(variable.type, type) || (variable.is_initialized && in.peek() == "="))
    throw Mistake(fmt::format("'{}' is defined at {} already", name, variable.place->where()));
  Symbol& symbol = scopes_.add(name, redeclares ? *earlier : variable_symbol(type, variable.symbol));
  symbol.definitions = {&variable};
  symbol.expression.type = type;
  variable.is_internal |= specifiers.is_static || (!is_extern && !scopes_.is_file_scope());
  variable.alignment = std::max(variable.alignment, attributes.alignment);

  const Changed<Definition*> user(current_, &variable);
  const Changed is_static(in_static_initializer_, true);
  try {
    if (const std::string what = type_refusal(type); !what.empty()) throw Refusal(what);
    if (in.accept("=")) {
      const Initializer given = initializer(in, type);
      if (has_effects(given)) throw Mistake(fmt::format("the initializer of '{}' must be a constant", name));
      variable.type = symbol.expression.type = type;
      variable.is_initialized = true;
      note_constant(symbol, given);
      program_.define(variable, initializer_text(given, type));
      if (is_read_only(type) && type.is_class()) symbol.initializer = *variable.text;
    } else if (!is_extern && !variable.text) {
      program_.define(variable, "{}");
    }
    if (variable.text) alignment_prefix(type, 0);  // throws if it is incomplete
  } catch (const Refusal& refusal) {
    variable.refusal = refusal_here(refusal.what());
    while (!in.done() && in.peek() != ";") in.next();
  }
}

Initializer Parser::initializer(Cursor& in, Type& type) {
  Initializer given = in.peek() == "{" ? braced_list(in.enter("{"), type)
                                       : plain_initializer(assignment_expression(in), type);
  if (type.is_array() && !type.length) type = derived_type(Type::Kind::array, *type.inner, given.extent());
  return given;
}

Initializer Parser::braced_list(Cursor in, Type& type) {
  const Changed depth = nested();
  if (in.done()) return {};
  if (type.is_vector()) {
    return {vector_literal(type, expression_list(in))};
  }
  const bool is_string = in.peek().kind == Node::Kind::string && type.is_array() && type.inner->is_integer();
  if (is_string || (!type.is_array() && !type.is(Type::Kind::record))) {
    Initializer only = initializer(in, type);
    in.accept(",");
    in.expect_end();
    return only;
  }
  if (!type.is_array()) bytes_in(type);  // throws if it is incomplete
  ListFiller filler(type);
  while (!in.done()) {
    bool is_first = true;
    for (; in.peek().is_any({".", "["}); is_first = false) {
      if (in.accept(".")) {
        filler.designate_member(in.expect_name().text, is_first);
      } else {
        Cursor index = in.enter("[");
        filler.designate_element(integer_constant(index), is_first);
        index.expect_end();
      }
    }
    if (!is_first) in.expect("=");
    if (in.peek() == "{") {
      Type part = filler.next_type();
      filler.add(braced_list(in.enter("{"), part));
    } else {
      filler.add(assignment_expression(in));
    }
    if (!in.done()) in.expect(",");
  }
  return filler.finish();
}

}  // namespace polykern::translate
