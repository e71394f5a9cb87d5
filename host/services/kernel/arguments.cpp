#include "host/services/kernel/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/services/kernel/images.hpp"
#include "host/services/kernel/inputs.hpp"
#include "host/services/kernel/structs.hpp"
#include "host/services/kernel/values.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/image_layout.hpp"
#include "runtime/core/launch_checks.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

using source::Parameter;
using source::ParameterKind;

// Takes the last field off the text. File names come first, so they may hold colons.
std::string take_last(std::string& text, std::string_view form) {
  const std::size_t colon = last_colon(text);
  if (colon == std::string::npos) throw InputError(fmt::format("the form is {}", form));
  std::string field = text.substr(colon + 1);
  text.erase(colon);
  return field;
}

// From TYPE:SHAPE, or from SHAPE alone in the parameter's type.
AnyArray zeros(const std::string& type, const std::string& shape, const Slot& slot,
               const ArgumentContext& context) {
  const Parameter& parameter = slot.parameter;
  if (!type.empty()) return {parse_element_type(type, parameter), parse_shape(shape, context.names)};
  if (dtype_named(core::lower_case(shape))) throw InputError("a SHAPE must follow the type");
  if (slot.is_image()) throw InputError("an image needs TYPE:SHAPE, such as u8:480x640x4");
  const Shape extents = parse_shape(shape, context.names);
  return parameter.element == DType::opaque ? AnyArray(DType::u8, shape_as_bytes(extents, parameter))
                                            : AnyArray(parameter.element, extents);
}

bool is_struct_text(const std::string& text, const Parameter& parameter) {
  return parameter.element == DType::opaque && parameter.kind != ParameterKind::image && text != "null" &&
         (text.starts_with('{') || !core::contains(text, ":"));
}

std::uint64_t seed_for(const std::string& key, std::uint64_t seed) {
  for (const unsigned char letter : key) seed = random_bits(seed, letter);
  return seed;
}

AnyArray bind_array(Slot& slot, const std::string& form, std::string rest, const ArgumentContext& context) {
  const Parameter& parameter = slot.parameter;
  slot.role = Slot::Role::input;
  if (form == "null" && rest.empty() && !slot.is_image())  // an empty array is passed as a null pointer
    return {parameter.element == DType::opaque ? DType::u8 : parameter.element, Shape{0}};
  if (form == "in") return read_input(InputText(rest), slot, context);
  if (form == "inout") {
    slot.role = Slot::Role::updated;
    slot.file = take_last(rest, "inout:FILE:OUTFILE");
    return read_input(InputText(rest), slot, context);
  }
  if (form == "out") {
    slot.role = Slot::Role::output;
    const std::string shape = take_last(rest, "out:FILE:TYPE:SHAPE");
    const std::string type = last_colon(rest) != std::string::npos ? take_last(rest, "") : "";
    slot.file = rest;
    return zeros(names_samples(type, slot.file, parameter) ? "" : type, shape, slot, context);
  }
  if (form == "scratch") {
    slot.role = Slot::Role::scratch;
    const std::string shape = core::contains(rest, ":") ? take_last(rest, "") : std::exchange(rest, "");
    return zeros(rest, shape, slot, context);
  }
  if (form != "random")
    throw InputError("it needs an array: in:, out:, inout:, random:, scratch:, same: or null");
  const std::string bounds = std::ranges::count(rest, ':') > 1 ? take_last(rest, "") : "";
  const std::string shape = take_last(rest, "random:TYPE:SHAPE[:LO..HI]");
  const AnyArray blank = zeros(rest, shape, slot, context);
  return random_values(blank.dtype(), blank.shape(), bounds, seed_for(slot.key, context.seed), context.names);
}

bool could_pack_pixels(const Parameter& parameter) {
  return (parameter.element == DType::u32 || parameter.element == DType::i32) && parameter.lanes == 1;
}

// A PNG of u8, for a pointer to 32-bit integers.
bool packs_pixels(const std::string& text, const Parameter& parameter) {
  return could_pack_pixels(parameter) && core::contains(core::lower_case(text) + ':', ".png:u8:");
}

// Beside an argument whose pixels are packed, a sample in each integer is seldom what is meant.
void require_stated_packing(const std::string& text, const Parameter& parameter) {
  const std::string file = ArgumentFiles(text).input;
  const std::string type(name_of(parameter.element));
  if (!could_pack_pixels(parameter) || !io::is_png(file) || packs_pixels(text, parameter) ||
      core::contains(core::lower_case(text) + ':', ".png:" + type + ':'))
    return;
  throw InputError(
      fmt::format("another argument has a whole pixel in each integer, so say what this one has: "
                  "{0}:u8 for a pixel in each, or {0}:{1} for one channel in each",
                  file, type));
}

