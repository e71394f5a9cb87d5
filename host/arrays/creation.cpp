#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "host/arrays/node.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/int128.hpp"

namespace polykern {
namespace arrays {
namespace {

Expression counting_to(std::size_t count) { return positions({count}, {.strides = {1}}); }

core::Int128 exact_integer(const Number& number) {
  return number.value.real() < 0 ? core::Int128{static_cast<std::int64_t>(number.bits)}
                                 : core::Int128{number.bits};
}

// In u64, which wraps round to the right answer for any signs.
Expression integer_range(const Number& start, const Number& stop, const Number& step, DType type) {
  const core::Int128 by = exact_integer(step);
  const core::Int128 count =
      std::max<core::Int128>((exact_integer(stop) - exact_integer(start) + by - (by > 0 ? 1 : -1)) / by, 0);
  if (count > PTRDIFF_MAX) throw InputError(fmt::format("a range of {} elements is too long", count.text()));
  const core::Int128 last = exact_integer(start) + (count - 1) * by;
  const Number end = last < 0 ? Number(static_cast<std::int64_t>(last.low())) : Number(last.low());
  const DType exact = core::is_integer(type) ? type : DType::i64;
  if (count != 0 && !(holds(exact, start) && holds(exact, end)))
    throw OverflowError(fmt::format("a range from {} to {} does not fit in {}", exact_integer(start).text(),
                                    last.text(), name_of(exact)));
  const Expression values = astype(counting_to(count.low()), DType::u64) * step.bits + start.bits;
  return astype(astype(values, exact), type);
}

// The real type that a range of that type is computed in.
DType range_type(DType type) {
  return register_type(core::part_of(type)) == DType::f32 ? DType::f32 : DType::f64;
}

void require_real(DType type) {
  if (!core::is_real(type))
    throw TypeError(fmt::format("random numbers are f16, f32 or f64, not {}", name_of(type)));
}

// `random_bits` of host/workloads/random.hpp.
Expression splitmix(const Expression& counter, std::uint64_t seed) {
  Expression bits = astype(counter, DType::u64) * kSplitMixStep + splitmix_start(seed);
  bits = (bits ^ (bits >> 30)) * kSplitMixFactors[0];
  bits = (bits ^ (bits >> 27)) * kSplitMixFactors[1];
  return bits ^ (bits >> 31);
}

// c[0] + c[1] x + ..., by Horner's rule.
Expression polynomial(const Expression& x, int terms, const std::function<double(int)>& coefficient) {
  Expression value = coefficient(terms - 1);
  for (int term = terms - 2; term >= 0; --term) value = value * x + coefficient(term);
  return value;
}

// Each device's own log and sin round differently. These two use only arithmetic that IEEE 754 fixes.

// Of a positive normal number, as 2^e m with m near 1, by the series of log m in (m - 1) / (m + 1).
Expression portable_log(const Expression& x) {
  const bool is_wide = x.dtype() == DType::f64;
  const DType integer = is_wide ? DType::i64 : DType::i32;
  const int fraction_bits = is_wide ? 52 : 23;
  const Expression bits = reinterpreted(x, integer);
  const Expression exponent =
      (bits - reinterpreted(scalar(std::numbers::sqrt2 / 2, x.dtype()), integer)) >> fraction_bits;
  const Expression m = reinterpreted(bits - (exponent << fraction_bits), x.dtype());
  const Expression s = (m - 1) / (m + 1);
  return astype(exponent, x.dtype()) * std::numbers::ln2 +
         s * polynomial(s * s, is_wide ? 11 : 5, [](int term) { return 2.0 / (2 * term + 1); });
}

// Within a right angle of 0, by Taylor's series.
Expression portable_sin(const Expression& x) {
  return x * polynomial(x * x, x.dtype() == DType::f64 ? 11 : 7, [](int term) {
           double factorial = 1;
           for (int factor = 2; factor <= 2 * term + 1; ++factor) factorial *= factor;
           return (term % 2 == 0 ? 1 : -1) / factorial;
         });
}

}  // namespace
}  // namespace arrays

Expression full(const Shape& shape, const Number& value, std::optional<DType> type) {
  return broadcast_to(arrays::scalar(value, type.value_or(Expression(value).dtype())), shape);
}

Expression arange(const Number& stop) { return arange(0, stop); }

Expression arange(const Number& start, const Number& stop, const Number& step, std::optional<DType> type) {
  const Number::Kind kind = std::max({start.kind, stop.kind, step.kind});
  if (kind == Number::Kind::complex) throw TypeError("a range cannot be of complex numbers");
  if (step.value == 0.0) throw InputError("a range's step cannot be 0");
  if (kind <= Number::Kind::integer)
    return arrays::integer_range(start, stop, step, type.value_or(DType::i64));
  const double count = std::ceil((stop.value - start.value).real() / step.value.real());
  if (!(count < 0x1p62)) {
    throw InputError(fmt::format("a range from {} to {} by {} has no usable length", start.value.real(),
                                 stop.value.real(), step.value.real()));
  }
  const DType wanted = type.value_or(DType::f64);
  const DType computed = arrays::range_type(wanted);
  return astype(
      astype(arrays::counting_to(static_cast<std::size_t>(std::max(count, 0.0))), computed) * step + start,
      wanted);
}

Expression linspace(const Number& start, const Number& stop, std::size_t count, std::optional<DType> type,
                    bool endpoint) {
  const bool has_complex_end = std::max(start.kind, stop.kind) == Number::Kind::complex;
  const DType wanted = type.value_or(has_complex_end ? DType::c128 : DType::f64);
  if (has_complex_end) {
    const DType part = core::part_of(wanted);
    return astype(make_complex(linspace(start.value.real(), stop.value.real(), count, part, endpoint),
                               linspace(start.value.imag(), stop.value.imag(), count, part, endpoint)),
                  wanted);
  }
  const DType computed = arrays::range_type(wanted);
  const std::size_t steps = std::max<std::size_t>(endpoint && count != 0 ? count - 1 : count, 1);
  // Halving is exact, and keeps the distance from overflowing.
  const double step = (stop.value.real() / 2 - start.value.real() / 2) / static_cast<double>(steps) * 2;
  // Each half counts from its own end, so that both ends are exact.
  const Expression index = arrays::counting_to(count);
  const Expression is_early = index <= steps / 2;
  const Expression distance = astype(where(is_early, index, index - steps), computed);
  const Expression origin = where(is_early, arrays::scalar(start, computed), arrays::scalar(stop, computed));
  return astype(where(distance == 0, origin, origin + distance * step), wanted);
}

Expression eye(std::size_t rows, std::size_t columns, std::int64_t diagonal, DType type) {
  return astype(arrays::positions({rows, columns}, {.strides = {1, -1}}) == diagonal, type);
}

Expression random_uniform(const Shape& shape, std::uint64_t seed, DType type) {
  arrays::require_real(type);
  const int digits = type == DType::f64 ? 53 : type == DType::f32 ? 24 : 11;
  const Expression bits =
      arrays::splitmix(arrays::positions(shape, arrays::dense_layout(shape)), seed) >> (64 - digits);
  return astype(astype(bits, type == DType::f64 ? DType::i64 : DType::i32), type) * std::ldexp(1.0, -digits);
}

// Box and Muller's transform, with the angle in a half circle. For f32, one draw gives both numbers.
Expression random_normal(const Shape& shape, std::uint64_t seed, DType type) {
  arrays::require_real(type);
  const DType computed = arrays::register_type(type);
  const Expression place = arrays::positions(shape, arrays::dense_layout(shape));
  const bool is_wide = type == DType::f64;
  const Expression first = arrays::splitmix(is_wide ? place * 2 : place, seed);
  const Expression length = is_wide ? first : astype(first >> 32, DType::u32);
  const Expression angle =
      is_wide ? astype(arrays::splitmix(place * 2 + 1, seed), DType::i64) : astype(first, DType::i32);
  const double unit = is_wide ? 0x1p-64 : 0x1p-32;
  const Expression radius = sqrt(-2 * arrays::portable_log((astype(length, computed) + 0.5) * unit));
  return astype(radius * arrays::portable_sin(astype(angle, computed) * (std::numbers::pi * unit)), type);
}

}  // namespace polykern
