#include "texel.hpp"

#include <cmath>
#include <cstring>

namespace polykern::icd {
namespace {

using Packing = ImageFormat::Packing;

struct ChannelType {
  cl_channel_type name;
  DType element;
  bool normalized = false;
  Packing packing = Packing::none;
};
constexpr ChannelType kChannelTypes[] = {{CL_SNORM_INT8, DType::i8, true},
                                         {CL_SNORM_INT16, DType::i16, true},
                                         {CL_UNORM_INT8, DType::u8, true},
                                         {CL_UNORM_INT16, DType::u16, true},
                                         {CL_UNORM_SHORT_565, DType::u16, true, Packing::rgb565},
                                         {CL_UNORM_SHORT_555, DType::u16, true, Packing::rgb555},
                                         {CL_UNORM_INT_101010, DType::u32, true, Packing::rgb101010},
                                         {CL_SIGNED_INT8, DType::i8},
                                         {CL_SIGNED_INT16, DType::i16},
                                         {CL_SIGNED_INT32, DType::i32},
                                         {CL_UNSIGNED_INT8, DType::u8},
                                         {CL_UNSIGNED_INT16, DType::u16},
                                         {CL_UNSIGNED_INT32, DType::u32},
                                         {CL_HALF_FLOAT, DType::f16},
                                         {CL_FLOAT, DType::f32}};

struct ChannelOrder {
  cl_channel_order name;
  std::string_view channels;  ///< As they lie in memory.
};
constexpr ChannelOrder kChannelOrders[] = {{CL_R, "r"},         {CL_A, "a"},       {CL_RG, "rg"},
                                           {CL_RA, "ra"},       {CL_RGB, "rgb"},   {CL_RGBA, "rgba"},
                                           {CL_BGRA, "bgra"},   {CL_ARGB, "argb"}, {CL_INTENSITY, "r"},
                                           {CL_LUMINANCE, "r"}, {CL_RGBx, "rgb"},  {CL_DEPTH, "r"}};

bool is_real(DType element) { return element == DType::f16 || element == DType::f32; }

bool may_combine(const ChannelOrder& order, const ChannelType& type) {
  if ((order.channels.size() == 3) != (type.packing != Packing::none)) return false;
  if (order.name == CL_BGRA || order.name == CL_ARGB) return size_of(type.element) == 1;
  if (order.name == CL_INTENSITY || order.name == CL_LUMINANCE)
    return type.normalized || is_real(type.element);
  return order.name != CL_DEPTH || type.name == CL_UNORM_INT16 || type.name == CL_FLOAT;
}

// NaN becomes 0.
std::int64_t to_fraction(float value, float lowest, std::int64_t highest) {
  return std::isnan(value) ? 0 : std::llrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(highest));
}

std::int64_t packed_bits(Packing packing, const cl_float4& colour) {
  const int outer = packing == Packing::rgb101010 ? 10 : 5;
  const int green = packing == Packing::rgb565 ? 6 : outer;
  const auto field = [&](int channel, int bits) {
    return to_fraction(colour.s[channel], 0, (1 << bits) - 1);
  };
  return field(0, outer) << (green + outer) | field(1, green) << outer | field(2, outer);
}

// One of a colour's four words, as the low bytes of the result.
std::int64_t channel_bits(const Texel& texel, std::uint32_t word) {
  if (texel.element == DType::f32) return word;
  if (texel.element == DType::f16) return Half(std::bit_cast<float>(word)).bits;
  const bool is_signed =
      texel.element == DType::i8 || texel.element == DType::i16 || texel.element == DType::i32;
  const std::int64_t highest = (std::int64_t{1} << (8 * size_of(texel.element) - (is_signed ? 1 : 0))) - 1;
  if (texel.normalized) return to_fraction(std::bit_cast<float>(word), is_signed ? -1 : 0, highest);
  return is_signed ? std::clamp<std::int64_t>(static_cast<std::int32_t>(word), -highest - 1, highest)
                   : std::min<std::int64_t>(word, highest);
}

}  // namespace

Texel::Texel(const cl_image_format* given) {
  require(given != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  format = *given;
  const bool has_known_names = format.image_channel_order >= CL_R && format.image_channel_order <= CL_ABGR &&
                               format.image_channel_data_type >= CL_SNORM_INT8 &&
                               format.image_channel_data_type <= CL_UNORM_INT_101010_2;
  require(has_known_names, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto* order = std::ranges::find(kChannelOrders, format.image_channel_order, &ChannelOrder::name);
  const auto* type = std::ranges::find(kChannelTypes, format.image_channel_data_type, &ChannelType::name);
  require(order != std::end(kChannelOrders) && type != std::end(kChannelTypes),
          CL_IMAGE_FORMAT_NOT_SUPPORTED);
  require(may_combine(*order, *type), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  element = type->element;
  elements = type->packing == Packing::none ? order->channels.size() : 1;
  normalized = type->normalized;
  packing = type->packing;
}

std::vector<cl_image_format> Texel::supported_formats() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders) {
    for (const ChannelType& type : kChannelTypes) {
      if (may_combine(order, type)) formats.push_back({order.name, type.name});
    }
  }
  return formats;
}

std::vector<std::byte> Texel::encode(const void* colour) const {
  cl_uint4 words{};
  std::memcpy(&words, colour, format.image_channel_order == CL_DEPTH ? sizeof(float) : sizeof words);
  const std::string_view channels =
      std::ranges::find(kChannelOrders, format.image_channel_order, &ChannelOrder::name)->channels;
  std::vector<std::byte> encoded(bytes());
  for (std::size_t index = 0; index < elements; ++index) {
    const std::int64_t bits =
        packing != Packing::none
            ? packed_bits(packing, std::bit_cast<cl_float4>(words))
            : channel_bits(*this, words.s[std::string_view("rgba").find(channels[index])]);
    std::memcpy(&encoded[index * size_of(element)], &bits, size_of(element));
  }
  return encoded;
}

}  // namespace polykern::icd
