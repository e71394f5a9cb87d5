#include <fmt/core.h>

#include "runtime/core/image_layout.hpp"
#include "runtime/translate/builtins.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"

namespace polykern::translate {
namespace {

bool has_layers(const ImageFormat& format) { return format.kind == ImageFormat::Kind::array; }

std::optional<Type> color_type(std::string_view suffix, const ImageFormat& format) {
  const int lanes = format.order == ImageFormat::Order::depth ? 1 : 4;
  if (suffix == "f") return number_type(DType::f32, lanes);
  if (suffix == "h") return number_type(DType::f16, lanes);
  if (suffix == "i") return number_type(DType::i32, lanes);
  if (suffix == "ui") return number_type(DType::u32, lanes);
  return {};
}

Expression coordinates_of(Expression given, const ImageFormat& format, bool may_be_real) {
  const unsigned rank = core::image_rank(format);
  const DType element = may_be_real && given.type.is_real() ? DType::f32 : DType::i32;
  return converted(std::move(given), number_type(element, rank == 3 ? 4 : static_cast<int>(rank)));
}

Expression access(std::string_view function, const Type& color, Type result, const Expressions& arguments) {
  const ImageFormat& format = arguments[0].type.image;
  Expression call =
      call_of(std::move(result),
              fmt::format("cl::{}<{}, {}, {}>", function, spelled(color), format.axes, has_layers(format)),
              arguments);
  call.has_effects |= arguments[0].type.qualifiers.access != source::Access::read_only;
  return call;
}

std::optional<Expression> image_query(std::string_view what, const Expression& image) {
  const ImageFormat& format = image.type.image;
  const auto extent = [&](unsigned axis) {
    return Expression{int_type(), fmt::format("{}.extents[{}]", image.text, axis)};
  };
  if (what == "width") return extent(0);
  if (what == "height" && format.axes > 1) return extent(1);
  if (what == "depth" && format.axes > 2) return extent(2);
  if (what == "array_size" && has_layers(format)) return converted(extent(format.axes), size_type());
  if (what == "dim" && format.axes == 2)
    return vector_literal(number_type(DType::i32, 2), {extent(0), extent(1)});
  if (what == "dim" && format.axes == 3)
    return vector_literal(number_type(DType::i32, 4), {extent(0), extent(1), extent(2), int_constant(0)});
  if (what == "channel_order") return Expression{int_type(), image.text + ".order()"};
  if (what == "channel_data_type") return Expression{int_type(), image.text + ".channel_type()"};
  if (what == "num_mip_levels") return int_constant(1);
  return {};
}

}  // namespace

std::optional<Expression> image_call(const std::string& name, Expressions arguments) {
  if (arguments.empty() || !arguments[0].type.is(Type::Kind::image)) return {};
  const ImageFormat format = arguments[0].type.image;
  const source::Access allowed = arguments[0].type.qualifiers.access;
  const auto rest_after = [&](std::string_view start) {
    return name.starts_with(start) ? name.substr(start.size()) : "";
  };
  if (arguments.size() == 1) return image_query(rest_after("get_image_"), arguments[0]);

  if (const std::optional<Type> color = color_type(rest_after("read_image"), format);
      color && arguments.size() <= 3) {
    if (allowed == source::Access::write_only)
      throw Mistake(fmt::format("'{}' cannot read a write_only image", name));
    const bool has_sampler = arguments.size() == 3;
    if (!has_sampler) arguments.insert(arguments.begin() + 1, int_constant(0));  // CLK_ADDRESS_NONE
    arguments[1] = converted(std::move(arguments[1]), sampler_type());
    arguments[2] = coordinates_of(std::move(arguments[2]), format, has_sampler);
    return access("read_image", *color, *color, arguments);
  }
  if (const std::optional<Type> color = color_type(rest_after("write_image"), format);
      color && arguments.size() == 3) {
    if (allowed == source::Access::read_only)
      throw Mistake(fmt::format("'{}' cannot write a read_only image", name));
    arguments[1] = coordinates_of(std::move(arguments[1]), format, false);
    arguments[2] = converted(std::move(arguments[2]), *color);
    return access("write_image", *color, {}, arguments);
  }
  return {};
}

}  // namespace polykern::translate
