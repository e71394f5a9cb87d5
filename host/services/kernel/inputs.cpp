#include "host/services/kernel/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/picture.hpp"
#include "host/io/png_reader.hpp"
#include "host/io/raw.hpp"
#include "host/services/kernel/images.hpp"
#include "host/services/kernel/values.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/image_layout.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// What the text and the parameter ask of a file.
struct Wanted {
  std::optional<DType> type;
  std::optional<Shape> shape;
};

void require_type(DType given, const source::Parameter& parameter) {
  const DType wanted = parameter.element;
  const bool as_pairs = core::is_complex(given) && core::part_of(given) == wanted;
  if (given != wanted && wanted != DType::opaque && !(as_pairs && parameter.lanes == 2))
    throw InputError(fmt::format("it needs {}, not {}", name_of(wanted), name_of(given)));
}

AnyArray read_raw(const std::string& file, const Wanted& wanted, const Slot& slot) {
  if (slot.is_image() && (!wanted.type || (!wanted.shape && core::image_rank(slot.format) > 1)))
    throw InputError("a .bin file tells neither type nor shape: the form is in:FILE:TYPE:SHAPE");
  if (wanted.type || !wanted.shape) return io::load_raw(file, wanted.type.value_or(DType::u8), wanted.shape);
  return io::load_raw(file, DType::u8, shape_as_bytes(*wanted.shape, slot.parameter));
}

// A picture's rows may be divided among slices or layers, or joined into one, but never cut elsewhere.
std::size_t channels_in(const Shape& shape, const std::string& file, const io::PictureShape& stored) {
  const std::size_t pixels = stored.height * stored.width;
  const std::size_t size = core::checked_bytes(shape, 1);
  const std::size_t channels = size / pixels;
  const bool has_channel_axis = shape.size() > 1 && shape.back() == channels;
  const std::size_t row = shape[shape.size() - (has_channel_axis ? 2 : 1)];
  if (size % pixels == 0 && channels >= 1 && channels <= 4 && (has_channel_axis || channels == 1) &&
      (row == stored.width || row == pixels))
    return channels;
  throw InputError(fmt::format("{} has the shape {}x{}, with 1 to 4 channels; not {}", file, stored.height,
                               stored.width, core::describe(shape)));
}

Shape shape_for_image(const io::PictureShape& stored, const ImageFormat& format) {
  const bool has_order = format.order != ImageFormat::Order::by_shape;
  const std::size_t channels = has_order ? core::channels_of(format.order) : 4;
  if (core::image_rank(format) == 1) return {stored.height * stored.width, channels};
  if (core::image_rank(format) == 2) return {stored.height, stored.width, channels};
  return {1, stored.height, stored.width, channels};
}

Shape shape_for_buffer(const std::string& file, const io::PictureShape& stored,
                       const source::Parameter& parameter, const ArgumentContext& context) {
  if (parameter.lanes > 1 && parameter.lanes <= 4)
    return {stored.height, stored.width, parameter.bytes / size_of(parameter.element)};
  if (stored.channels == 1) return {stored.height, stored.width};
  context.notice(fmt::format("{} has {} channels, so {} gets the shape {}x{}x{}", file, stored.channels,
                             parameter.name, stored.height, stored.width, stored.channels));
  return {stored.height, stored.width, stored.channels};
}

AnyArray read_png(const std::string& file, Wanted wanted, const Slot& slot, const ArgumentContext& context) {
  if (slot.format.packing != ImageFormat::Packing::none) throw InputError("a PNG cannot hold a packed image");
  const AnyArray decoded = io::decode_png(file);
  const io::PictureShape stored = io::picture_shape(decoded.shape()).value();
  if (!wanted.shape) {
    wanted.shape = slot.is_image() ? shape_for_image(stored, slot.format)
                                   : shape_for_buffer(file, stored, slot.parameter, context);
  }
  // A depth image has no 8-bit format.
  if (!wanted.type && slot.format.order == ImageFormat::Order::depth) wanted.type = DType::u16;
  const std::size_t channels = channels_in(*wanted.shape, file, stored);
  const AnyArray picture = io::convert_picture(decoded, channels, {wanted.type, context.on_notice}, file);
  return (channels == 4 ? in_image_order(picture, slot.format.order) : picture).reshaped(*wanted.shape);
}

AnyArray read_typed(const std::string& file, Slot& slot, const ArgumentContext& context) {
  const source::Parameter& parameter = slot.parameter;
  const std::variant<AnyArray, io::Records> stored = io::load_array_or_records(file);
  if (const auto* array = std::get_if<AnyArray>(&stored)) {
    require_type(array->dtype(), parameter);
    return *array;
  }
  const auto& records = std::get<io::Records>(stored);
  require_same_layout(records, parameter);
  if (parameter.fields.empty()) {
    context.notice(fmt::format("the fields of {} are not checked: the layout of {} is left to the compiler",
                               file, parameter.name));
  }
  slot.descr = records.descr;
  return records.bytes;
}

