#include "host/services/capture/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <polykern/error.hpp>

#include "host/io/number.hpp"
#include "host/services/kernel/argument_words.hpp"
#include "runtime/core/image_layout.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::services {
namespace {

core::ChannelFacts channels_in_image(const recording::SeenArgument& image) {
  return core::channel_facts(static_cast<core::ChannelType>(image.channel_type));
}

AnyArray filled(DType type, Shape shape, std::string_view bytes) {
  AnyArray array(type, std::move(shape));
  const HostView<std::byte> into = array.write_bytes();
  std::ranges::copy(std::as_bytes(std::span(bytes)), into.begin());
  return array;
}

// A struct of floats alone is saved as those, so that it is compared within a tolerance.
DType element_of(const source::Parameter& parameter) {
  if (parameter.element != DType::opaque) return parameter.element;
  if (parameter.fields.empty()) return DType::u8;
  const DType first = parameter.fields.front().element;
  const bool is_uniform = std::cmp_equal(std::ranges::count(parameter.fields, first, &source::Field::element),
                                         parameter.fields.size());
  return is_uniform && first != DType::opaque && parameter.bytes % size_of(first) == 0 ? first : DType::u8;
}

template <class T>
std::string exact_text(T value) {
  if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if (std::isnan(static_cast<float>(value))) {  // programs keep integers in these
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return fmt::format("nan({:#x})", bits);
  } else if constexpr (std::is_same_v<T, Half>) {
    return exact_text(static_cast<float>(value));
  } else {
    // It is read as a double, and the second rounding changes a very few floats.
    const std::string shortest = fmt::format("{}", value);
    const bool survives = static_cast<T>(io::number_from<double>(shortest).value_or(0)) == value;
    return survives ? shortest : fmt::format("{}", static_cast<double>(value));
  }
}

}  // namespace

AnyArray as_array(std::string_view bytes, const source::Parameter& parameter) {
  const DType type = element_of(parameter);
  const std::size_t item_bytes = std::max(parameter.bytes, size_of(type));
  Shape shape{(bytes.size() + item_bytes - 1) / item_bytes};
  if (item_bytes != size_of(type)) shape.push_back(item_bytes / size_of(type));
  return filled(type, shape, bytes);
}

AnyArray as_image(std::string_view bytes, const recording::SeenArgument& image) {
  const core::ChannelFacts facts = channels_in_image(image);
  const std::size_t channels = core::channels_of(static_cast<ImageFormat::Order>(image.channel_order));
  Shape shape(image.region.rbegin(), image.region.rend());
  if (facts.packing == ImageFormat::Packing::none && channels > 1) shape.push_back(channels);
  if (core::checked_bytes(shape, size_of(facts.element)) != bytes.size())
    throw InputError("its pixels are padded");
  return filled(facts.element, shape, bytes);
}

std::string format_words(const recording::SeenArgument& image) {
  const core::ChannelFacts facts = channels_in_image(image);
  const char* const scale = facts.normalized ? "normalized" : "unnormalized";
  return fmt::format("{},{}", core::order_name(static_cast<ImageFormat::Order>(image.channel_order)),
                     facts.packing == ImageFormat::Packing::none
                         ? scale
                         : kPackingWords.at(static_cast<std::size_t>(facts.packing) - 1));
}

std::string as_numbers(std::string_view bytes, const source::Parameter& parameter) {
  if (bytes.size() < parameter.lanes * size_of(parameter.element))
    throw InputError(fmt::format("it was given only {} bytes", bytes.size()));
  std::vector<std::string> numbers;
  core::visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, Half, float, double>(
      parameter.element, "a value", [&]<class T>(T value) {
        for (int lane = 0; lane < parameter.lanes; ++lane) {
          std::memcpy(&value, bytes.data() + lane * sizeof value, sizeof value);
          numbers.push_back(exact_text(value));
        }
      });
  return core::joined(numbers, ",");
}

}  // namespace polykern::services
