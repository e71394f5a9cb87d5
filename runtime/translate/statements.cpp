#include "runtime/core/text.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

constexpr std::int64_t kLongestCaseRange = 4096;

std::string adjacent_strings(Cursor& in) {
  if (in.peek().kind != source::Token::Kind::string) in.expected("a string");
  std::string text;
  while (in.peek().kind == source::Token::Kind::string) text += source::string_value(in.next().text);
  return text;
}

// No instruction of PTX starts this way.
bool is_amd_assembly(std::string_view code) {
  const std::string_view first = source::leading_identifier(source::trimmed(code));
  return std::ranges::any_of(std::array{"s_", "v_", "ds_", "buffer_", "global_", "flat_"},
                             [&](const char* start) { return first.starts_with(start); });
}

}  // namespace

void Parser::block_items(Cursor in) {
  while (!in.done()) statement(in);
}

void Parser::statement(Cursor& in) {
  const Changed depth = nested();
  while (label(in)) {
    if (in.done()) return;
  }
  const Node& first = in.peek();
  Writer& out = body_->writer;
  if (first.kind == Node::Kind::pragma) {
    const std::size_t after_pragma = in.rest().size() - 1;
    pragma(in.next(), in);
    if (in.rest().size() == after_pragma && !in.done()) statement(in);  // a pragma is no statement itself
  } else if (first == "{") {
    const Scopes::Block scope(scopes_);
    const Changed contraction(contracts_, contracts_);
    out.open(first);
    block_items(in.enter("{"));
    out.close();
  } else if (first == "(" && first.children.size() == 1 && first.children[0] == "{" && in.peek(1) == ";") {
    block_items(in.enter("("));  // with no value to give, it may jump like any block
    in.next();
  } else if (first == "if") {
    if_statement(in);
  } else if (first.is_any({"for", "while", "do"})) {
    loop(in, std::nullopt);
  } else if (first == "switch") {
    switch_statement(in);
  } else if (first.is_any({"return", "break", "continue", "goto"})) {
    jump(in);
  } else if (first.is_any({"asm", "__asm", "__asm__"}) && scopes_.find(first.text) == nullptr) {
    assembly(in);
  } else if (source::is_attribute(first) && in.peek(2).is_any({"for", "while", "do", ";"})) {
    Attributes found;
    attributes(in, found);
    if (!in.accept(";")) loop(in, found.unrolling);
  } else if (starts_type(in) || first == "_Static_assert" ||
             (first.is_identifier() && in.peek(1).is_identifier() && !is_keyword(first) &&
              scopes_.find(first.text) == nullptr)) {
    declaration(in);
  } else if (!in.accept(";")) {
    out.write(first, value_of(expression(in)).text + ';');
    in.expect(";");
  }
}

void Parser::substatement(Cursor& in) {
  if (in.done()) in.expected("a statement");
  if (in.peek() == "{") return statement(in);
  const Scopes::Block scope(scopes_);
  body_->writer.open(in.peek());
  statement(in);
  body_->writer.close();
}

bool Parser::label(Cursor& in) {
  const Node& first = in.peek();
  std::string text;
  if (first.is_any({"case", "default"})) {
    in.next();
    if (body_->switches.empty()) throw Mistake(fmt::format("this '{}' is in no switch", first.text));
    if (first == "default") {
      text = "default:";
    } else {
      const std::int64_t low = integer_constant(in);
      const std::int64_t high = in.accept("...") ? integer_constant(in) : low;
      const std::uint64_t more = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
      if (more >= kLongestCaseRange)
        throw Mistake(fmt::format("a case takes 1 to {} values", kLongestCaseRange));
      for (std::int64_t step = 0; std::cmp_less_equal(step, more); ++step)
        text += fmt::format("case {}:", constant_of(body_->switches.back(), low + step).text);
    }
  } else if (first.is_identifier() && in.peek(1) == ":" && !is_keyword(first)) {
    if (!body_->labels.insert(in.next().text).second)
      throw Mistake(fmt::format("there are two labels named '{}'", first.text));
    text = local_symbol(first.text) + ':';
  } else {
    return false;
  }
  in.expect(":");
  body_->writer.write(first, text + ';');
  return true;
}

// A loop rather than recursion, since generated code has very long chains of `else if`.
void Parser::if_statement(Cursor& in) {
  do {
    const Node& keyword = in.next();
    body_->writer.write(keyword, fmt::format("if ({})", condition_of(whole_expression(in.enter("("))).text));
    substatement(in);
    if (in.peek() != "else") return;
    body_->writer.write(in.next(), "else");
  } while (in.peek() == "if");
  substatement(in);
}

void Parser::loop(Cursor& in, const std::optional<std::string>& unrolling) {
  Writer& out = body_->writer;
  const Node& keyword = in.next();
  const Scopes::Block scope(scopes_);
  std::string turn;
  if (marks_places_) {
    turn = program_.unique_symbol("turn");
    body_->temporaries += fmt::format(" unsigned {} = 0;", turn);
    out.write(keyword, turn + " = 0;");
  }
  const Changed turns(
      body_->turns, marks_places_ ? fmt::format("{}{}, {}, ", body_->turns, program_.next_site(), turn) : "");
  const auto tested = [&](const std::string& condition) {
    return marks_places_ ? fmt::format("++{}, {}", turn, condition.empty() ? "true" : condition) : condition;
  };
  const auto while_clause = [&] {
    return fmt::format("while ({})", tested(condition_of(whole_expression(in.enter("("))).text));
  };

  std::string head = keyword == "while" ? while_clause() : "do";
  if (keyword == "for") {
    // In a block of their own, the variables may have several types and be hidden by the body's, as in C.
    Cursor clauses = in.enter("(");
    out.open(keyword);
    if (clauses.done()) clauses.expected("';'");
    if (is_keyword(clauses.peek()) && !starts_type(clauses)) clauses.expected("a declaration");
    statement(clauses);
    const std::string condition = clauses.peek() == ";" ? "" : condition_of(expression(clauses)).text;
    clauses.expect(";");
    head = fmt::format("for (; {}; {})", tested(condition),
                       clauses.done() ? "" : value_of(whole_expression(clauses)).text);
  }
  if (unrolling) out.pragma("unroll " + *unrolling);
  out.write(keyword, head);
  {
    const Changed loops(body_->loops, body_->loops + 1);
    substatement(in);
  }
  if (keyword == "for") out.close();
  if (keyword != "do") return;
  const Node& ending = in.expect("while");
  out.write(ending, while_clause() + ';');
  in.expect(";");
}

