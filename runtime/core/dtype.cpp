#include <array>
#include <bit>
#include <cmath>

namespace polykern {
namespace {

struct TypeFacts {
  std::string_view name;
  std::size_t bytes;
};

// In the order of DType.
constexpr std::array<TypeFacts, 15> kTypes{{{"i8", 1},
                                            {"u8", 1},
                                            {"i16", 2},
                                            {"u16", 2},
                                            {"i32", 4},
                                            {"u32", 4},
                                            {"i64", 8},
                                            {"u64", 8},
                                            {"f16", 2},
                                            {"f32", 4},
                                            {"f64", 8},
                                            {"c64", 8},
                                            {"c128", 16},
                                            {"opaque", 1},
                                            {"bool", 1}}};

constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfInfinity = 0x7c00;
constexpr std::uint16_t kHalfNan = 0x7e00;

std::uint16_t half_magnitude(double magnitude) {
  if (std::isnan(magnitude)) return kHalfNan;
  if (magnitude >= 65520.0) return kHalfInfinity;
  if (magnitude < 0x1p-14) return static_cast<std::uint16_t>(std::nearbyint(magnitude * 0x1p24));
  // Round the 52-bit fraction to 10 bits; a carry runs into the exponent, as it should.
  constexpr int kDropped = 42;
  const auto bits = std::bit_cast<std::uint64_t>(magnitude) - (std::uint64_t{1023 - 15} << 52);
  const std::uint64_t below_half = (std::uint64_t{1} << (kDropped - 1)) - 1;
  return static_cast<std::uint16_t>((bits + below_half + ((bits >> kDropped) & 1)) >> kDropped);
}

}  // namespace

Half::Half(double value) : bits((std::signbit(value) ? kHalfSign : 0) | half_magnitude(std::fabs(value))) {}

Half::operator float() const {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t sign = static_cast<std::uint32_t>(bits & kHalfSign) << 16;
  if (magnitude >= kHalfInfinity) return std::bit_cast<float>(sign | 0x7f800000U | (magnitude << 13));
  if (magnitude < 0x400) return (sign != 0 ? -0x1p-24F : 0x1p-24F) * static_cast<float>(magnitude);
  return std::bit_cast<float>(sign | ((magnitude << 13) + (std::uint32_t{127 - 15} << 23)));
}

std::string_view name_of(DType type) { return kTypes.at(static_cast<std::size_t>(type)).name; }

std::size_t size_of(DType type) { return kTypes.at(static_cast<std::size_t>(type)).bytes; }

std::optional<DType> dtype_named(std::string_view name) {
  for (std::size_t index = 0; index < kTypes.size(); ++index) {
    const auto type = static_cast<DType>(index);
    if (kTypes[index].name == name && type != DType::opaque) return type;
  }
  return std::nullopt;
}

}  // namespace polykern
