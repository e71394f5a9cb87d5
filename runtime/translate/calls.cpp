#include <cmath>

#include "runtime/core/text.hpp"
#include "runtime/translate/builtins.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {
namespace {

constexpr std::string_view kBuiltinPrefix = "__builtin_";

Overload overload_of(const Definition& function) {
  Overload overload{unqualified(*function.type.inner), {}};
  for (const Declared& parameter : *function.type.parameters) overload.parameters.push_back(parameter.type);
  return overload;
}

bool is_builtin_name(const std::string& name) { return name == "printf" || !builtins_named(name).empty(); }

Needs needs_of_builtin(std::string_view name, const Builtin& builtin) {
  const bool is_collective = builtin.part == Builtin::Part::collectives;
  const bool is_barrier = name.ends_with("barrier") || name == "wait_group_events";
  // Exchanges make locks, and C11's atomics take a memory order.
  const bool orders =
      name.ends_with("xchg") || (name.starts_with("atomic_") && core::contains(builtin.signature, "?"));
  const bool sees_only_range = name.starts_with("get_global_") || name.ends_with("_local_size") ||
                               name == "get_num_groups" || name == "get_work_dim";
  return {.collectives = is_collective,
          .synchronizes = is_barrier || name.ends_with("_fence") || orders || name.starts_with("work_group_"),
          .waits = is_barrier || (is_collective && !name.starts_with("get_")),
          .sees_group = builtin.form == Builtin::Form::item && !sees_only_range};
}

/// One of clang's integer built-ins, which take and give other types than OpenCL's.
struct IntegerBuiltin {
  std::string_view name;
  std::string_view function;  ///< In the prelude.
  DType operand;
  DType result = DType::i32;
  std::size_t operand_count = 1;
};

constexpr IntegerBuiltin kIntegerBuiltins[] = {{"abs", "abs", DType::i32},
                                               {"labs", "abs", DType::i64, DType::i64},
                                               {"clz", "clz", DType::u32},
                                               {"clzl", "clz", DType::u64},
                                               {"clzll", "clz", DType::u64},
                                               {"ctz", "ctz", DType::u32},
                                               {"ctzl", "ctz", DType::u64},
                                               {"ctzll", "ctz", DType::u64},
                                               {"popcount", "popcount", DType::u32},
                                               {"popcountl", "popcount", DType::u64},
                                               {"popcountll", "popcount", DType::u64},
                                               {"ffs", "first_set", DType::u32},
                                               {"bswap16", "bytes_reversed", DType::u16, DType::u16},
                                               {"bswap32", "bytes_reversed", DType::u32, DType::u32},
                                               {"bswap64", "bytes_reversed", DType::u64, DType::u64},
                                               {"rotateleft32", "rotate", DType::u32, DType::u32, 2},
                                               {"rotateleft64", "rotate", DType::u64, DType::u64, 2}};

Expression integer_builtin_call(const IntegerBuiltin& builtin, Expressions operands) {
  if (operands.size() != builtin.operand_count) reject_call(builtin.name, operands);
  const Type type = number_type(builtin.operand);
  for (Expression& operand : operands) operand = converted(std::move(operand), type);
  const std::string function = fmt::format("cl::{}<{}>", builtin.function, spelled(type));
  return converted(call_of({Type::Kind::foreign}, function, operands), number_type(builtin.result));
}

/// The OpenCL function and type that one such as clang's `__builtin_fabsf` stands for.
std::optional<std::pair<std::string, Type>> clang_builtin(std::string_view name) {
  if (!name.starts_with(kBuiltinPrefix)) return {};
  name.remove_prefix(kBuiltinPrefix.size());
  const std::string whole(name);
  if (is_builtin_name(whole)) return std::pair(whole, Type());
  const std::string stem = whole.substr(0, whole.size() - 1);
  if (name.ends_with('f') && is_builtin_name(stem)) return std::pair(stem, number_type(DType::f32));
  return {};
}

}  // namespace