void Parser::switch_statement(Cursor& in) {
  const Node& keyword = in.next();
  const Expression subject = condition_of(whole_expression(in.enter("(")));
  if (!subject.type.is_integer())
    throw Mistake(fmt::format("a switch needs an integer, not {}", described(subject.type)));
  const Type type = promoted(subject.type);
  body_->writer.write(keyword,
                      fmt::format("switch (({}){})", spelled(type), subject.operand(Precedence::unary)));
  body_->switches.push_back(type);
  substatement(in);
  body_->switches.pop_back();
}

void Parser::jump(Cursor& in) {
  const Node& keyword = in.next();
  std::string text = keyword.text;
  if (keyword == "goto") {
    const Node& name = in.expect_name();
    body_->wanted_labels.emplace(name.text, &name);
    text += ' ' + local_symbol(name.text);
  } else if (keyword == "return") {
    const Type& result = *body_->function->type.inner;
    if (body_->is_in_expression) throw Mistake("a statement inside an expression cannot return");
    if (in.peek() != ";") {
      text += ' ' + converted(expression(in), result).text;
    } else if (!result.is(Type::Kind::none)) {
      throw Mistake(fmt::format("this function must return {}", described(result)));
    }
  } else if (body_->loops == 0 && (keyword == "continue" || body_->switches.empty())) {
    throw Mistake(fmt::format("this '{}' is in no loop", text));
  }
  in.expect(";");
  body_->writer.write(keyword, text + ';');
}

// Inline PTX, as NVIDIA's OpenCL takes it.
void Parser::assembly(Cursor& in) {
  const Node& keyword = in.next();
  Qualifiers qualifiers;
  while (take_qualifier(in, qualifiers)) continue;
  Cursor parts = in.enter("(");
  const std::string code = adjacent_strings(parts);
  if (!target_.is_cuda) {
    if (!source::trimmed(code).empty())
      throw Refusal(fmt::format("a GPU's assembly, {:.40}", source::string_literal(code)));
    in.expect(";");
    return body_->writer.write(keyword, "asm volatile(\"\" : : : \"memory\");");
  }
  // A local pointer is an offset in NVIDIA's OpenCL and a generic address in CUDA, and PTX needs the former.
  if (core::contains(code, ".shared") && !converts_addresses_)
    throw Refusal(
        "inline PTX that takes a __local pointer as a .shared address without __cvta_generic_to_shared");
  if (is_amd_assembly(code))
    throw Refusal(fmt::format("another vendor's assembly, {:.40}", source::string_literal(code)));
  std::string text = source::string_literal(code);
  for (int section = 0; parts.accept(":"); ++section) {
    text += " : ";
    for (bool more = !parts.done() && parts.peek() != ":"; more; more = parts.accept(",")) {
      const std::string constraint = adjacent_strings(parts);
      text += (text.ends_with(": ") ? "" : ", ") + source::string_literal(constraint);
      if (section == 2) continue;
      if (constraint.find_first_not_of("=+&hrlfdn0123456789") != std::string::npos)
        throw Refusal(fmt::format("another vendor's assembly, with the constraint \"{}\"", constraint));
      Expression operand = whole_expression(parts.enter("("));
      if (section == 1) operand = value_of(std::move(operand));
      const bool may_be_bool = section == 1 && same(operand.type, int_type()) && !operand.value;
      text += fmt::format("({}{}{})", may_be_bool ? "(int)" : "", operand.operand(Precedence::postfix),
                          operand.type.element == DType::f16 ? ".bits" : "");
    }
  }
  parts.expect_end();
  in.expect(";");
  body_->writer.write(keyword, fmt::format("asm{}({});", qualifiers.is_volatile ? " volatile" : "", text));
}

// GNU C's `({ ...; value; })`.
Expression Parser::statement_expression(Cursor in) {
  if (body_ == nullptr || in_static_initializer_) throw Mistake("statements cannot stand outside a function");
  const Scopes::Block scope(scopes_);
  Body inner{.function = body_->function,
             .has_goto = body_->has_goto,
             .turns = body_->turns,
             .is_in_expression = true};
  const Changed<Body*> in_body(body_, &inner);
  Type type;
  while (!in.done()) {
    const Node& first = in.peek();
    const bool is_last = source::find_any(in.rest(), {";"}) + 1 == in.rest().size();
    if (!is_last || starts_type(in) || is_keyword(first) || first.kind == Node::Kind::pragma ||
        first.is_any({"{", ";", "asm", "__asm", "__asm__"})) {
      statement(in);
      continue;
    }
    const Expression result = value_of(expression(in));
    in.expect(";");
    type = result.type;
    inner.writer.write(first, fmt::format("return {};", result.text));
  }
  return {type,
          fmt::format("([&]() -> {} {{{}{}\n}})()", spelled(type), inner.temporaries, inner.writer.text()),
          Precedence::postfix, true};
}

}  // namespace polykern::translate