AnyArray bind_packed_pixels(Slot& slot, const std::string& form, const std::string& rest,
                            const ArgumentContext& context) {
  Slot as_uchar4{{.element = DType::u8, .lanes = 4, .bytes = 4}};
  const AnyArray channels = bind_array(as_uchar4, form, rest, context);
  slot.role = as_uchar4.role;
  slot.file = as_uchar4.file;
  slot.packs_pixels = true;
  return packed_pixels(channels, slot.parameter.element);
}

Argument bind_image(Slot& slot, const std::string& form, const std::string& rest,
                    const ArgumentContext& context) {
  const bool is_packed = slot.format.packing != ImageFormat::Packing::none;
  const AnyArray array = bind_array(slot, form, rest, context);
  if (is_packed && io::is_png(slot.file)) throw InputError("a PNG cannot hold a packed image");
  Argument argument = image({array, slot.is_writable() ? Access::inout : Access::in}, slot.format);
  core::image_layout(argument);  // throws if the array does not suit
  return argument;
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
  if (is_struct_text(text, parameter)) {
    const std::vector<std::uint8_t> bytes = parse_struct(text, parameter, context.names, context.on_notice);
    if (parameter.kind == ParameterKind::value) return {std::as_bytes(std::span(bytes)), DType::opaque};
    slot.role = Slot::Role::input;
    return {Array<std::uint8_t>::copy_of(bytes), slot.is_writable() ? Access::inout : Access::in};
  }
  if (parameter.kind == ParameterKind::value) {
    if (parameter.element != DType::opaque) return parse_value(text, parameter, context.names);
    require_form("in", "FILE, with the struct's bytes, or its fields in braces");
    const HostView<const std::byte> bytes = read_input(InputText(rest), slot, context).read_bytes();
    return {std::span(bytes.data(), bytes.size()), DType::opaque};
  }
  if (slot.is_image()) return bind_image(slot, form, rest, context);
  if (text.starts_with(kSameArray)) return 0;  // see `link_same_array`

  const AnyArray array = packs_pixels(text, parameter) ? bind_packed_pixels(slot, form, rest, context)
                                                       : bind_array(slot, form, rest, context);
  const Argument argument(array, slot.is_writable() ? Access::inout : Access::in);
  if (const std::string why = core::objection_to_layout(array, parameter); !why.empty())
    throw InputError("it " + why);
  if (parameter.bytes != 0 && array.size_bytes() % parameter.bytes != 0)
    throw InputError(fmt::format("{} bytes are not a whole number of its {}-byte elements",
                                 array.size_bytes(), parameter.bytes));
  return argument;
}

// For "same:PARAM", once every other slot has its array.
void link_same_array(std::vector<Slot>& slots, std::size_t index, std::size_t owner) {
  const Slot& other = slots[owner];
  if (!other.is_array() || other.is_image())
    throw InputError(fmt::format("{} is given no buffer of its own", other.parameter.name));
  if (slots[index].parameter.access != source::Access::read_only && !other.is_writable())
    throw InputError(fmt::format("the kernel may write it, so give it the array, and {} same:{}",
                                 other.parameter.name, slots[index].parameter.name));
  slots[index].same_as = owner;
}

// Such as "a=X,b=X". Braces are quoted, since a shell would expand them.
std::string blank_struct(const Parameter& parameter) {
  std::vector<std::string> fields;
  for (const source::Field& field : parameter.fields) {
    const bool repeats = std::ranges::count(parameter.fields, field.name, &source::Field::name) > 1;
    if (repeats) return "'{FIELD,FIELD...}'";
    fields.push_back(field.name + (field.count == 1 ? "=X" : fmt::format("='{{{} NUMBERS}}'", field.count)));
  }
  return core::joined(fields, ",");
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
  bool has_packed_pixels = false;
  for (std::size_t index = 0; index < texts.size(); ++index)
    has_packed_pixels = has_packed_pixels || packs_pixels(texts[index], parameters[index]);
  std::vector<Slot> slots;
  const auto for_each_argument = [&](const auto& action) {
    for (std::size_t index = 0; index < texts.size(); ++index) {
      try {
        action(index);
      } catch (const InputError& error) {
        throw InputError(fmt::format("argument {} of {} ({} {}) cannot be \"{}\": {}", index + 1, kernel.name,
                                     parameters[index].type, parameters[index].name, texts[index],
                                     error.what()));
      }
    }
  };
  for_each_argument([&](std::size_t index) {
    Slot& slot = slots.emplace_back(Slot{parameters[index], keys[index]});
    if (slot.is_image()) slot.format = context.image_formats.at(index);
    if (has_packed_pixels) require_stated_packing(texts[index], slot.parameter);
    slot.argument = bind(slot, texts[index], context);
  });
  for_each_argument([&](std::size_t index) {
    if (texts[index].starts_with(kSameArray))
      link_same_array(slots, index, index_of(kernel, texts[index].substr(kSameArray.size())));
  });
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
      if (!parameter.fields.empty()) blank = blank_struct(parameter);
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
