// Units are printed as one C++ program, in which each has its own symbols and its own struct types. So
// linking defines a unit's declaration as a forwarder to the other unit's definition.
#include <fmt/core.h>

#include <map>

#include "runtime/translate/expression.hpp"
#include "runtime/translate/program.hpp"

namespace polykern::translate {
namespace {

bool is_same_across_units(const Type& a, const Type& b) {
  if (a.kind != b.kind) return false;
  if (a.is(Type::Kind::record)) {
    return a.record->name == b.record->name &&
           (!a.record->is_complete || !b.record->is_complete || a.record->bytes == b.record->bytes);
  }
  if (!a.inner) return same(a, b);
  const bool lengths_agree = !a.length || !b.length || a.length == b.length;
  return lengths_agree && is_same_across_units(*a.inner, *b.inner) &&
         (!a.parameters || std::ranges::equal(*a.parameters, *b.parameters, is_same_across_units,
                                              &Declared::type, &Declared::type));
}

/// A variable's value, as the other unit's type.
std::string reinterpreted(const std::string& variable, const Type& type) {
  if (type.is_pointer()) return fmt::format("({}){}", spelled(unqualified(type)), variable);
  if (!type.is(Type::Kind::record)) return variable;
  return fmt::format("*({})&{}", spelled(pointer_to(unqualified(type))), variable);
}

std::string forwarding_body(const Definition& declared, const Definition& defined) {
  std::string call = fmt::format("{}({}", defined.symbol, kItem);
  for (std::size_t index = 0; const Declared& parameter : *declared.type.parameters) {
    call += ", " + reinterpreted(parameter_symbol(parameter, index), defined.type.parameters->at(index).type);
    ++index;
  }
  const Type& result = *declared.type.inner;
  if (result.is(Type::Kind::none)) return fmt::format(" {{ {}); }}", call);
  return fmt::format(" {{ auto result_cl0 = {}); return {}; }}", call, reinterpreted("result_cl0", result));
}

// A cast is no constant expression, so there is one only where the types differ.
std::string alias_of(const Definition& declared, const Definition& defined) {
  if (same(innermost(declared.type), innermost(defined.type))) return defined.symbol;
  Type type = declared.type;
  type.length = defined.type.length;
  return fmt::format("(*({})&{})", spelled(pointer_to(type)), defined.symbol);
}

}  // namespace

void Program::link() {
  std::multimap<std::string, const Definition*> exported;
  const auto definition_for = [&](const Definition& wanted) -> const Definition* {
    const auto [first, last] = exported.equal_range(wanted.place->text);
    for (auto entry = first; entry != last; ++entry) {
      const Definition& other = *entry->second;
      if (other.unit == wanted.unit) continue;
      if (is_same_across_units(other.type, wanted.type)) return &other;
      if (!other.is_overloadable && !wanted.is_overloadable)
        source::fail_at(*wanted.place,
                        fmt::format("'{}' has another type in another unit", wanted.place->text));
    }
    return nullptr;
  };
  for (const Definition* definition : defined_) {
    if (definition->is_internal) continue;
    const Definition* earlier = definition->is_inline ? nullptr : definition_for(*definition);
    // Samplers are constants, which headers define.
    if (earlier != nullptr && !earlier->is_inline && !definition->type.is(Type::Kind::sampler))
      source::fail_at(*definition->place,
                      fmt::format("'{}' is defined in two units", definition->place->text));
    exported.emplace(definition->place->text, definition);
  }
  for (Definition& declared : declared_) {
    const Definition* defined = declared.text || declared.is_internal ? nullptr : definition_for(declared);
    if (defined == nullptr) continue;
    declared.uses = {{defined, declared.place}};
    declared.may_wait = defined->may_wait;
    declared.is_kernel = false;
    declared.is_alias = !declared.type.is(Type::Kind::function);
    define(declared, declared.is_alias ? alias_of(declared, *defined) : forwarding_body(declared, *defined));
  }
}

}  // namespace polykern::translate
