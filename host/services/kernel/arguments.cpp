#include "host/services/kernel/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/services/kernel/values.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/launch_checks.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

using source::Parameter;
using source::ParameterKind;

bool is_image(const Parameter& parameter) { return parameter.kind == ParameterKind::image; }

// Takes the last field off the text. File names come first, so they may hold colons.
std::string take_last(std::string& text, std::string_view form) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) throw InputError(fmt::format("the form is {}", form));
  std::string field = text.substr(colon + 1);
  text.erase(colon);
  return field;
}

void require_type(DType given, const Parameter& parameter) {
  const DType wanted = parameter.element;
  const bool as_pairs =
      (given == DType::c64 && wanted == DType::f32) || (given == DType::c128 && wanted == DType::f64);
  if (given != wanted && wanted != DType::opaque && !(as_pairs && parameter.lanes == 2))
    throw InputError(fmt::format("it needs {}, not {}", name_of(wanted), name_of(given)));
}

AnyArray zeros(const std::string& type_name, const std::string& shape, const Parameter& parameter,
               const ArgumentContext& context) {
  const std::optional<DType> type = dtype_named(core::lower_case(type_name));
  if (!type || *type == DType::opaque)
    throw InputError(fmt::format("\"{}\" is none of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64", type_name));
  require_type(*type, parameter);
  return {*type, parse_shape(shape, context.names)};
}

AnyArray read_array(const std::string& file, Slot& slot, const ArgumentContext& context) {
  const Parameter& parameter = slot.parameter;
  if (io::is_typed_array_file(file)) {
    const std::variant<AnyArray, io::Records> stored = io::load_array_or_records(file);
    if (const auto* array = std::get_if<AnyArray>(&stored)) {
      require_type(array->dtype(), parameter);
      return *array;
    }
    const auto& records = std::get<io::Records>(stored);
    require_same_layout(records, parameter);
    if (parameter.fields.empty() && context.on_notice)
      context.on_notice(
          fmt::format("the fields of {} are not checked: the layout of {} is left to the compiler", file,
                      parameter.name));
    slot.descr = records.descr;
    return records.bytes;
  }
  if (is_image(parameter)) return io::load_table(file, {DType::f32, context.on_notice});
  if (parameter.element == DType::opaque)
    throw InputError("structs are read from a .npy file: of records, or of any type as bytes");
  return load(file, {parameter.element, context.on_notice});
}

std::uint64_t seed_for(const std::string& key, std::uint64_t seed) {
  for (const unsigned char letter : key) seed = random_bits(seed, letter);
  return seed;
}

AnyArray bind_array(Slot& slot, const std::string& form, std::string rest, const ArgumentContext& context) {
  const Parameter& parameter = slot.parameter;
  slot.role = Slot::Role::input;
  if (form == "null" && rest.empty() && !is_image(parameter))  // an empty array is passed as a null pointer
    return {parameter.element == DType::opaque ? DType::u8 : parameter.element, Shape{0}};
  if (form == "in") return read_array(rest, slot, context);
  if (form == "inout") {
    slot.role = Slot::Role::updated;
    slot.file = take_last(rest, "inout:FILE:OUTFILE");
    return read_array(rest, slot, context);
  }
  if (form == "out") {
    slot.role = Slot::Role::output;
    const std::string shape = take_last(rest, "out:FILE:TYPE:SHAPE");
    const std::string type = take_last(rest, "out:FILE:TYPE:SHAPE");
    slot.file = rest;
    return zeros(type, shape, parameter, context);
  }
  if (form == "scratch") {
    slot.role = Slot::Role::scratch;
    const std::string shape = take_last(rest, "scratch:TYPE:SHAPE");
    return zeros(rest, shape, parameter, context);
  }
  if (form != "random") throw InputError("it needs an array: in:, out:, inout:, random:, scratch: or null");
  const std::string bounds = std::ranges::count(rest, ':') > 1 ? take_last(rest, "") : "";
  const std::string shape = take_last(rest, "random:TYPE:SHAPE[:LO..HI]");
  const AnyArray blank = zeros(rest, shape, parameter, context);
  return random_values(blank.dtype(), blank.shape(), bounds, seed_for(slot.key, context.seed), context.names);
}