AnyArray read_text(const std::string& file, std::optional<DType> type, const Slot& slot,
                   const ArgumentContext& context) {
  io::require_extension("read", io::without_gz(file),
                        {".npy", ".npz", ".csv", ".tsv", ".txt", ".bin", ".png"});
  if (!type && !slot.is_image())
    throw InputError("structs are read from a .bin file or a .npy file: of records, or of any type as bytes");
  const LoadOptions options{type.value_or(DType::f32), context.on_notice};
  return slot.is_image() && core::image_rank(slot.format) > 1 ? io::load_table(file, options)
                                                              : load(file, options);
}

// So that a file such as x.raw is refused for its extension. In an archive, a colon leads to an array's name.
std::size_t end_of_other_extension(const std::string& text) {
  if (core::contains(core::lower_case(text), ".npz:")) return std::string::npos;
  const std::size_t dot = text.find_last_of("./\\");
  return dot != std::string::npos && text[dot] == '.' ? text.find(':', dot) : std::string::npos;
}

// Such as "f33", where it is not the name of a size.
bool is_mistyped_type(const std::string& text, const source::Defines& names) {
  return text.size() > 1 && core::contains("iufc", text.substr(0, 1)) &&
         text.find_first_not_of("0123456789", 1) == std::string::npos && !integer_value(text, names);
}

}  // namespace

std::size_t last_colon(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0) return colon;
  const bool follows_one_letter = colon == 1 || text[colon - 2] == ':';
  const std::filesystem::path start = text.substr(colon - 1);
  if (!follows_one_letter || !start.has_root_name() || !start.is_absolute()) return colon;
  return colon == 1 ? std::string::npos : colon - 2;
}

InputText::InputText(const std::string& text) : file(text) {
  if (std::error_code unknown; std::filesystem::exists(text, unknown)) return;
  std::size_t end = 0;
  for (const std::string_view extension : io::argument_extensions()) {
    const std::size_t found = core::lower_case(text).rfind(std::string(extension) + ':');
    if (found != std::string::npos) end = std::max(end, found + extension.size());
  }
  if (end == 0) end = end_of_other_extension(text);
  if (end == std::string::npos) return;
  file = text.substr(0, end);
  shape = text.substr(end + 1);
  const std::size_t colon = shape.find(':');
  if (colon == std::string::npos && !dtype_named(core::lower_case(shape))) return;
  type = shape.substr(0, colon);
  shape.erase(0, colon == std::string::npos ? colon : colon + 1);
}

ArgumentFiles::ArgumentFiles(const std::string& text) {
  std::string rest = text.substr(text.find(':') + 1);
  if (text.starts_with("out:")) output = InputText(rest).file;
  if (const std::size_t colon = last_colon(rest); text.starts_with("inout:") && colon != std::string::npos) {
    output = rest.substr(colon + 1);
    rest.erase(colon);
  }
  if (text.starts_with("in:") || text.starts_with("inout:")) input = InputText(rest).file;
}

bool names_samples(const std::string& type, const std::string& file, const source::Parameter& parameter) {
  const DType element = parameter.element;
  return io::is_png(file) && core::lower_case(type) == "u8" &&
         (element == DType::f16 || element == DType::f32 || element == DType::f64);
}

DType parse_element_type(const std::string& name, const source::Parameter& parameter) {
  const std::optional<DType> type = dtype_named(core::lower_case(name));
  if (!type || *type == DType::opaque)
    throw InputError(fmt::format("\"{}\" is none of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64", name));
  require_type(*type, parameter);
  return *type;
}

AnyArray read_input(const InputText& input, Slot& slot, const ArgumentContext& context) {
  const std::string& file = input.file;
  Wanted wanted;
  if (slot.parameter.element != DType::opaque) wanted.type = slot.parameter.element;
  const std::string& type =
      input.type.empty() && is_mistyped_type(input.shape, context.names) ? input.shape : input.type;
  if (!type.empty() && !names_samples(type, file, slot.parameter))
    wanted.type = parse_element_type(type, slot.parameter);
  if (!input.shape.empty()) wanted.shape = parse_shape(input.shape, context.names);
  if (io::is_raw(file)) return read_raw(file, wanted, slot);
  if (io::is_png(file)) return read_png(file, wanted, slot, context);

  const AnyArray array = !io::is_typed_array_file(file) ? read_text(file, wanted.type, slot, context)
                         : input.type.empty()           ? read_typed(file, slot, context)
                                                        : load(file, {wanted.type, context.on_notice});
  if (!wanted.shape) return array;
  const Shape shape = slot.descr.empty() ? *wanted.shape : shape_as_bytes(*wanted.shape, slot.parameter);
  if (core::checked_bytes(shape, 1) == array.size()) return array.reshaped(shape);
  throw InputError(fmt::format("{} has the shape {}, which cannot become {}", file,
                               core::describe(array.shape()), core::describe(shape)));
}

}  // namespace polykern::services