Expression Parser::call(const Node& callee, Cursor in) {
  if (std::optional<Expression> result = compiler_builtin(callee, in)) return *result;
  std::string name = callee.text;
  const Symbol* symbol = scopes_.find(name);
  // A prototype of a built-in, which some files carry, changes nothing.
  if (symbol != nullptr && !defined_functions_.contains(name) &&
      (is_builtin_name(name) || !refused_family(name).empty()))
    symbol = nullptr;
  if (const std::string_view family = refused_family(name); symbol == nullptr && !family.empty())
    throw Refusal(fmt::format("{} '{}'", family, name));
  Expressions arguments = expression_list(in);
  place_ = &callee;
  const std::vector<Definition*> own = symbol != nullptr ? symbol->definitions : std::vector<Definition*>();
  if (own.size() == 1 && !own[0]->is_overloadable &&
      (!is_builtin_name(name) || own[0]->type.parameters->size() == arguments.size()))
    return call_defined(*own[0], std::move(arguments));
  if (const auto meant = own.empty() ? clang_builtin(name) : std::nullopt) {
    name = meant->first;
    if (meant->second.is_arithmetic() && !arguments.empty())
      arguments[0] = converted(arguments[0], meant->second);
  }

  const BuiltinOverloads builtins(name, arguments);
  std::vector<Overload> overloads;
  for (const Definition* function : own) overloads.push_back(overload_of(*function));
  overloads.insert(overloads.end(), builtins.overloads().begin(), builtins.overloads().end());
  std::vector<std::size_t> best = best_overloads(overloads, arguments);
  if (best.size() == 1 && best[0] < own.size()) return call_defined(*own[best[0]], std::move(arguments));
  if (!best.empty() && best[0] >= own.size()) {
    for (std::size_t& index : best) index -= own.size();
    if (const std::optional<std::size_t> index =
            best.size() == 1 ? best[0] : builtins.likeliest(best, arguments)) {
      const Needs needs = needs_of_builtin(name, builtins.family(*index));
      if (current_ != nullptr) current_->needs.add(needs);
      Expression result = builtins.call(*index, std::move(arguments));
      return needs.waits ? marked(std::move(result)) : result;
    }
  }
  if (std::optional<Expression> result = special_builtin(name, arguments)) return *result;
  // C compilers pass a pointer of another type with a warning, if nothing else fits.
  const auto has_count = [&](const Definition* function) {
    return function->type.parameters->size() == arguments.size();
  };
  if (best.empty() && std::ranges::count_if(own, has_count) == 1)
    return call_defined(**std::ranges::find_if(own, has_count), std::move(arguments));
  const bool takes_image = !arguments.empty() && arguments[0].type.is(Type::Kind::image);
  if (!own.empty() || is_builtin_name(name) || takes_image) reject_call(name, arguments);
  if (defined_functions_.contains(name))
    throw Mistake(fmt::format("'{}' is called before it is declared", name));

  // It may be one of the target's own, such as __cvta_generic_to_shared.
  if (current_ != nullptr) current_->calls_foreign = true;
  if (name.starts_with("__builtin_mem")) name.erase(0, kBuiltinPrefix.size());
  Expression foreign = call_of({Type::Kind::foreign}, name, arguments);
  foreign.has_effects = true;
  return foreign;
}

Expression Parser::call_defined(Definition& function, Expressions arguments) {
  const std::string& name = function.place->text;
  if (current_ != nullptr) current_->uses.emplace_back(&function, place_);
  if (!refused_part(function.type).empty())
    throw Refusal(fmt::format("the function '{}' ({})", name, function.refusal));
  const Overload overload = overload_of(function);
  if (overload.parameters.size() != arguments.size())
    throw Mistake(
        fmt::format("'{}' takes {} arguments, not {}", name, overload.parameters.size(), arguments.size()));
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = converted(std::move(arguments[i]), overload.parameters[i]);
  Expression result = call_of(overload.result, function.symbol, arguments, kItem);
  result.has_effects = true;
  return function.may_wait || !function.text ? marked(std::move(result)) : result;
}

