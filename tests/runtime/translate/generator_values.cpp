#include <bit>
#include <cmath>

#include "tests/runtime/translate/generator.hpp"

namespace polykern::test::generator {
namespace {

std::uint64_t bits_of(DType real, double value) {
  if (real == DType::f16) return Half(value).bits;
  if (real == DType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

std::uint64_t integer_magnitude(Random& random, int bits) {
  const std::uint64_t power = 1ULL << random.below(bits);
  const std::uint64_t any = random();
  const std::uint64_t edge = any % 3 - 1;
  // The last is a tie when it becomes a real, or next to one.
  return random.pick(std::array<std::uint64_t, 7>{any % 3, any % 70, any, any % power, power + edge,
                                                  (1ULL << (bits - 1)) + edge,
                                                  power + (power >> (any & 8 ? 24 : 53)) + edge});
}

std::uint64_t real_magnitude(Random& random, DType real) {
  const std::uint64_t infinity = bits_of(real, INFINITY);
  const std::uint64_t least_normal = infinity & -infinity;
  const std::uint64_t any = random() >> 11;
  const auto some = [&](int count) { return static_cast<double>(any % count); };
  switch (random.below(8)) {
    case 0:
      return random.pick(std::array{std::uint64_t{0}, bits_of(real, 1), infinity, bits_of(real, NAN)});
    case 1:
      return random.pick(std::array<std::uint64_t, 4>{1, any % least_normal, least_normal, infinity - 1});
    case 2:
      return random() % infinity;
    case 3:
      return bits_of(real, some(33) / 4);
    case 4:  // about the ends of the integer types
      return std::min(infinity,
                      bits_of(real, std::ldexp(1, random.below(65)) - some(3) / 2) + any / 3 % 3 - 1);
    case 5:  // ties between halves, and between floats
      return bits_of(real, std::ldexp(some(any & 1 << 30 ? 1 << 12 : 1 << 25), random.below(44) - 38)) +
             random.below(2);
    default:
      return bits_of(real, std::ldexp(static_cast<double>(any), random.below(12) - 57));
  }
}

}  // namespace

Domain range_of(int bits, bool has_sign) {
  const long double end = std::ldexp(1.0L, has_sign ? bits - 1 : bits);
  return [=](long double x) { return x >= (has_sign ? -end : 0) && x <= end - 1; };
}

long double value_of(DType element, std::uint64_t bits) {
  if (element == DType::f16) return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
  if (element == DType::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (element == DType::f64) return std::bit_cast<double>(bits);
  const int spare = 64 - bits_in(element);
  if (is_signed(element)) return static_cast<std::int64_t>(bits << spare) >> spare;
  return bits << spare >> spare;
}

std::uint64_t draw(Random& random, const Variable& variable) {
  const int size = bits_in(variable.element);
  const bool is_integer = core::is_integer(variable.element);
  while (true) {
    std::uint64_t bits =
        is_integer ? integer_magnitude(random, size) : real_magnitude(random, variable.element);
    if (random.below(2) == 0) bits = is_integer ? -bits : bits | 1ULL << (size - 1);
    const long double value = value_of(variable.element, bits);
    // OpenCL leaves signalling NaNs open.
    if (std::isnan(value)) bits |= bits_of(variable.element, NAN);
    if (!variable.domain || variable.domain(value)) return bits;
  }
}

}  // namespace polykern::test::generator