Argument bind(Slot& slot, const std::string& text, const ArgumentContext& context) {
  const Parameter& parameter = slot.parameter;
  const std::string form = text.substr(0, text.find(':'));
  const std::string rest = text.substr(std::min(form.size() + 1, text.size()));
  const auto require_form = [&](std::string_view wanted, std::string_view example) {
    if (form != wanted) throw InputError(fmt::format("it needs {}:{}", wanted, example));
  };
  if (parameter.kind == ParameterKind::local) {
    require_form("local", "BYTES");
    return local(parse_size(rest, context.names));
  }
  if (parameter.kind == ParameterKind::sampler) {
    require_form("sampler", "nearest,clamp_to_edge or the like");
    return parse_sampler(rest);
  }
  if (parameter.kind == ParameterKind::value) {
    if (parameter.element != DType::opaque) return parse_value(text, parameter, context.names);
    require_form("in", "FILE.npy, with the struct's bytes");
    const HostView<const std::byte> bytes = read_array(rest, slot, context).read_bytes();
    return {std::span(bytes.data(), bytes.size()), DType::opaque};
  }

  const AnyArray array = bind_array(slot, form, rest, context);
  const Argument argument(array, slot.is_writable() ? Access::inout : Access::in);
  if (is_image(parameter)) {
    ImageFormat format = parameter.image;
    format.normalized = context.reads_as_floats(parameter.name);
    return image(argument, format);
  }
  if (const std::string why = core::objection_to_layout(array, parameter); !why.empty())
    throw InputError("it " + why);
  if (parameter.bytes != 0 && array.size_bytes() % parameter.bytes != 0)
    throw InputError(fmt::format("{} bytes are not a whole number of its {}-byte elements",
                                 array.size_bytes(), parameter.bytes));
  return argument;
}

}  // namespace

std::vector<std::string> keys_of(const std::vector<std::string>& texts) {
  std::vector<std::string> keys;
  for (auto text = texts.begin(); text != texts.end(); ++text)
    keys.push_back(fmt::format("{}#{}", *text, std::count(texts.begin(), text, *text)));
  return keys;
}

std::vector<Slot> bind_arguments(const source::KernelSignature& kernel, const std::vector<std::string>& texts,
                                 const ArgumentContext& context) {
  const std::vector<Parameter>& parameters = kernel.parameters;
  if (texts.size() != parameters.size()) {
    throw InputError(fmt::format(
        "{} takes {} arguments, not {}: {}", describe(kernel), parameters.size(), texts.size(),
        texts.size() < parameters.size() ? parameters[texts.size()].name + " has none"
                                         : '"' + texts[parameters.size()] + "\" is one too many"));
  }
  const std::vector<std::string> keys = keys_of(texts);
  std::vector<Slot> slots;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    Slot& slot = slots.emplace_back(Slot{parameters[index], keys[index]});
    try {
      slot.argument = bind(slot, texts[index], context);
    } catch (const InputError& error) {
      throw InputError(fmt::format("argument {} of {} ({} {}) cannot be \"{}\": {}", index + 1, kernel.name,
                                   slot.parameter.type, slot.parameter.name, texts[index], error.what()));
    }
  }
  return slots;
}

std::size_t index_of(const source::KernelSignature& kernel, const std::string& name) {
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    if (kernel.parameters[index].name == name || std::to_string(index + 1) == name) return index;
  }
  throw InputError(fmt::format("{} has no parameter \"{}\"", describe(kernel), name));
}

std::string describe(const source::KernelSignature& kernel) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : kernel.parameters)
    parameters.push_back(parameter.type + ' ' + parameter.name);
  return fmt::format("{}({})", kernel.name, core::joined(parameters));
}

std::vector<std::string> blank_arguments(const source::KernelSignature& kernel) {
  std::vector<std::string> blanks;
  for (const Parameter& parameter : kernel.parameters) {
    std::string blank = fmt::format("in:{}.npy", parameter.name);
    if (parameter.kind == ParameterKind::local) {
      blank = "local:BYTES";
    } else if (parameter.kind == ParameterKind::sampler) {
      blank = "sampler:nearest,clamp_to_edge";
    } else if (parameter.kind == ParameterKind::value) {
      if (parameter.element != DType::opaque)
        blank = core::joined(std::vector<std::string>(parameter.lanes, parameter.name), ",");
    } else if (parameter.access == source::Access::read_write && parameter.may_read && parameter.may_write) {
      blank = fmt::format("inout:{0}.npy:{0}_out.npy", parameter.name);
    } else if (parameter.access != source::Access::read_only && parameter.may_write) {
      blank = fmt::format("out:{}.npy:{}:SHAPE", parameter.name,
                          parameter.element == DType::opaque ? "TYPE" : name_of(parameter.element));
    }
    blanks.push_back(blank);
  }
  return blanks;
}

}  // namespace polykern::services
