#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <polykern/algorithms.hpp>

#include "host/workloads/draw.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {

using Numbers = std::vector<double>;
using workloads::Dice;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::array kEveryType{DType::boolean, DType::i8,  DType::u8,  DType::i16, DType::u16,
                                DType::i32,     DType::u32, DType::i64, DType::u64, DType::f16,
                                DType::f32,     DType::f64, DType::c64, DType::c128};

inline const Device& reference_device() {
  static const Device device = guarded_runtime().device("serial");
  return device;
}

inline std::size_t size_of_shape(const Shape& shape) { return core::checked_bytes(shape, 1); }

inline AnyArray array_of(const Numbers& values, DType type = DType::f32, std::optional<Shape> shape = {}) {
  return Array<double>::copy_of(values, shape.value_or(Shape{values.size()})).converted(type);
}

/// A complex element is two.
inline Numbers numbers_in(const AnyArray& array) {
  const AnyArray parts = core::is_complex(array.dtype())
                             ? array.slice(0, core::part_of(array.dtype()), {2 * array.size()})
                             : array;
  const HostView<const double> values = parts.converted(DType::f64).as<double>().read();
  return {values.begin(), values.end()};
}

inline Numbers numbers_in(const Expression& x, const Device& device = reference_device(),
                          const CallOptions& options = {}) {
  return numbers_in(evaluate(device, x, options));
}

/// From [least, least + count).
inline Numbers whole_numbers(std::size_t size, std::uint64_t seed, int least = -8, std::size_t count = 17) {
  Numbers values(size);
  for (std::size_t i = 0; i < size; ++i)
    values[i] = least + static_cast<double>(random_bits(seed, i) % count);
  return values;
}

/// Zeros must have one sign, and NaN equals NaN.
inline bool is_same_number(double a, double b) {
  return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
}

inline void check_numbers(const Numbers& actual, const Numbers& expected) {
  REQUIRE(actual.size() == expected.size());
  const std::size_t i = std::ranges::mismatch(actual, expected, is_same_number).in1 - actual.begin();
  CHECK_MESSAGE(i == actual.size(), "element ", i, " is ", i == actual.size() ? 0 : actual[i], ", not ",
                i == actual.size() ? 0 : expected[i]);
}

/// The indices of an element, from its place in row-major order.
inline Shape indices_of(std::size_t place, const Shape& shape) {
  Shape indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis]) indices[axis] = place % shape[axis];
  return indices;
}

inline void on_every_arrays_variant(const std::function<void(const Device&, const CallOptions&)>& body) {
  on_every_variant("arrays", {}, body);
}

/// With the variant that each would choose.
inline void on_every_device(const std::function<void(const Device&)>& body) {
  program_devices();  // fails if OpenCL is missing
  for (const Device& device : devices()) {
    INFO(device.info().id);
    body(device);
  }
}

}  // namespace polykern::test
