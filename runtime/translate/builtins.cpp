#include "runtime/translate/builtins.hpp"

#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "runtime/translate/conversions.hpp"

namespace polykern::translate {
namespace {

std::string parameter_letters(const Builtin& builtin) {
  std::string letters(builtin.signature.substr(1));
  std::erase(letters, '?');
  return letters;
}

int lanes_of_call(const Builtin& builtin, const Expressions& arguments) {
  if (builtin.lanes != 0) return builtin.lanes;
  const std::string letters = parameter_letters(builtin);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type& type = arguments[i].type.is_pointer() ? *arguments[i].type.inner : arguments[i].type;
    if (type.is_vector() && core::contains("TSUIPJ", letters.substr(i, 1))) return type.lanes;
  }
  return 1;
}

// `argument` lends a pointer its qualifiers, since the built-ins take every address space.
Type type_of_letter(char letter, const Builtin& builtin, const Type& type, const Type& argument,
                    int last_lanes) {
  const std::size_t bytes = size_of(type.element);
  const auto pointer = [&](const Type& target) {
    return pointer_to(
        qualified(target, argument.is_pointer() ? innermost(*argument.inner).qualifiers : Qualifiers()));
  };
  // clang-format off
  switch (letter) {
    case 'T': return type;
    case 't': return number_type(type.element);
    case 'X': return builtin.result;
    case 'S': return mask_type(type);
    case 'U': return number_type(integer_of_size(bytes, false), type.lanes);
    case 'W': return number_type(integer_of_size(2 * bytes, type.is_signed()), type.lanes);
    case 'I': return number_type(DType::i32, type.lanes);
    case 'B': return type.is_vector() ? mask_type(type) : int_type();
    case 'P': return pointer(type);
    case 'p': return pointer(number_type(type.element));
    case 'J': return pointer(number_type(DType::i32, type.lanes));
    case 'h': return pointer(number_type(DType::f16));
    case 'x': return pointer({});
    case 'R': return number_type(type.element, last_lanes);
    case 'M': return number_type(integer_of_size(bytes, false), last_lanes);
    case 'b': return bool_type();
    case 'i': return int_type();
    case 'u': return number_type(DType::u32);
    case 'z': return size_type();
    case 'q': return number_type(DType::u32, 4);
    default: return {};
  }
  // clang-format on
}

bool takes_lanes(const Builtin& builtin, int lanes, int last_lanes) {
  if (builtin.function == "cross") return lanes == 3 || lanes == 4;
  if (builtin.signature.front() == 'R') return lanes > 1 && last_lanes > 1;
  return lanes == 1 || !builtin.function.starts_with("atomic");
}

bool has_any_prefix(std::string_view name, std::string_view prefixes) {
  return std::ranges::any_of(core::words(prefixes),
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

}  // namespace

BuiltinOverloads::BuiltinOverloads(const std::string& name, const Expressions& arguments)
    : families_(builtins_named(name)) {
  const int last_lanes = arguments.empty() ? 1 : arguments.back().type.lanes;
  for (std::size_t family = 0; family < families_.size(); ++family) {
    const Builtin& builtin = families_[family];
    const std::string letters = parameter_letters(builtin);
    const std::size_t required = std::min(builtin.signature.find('?') - 1, letters.size());
    if (arguments.size() < required || arguments.size() > letters.size()) continue;
    const int lanes = lanes_of_call(builtin, arguments);
    if (!takes_lanes(builtin, lanes, last_lanes)) continue;
    for (std::size_t index = 0; index < std::max<std::size_t>(builtin.elements.size(), 1); ++index) {
      const Type type = builtin.elements.empty() ? Type() : number_type(builtin.elements[index], lanes);
      Overload& overload = overloads_.emplace_back();
      overload.result = type_of_letter(builtin.signature.front(), builtin, type, {}, last_lanes);
      for (std::size_t i = 0; i < arguments.size(); ++i)
        overload.parameters.push_back(
            type_of_letter(letters[i], builtin, type, arguments[i].type, last_lanes));
      instances_.push_back({family, type});
    }
  }
}

std::optional<std::size_t> BuiltinOverloads::likeliest(std::span<const std::size_t> tied,
                                                       const Expressions& arguments) const {
  const std::string letters = parameter_letters(families_[instances_[tied.front()].family]);
  std::optional<DType> usual;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (letters[i] != 'T') continue;
    if (!arguments[i].type.is_arithmetic()) return {};
    usual = std::max(usual.value_or(DType::i8), arguments[i].type.element);
  }
  for (const DType element :
       {usual.value_or(DType::f32), promoted(number_type(usual.value_or(DType::f32))).element}) {
    for (const std::size_t index : tied) {
      if (instances_[index].type.element == element) return index;
    }
  }
  if (usual >= DType::f16 && !instances_[tied.front()].type.is_real()) return {};
  return tied.front();
}

Expression BuiltinOverloads::call(std::size_t index, Expressions arguments) const {
  const Builtin& builtin = family(index);
  const Type& type = instances_[index].type;
  const Overload& overload = overloads_[index];
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = operand_as(std::move(arguments[i]), overload.parameters[i]);
  if (builtin.function == "convert" && !type.is_vector() &&
      builtin.template_arguments.ends_with("false, cl::usual"))
    return converted(std::move(arguments[0]), overload.result);

  std::string function = "cl::" + builtin.function;
  if (type.is_arithmetic())
    function += fmt::format("<{}{}>", spelled(builtin.form < Form::whole ? number_type(type.element) : type),
                            builtin.template_arguments);
  if (builtin.form == Form::second_result)
    function = fmt::format("cl::with_second_result<{}, {}>", function, spelled(type));
  if (type.is_vector() && builtin.form <= Form::test)
    function = fmt::format("cl::{}<{}>", builtin.form == Form::test ? "test_lanes" : "lanewise", function);
  Expression call = call_of(overload.result, function, arguments, builtin.form == Form::item ? kItem : "");
  const bool is_query = builtin.function.starts_with("get_");
  call.has_effects |= builtin.form == Form::second_result || (builtin.form >= Form::effect && !is_query);
  return call;
}

std::string_view refused_family(std::string_view name) {
  if (has_any_prefix(
          name,
          "read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe "
          "get_pipe_ is_valid_reserve_id work_group_reserve_ work_group_commit_ sub_group_reserve_ "
          "sub_group_commit_ CLK_NULL_RESERVE_ID"))
    return "the pipe function";
  if (has_any_prefix(
          name,
          "enqueue_kernel enqueue_marker get_default_queue get_kernel_ ndrange_ create_user_event "
          "retain_event release_event is_valid_event set_user_event_status capture_event_profiling_info "
          "CLK_ENQUEUE_ CLK_NULL_QUEUE CLK_NULL_EVENT CLK_SUCCESS"))
    return "the device-side enqueue function";
  if (has_any_prefix(name,
                     "intel_ amd_ arm_ qcom_ img_ CLK_AVC_ __builtin_amdgcn_ __builtin_IB_ __ockl_ __nvvm_"))
    return "the vendor's extension";
  return {};
}

}  // namespace polykern::translate
