#include "host/services/compare/difference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <polykern/compare.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/visit.hpp"

namespace polykern {
namespace {

template <class T>
long double widened(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

// Floats in order of value have consecutive ranks.
template <class T>
long double rank_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    using Bits = std::conditional_t<sizeof(T) == 2, std::int16_t,
                                    std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>;
    const auto bits = std::bit_cast<Bits>(value);
    return bits < 0 ? -(bits & std::numeric_limits<Bits>::max()) : bits;
  }
}

template <class T>
Difference differ(const HostView<const T>& actual, const HostView<const T>& expected,
                  const services::Allowance& allowed, std::vector<bool>* marks) {
  if (marks != nullptr) marks->resize(actual.size());
  long double relative = 0;
  long double absolute = allowed.whole_steps;
  if constexpr (!std::is_integral_v<T>) {
    const Tolerance& tolerance = allowed.tolerance;
    long double largest = 0;
    const HostView<const T> before = allowed.before ? allowed.before->read_bytes().as<const T>() : expected;
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const long double value = widened(expected[index]);
      if (std::isfinite(value) && !(allowed.before && value == widened(before[index])))
        largest = std::max(largest, std::abs(value));
    }
    relative = tolerance.relative.value_or(sizeof(T) == 2 ? 2e-3 : sizeof(T) == 4 ? 1e-5 : 1e-12);
    absolute = tolerance.absolute ? *tolerance.absolute : relative * largest;
  }
  Difference found;
  long double worst_gap = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const long double ours = widened(actual[index]);
    const long double theirs = widened(expected[index]);
    if (ours == theirs || (std::isnan(ours) && std::isnan(theirs))) continue;
    const bool has_nan = std::isnan(ours) || std::isnan(theirs);
    const long double gap = has_nan ? INFINITY : std::abs(ours - theirs);
    if (std::isfinite(gap) && gap <= relative * std::abs(theirs) + absolute) continue;
    const Difference::Element element{
        index, ours, theirs,
        has_nan ? INFINITY
                : static_cast<double>(std::abs(rank_of(actual[index]) - rank_of(expected[index])))};
    if (marks != nullptr) (*marks)[index] = true;
    if (found.count++ == 0) found.first = element;
    if (gap > worst_gap) found.worst = element;
    worst_gap = std::max(worst_gap, gap);
  }
  return found;
}

}  // namespace

Difference services::find_difference(const AnyArray& actual, const AnyArray& expected,
                                     const Allowance& allowed, std::vector<bool>* marks) {
  if (actual.dtype() != expected.dtype() || actual.size_bytes() != expected.size_bytes()) {
    throw InputError(fmt::format("{} of shape {} cannot be compared with {} of shape {}",
                                 name_of(actual.dtype()), core::describe(actual.shape()),
                                 name_of(expected.dtype()), core::describe(expected.shape())));
  }
  const DType type = actual.dtype();
  const DType part = type == DType::opaque ? DType::u8 : core::part_of(type);
  Difference found;
  core::visit_number_type(part, "a comparison", [&]<class T>(T) {
    if constexpr (dtype_of<T> < DType::c64)
      found = differ(actual.read_bytes().as<const T>(), expected.read_bytes().as<const T>(), allowed, marks);
  });
  return found;
}

Difference difference(const AnyArray& actual, const AnyArray& expected, const Tolerance& tolerance) {
  return services::find_difference(actual, expected, {tolerance});
}

}  // namespace polykern