Expression Parser::marked(Expression call) {
  if (current_ != nullptr) current_->may_wait = true;
  if (marks_places_ && body_ != nullptr) {
    call.text = fmt::format("cl::at_place({}, {{{}{}}}, CL_LAMBDA() {{ return {}; }})", kItem, body_->turns,
                            program_.next_site(), call.text);
  }
  return call;
}

// Those whose arguments are not all values.
std::optional<Expression> Parser::compiler_builtin(const Node& name, Cursor in) {
  if (!name.text.starts_with(kBuiltinPrefix)) return {};
  const std::string_view what = std::string_view(name.text).substr(kBuiltinPrefix.size());
  const Type real = number_type(what.ends_with('f') && what != "inf" ? DType::f32 : DType::f64);
  if (what == "huge_valf" || what == "huge_val" || what == "inff" || what == "inf")
    return constant_of(real, HUGE_VAL);
  if (what == "nanf" || what == "nan") return constant_of(real, std::numeric_limits<double>::quiet_NaN());
  if (const auto* builtin = std::ranges::find(kIntegerBuiltins, what, &IntegerBuiltin::name);
      builtin != std::end(kIntegerBuiltins))
    return integer_builtin_call(*builtin, expression_list(in));
  if (what == "offsetof") return offset_of(in);
  if (what == "expect") return converted(assignment_expression(in), number_type(DType::i64));
  if (what == "constant_p") return int_constant(value_of(whole_expression(in)).value ? 1 : 0);
  if (what == "assume" || what == "unreachable" || what == "prefetch") return converted(int_constant(0), {});
  if (what != "astype" && what != "convertvector") return {};
  const Expressions operand{value_of(assignment_expression(in))};
  in.expect(",");
  const Type type = unqualified(type_name(in));
  if (what == "astype") return with_bits_as(operand[0], type);
  const BuiltinOverloads conversions("convert_" + described(type), operand);
  const std::vector<std::size_t> best = best_overloads(conversions.overloads(), operand);
  if (best.size() != 1) reject_call(name.text, operand);
  return conversions.call(best[0], operand);
}

std::optional<Expression> Parser::special_builtin(const std::string& name, const Expressions& arguments) {
  if (name == "printf") return printf_call(arguments);
  if (const Symbol* type = name.starts_with("as_") ? scopes_.find(name.substr(3)) : nullptr;
      type != nullptr && type->kind == Symbol::Kind::type && type->expression.type.is_arithmetic()) {
    if (arguments.size() != 1) reject_call(name, arguments);
    return with_bits_as(arguments[0], type->expression.type);
  }
  if (name == "to_global" || name == "to_local" || name == "to_private") {
    if (arguments.size() != 1 || !arguments[0].type.is_pointer()) reject_call(name, arguments);
    Type target = *arguments[0].type.inner;
    target.qualifiers.space = name == "to_global"  ? Space::global
                              : name == "to_local" ? Space::local
                                                   : Space::other;
    return call_of(pointer_to(target), "cl::" + name, arguments);
  }
  return image_call(name, arguments);
}

Expression Parser::offset_of(Cursor in) {
  Type type = type_name(in);
  in.expect(",");
  std::size_t offset = 0;
  do {
    for (const std::size_t index : path_to_member(type, in.expect_name().text)) {
      offset += type.record->members[index].offset;
      type = Type(type.record->members[index].type);
    }
    while (in.peek() == "[" && type.is_array()) {
      Cursor index = in.enter("[");
      type = Type(*type.inner);
      offset += integer_constant(index) * bytes_in(type);
    }
  } while (in.accept("."));
  in.expect_end();
  return constant_of(size_type(), static_cast<std::int64_t>(offset));
}

}  // namespace polykern::translate
