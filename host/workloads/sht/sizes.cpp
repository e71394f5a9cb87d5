#include "host/workloads/sht/sizes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sht {
namespace {

// These keep the kernels' indices within one level in 32 bits.
constexpr std::size_t kMostRings = std::size_t{1} << 15;
constexpr std::size_t kMostLongitudes = std::size_t{1} << 16;
constexpr std::size_t kMostLevels = std::size_t{1} << 16;

std::size_t quadratic_nlon(std::size_t truncation) {
  for (std::size_t nlon = round_up(3 * truncation + 1, 4);; nlon += 4) {
    std::size_t rest = nlon;
    for (const std::size_t prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return nlon;
  }
}

}  // namespace

std::size_t truncation_with(std::size_t coefficients) {
  std::size_t truncation = 0;
  while (coefficient_count(truncation + 1) <= coefficients) ++truncation;
  if (coefficient_count(truncation) == coefficients) return truncation;
  throw InputError(
      fmt::format("{} coefficients fit no truncation: the last axis must have (T+1)(T+2)/2, such as {} for "
                  "T{} or {} for T{}",
                  coefficients, coefficient_count(truncation), truncation, coefficient_count(truncation + 1),
                  truncation + 1));
}

ShtOptions completed(ShtOptions options) {
  const std::size_t truncation = options.truncation;
  if (options.precision != DType::f32 && options.precision != DType::f64)
    throw InputError(
        fmt::format("the transform's precision is f32 or f64, not {}", name_of(options.precision)));
  if (truncation > kMostTruncation)
    throw InputError(fmt::format("the truncation is {}, and can be at most {}", truncation, kMostTruncation));
  if (options.levels == 0 || options.levels > kMostLevels)
    throw InputError(fmt::format("the transform takes 1 to {} levels, not {}", kMostLevels, options.levels));
  if (options.nlat == 0 && options.nlon == 0) {
    options.nlon = quadratic_nlon(truncation);
    options.nlat = options.nlon / 2;
  }
  const auto holds = [&](std::size_t nlat, std::size_t nlon) {
    return nlat > truncation && nlon > 2 * truncation;
  };
  if (!holds(options.nlat, options.nlon)) {
    throw InputError(fmt::format(
        "a {}x{} grid is too coarse for T{}, which needs at least {} latitudes and {} longitudes{}",
        options.nlat, options.nlon, truncation, truncation + 1, 2 * truncation + 1,
        holds(options.nlon, options.nlat) ? "; it seems transposed, as latitudes come first" : ""));
  }
  if (options.nlat > kMostRings || options.nlon > kMostLongitudes) {
    throw InputError(fmt::format("a {}x{} grid is too fine: the most is {} latitudes and {} longitudes",
                                 options.nlat, options.nlon, kMostRings, kMostLongitudes));
  }
  return options;
}

DType type_of(Form form, DType precision) {
  if (form == Form::grid) return precision;
  return precision == DType::f32 ? DType::c64 : DType::c128;
}

Shape shape_of(Form form, const ShtOptions& options) {
  if (form == Form::coefficients) return {options.levels, coefficient_count(options.truncation)};
  if (form == Form::waves) return {options.levels, options.truncation + 1, options.nlat};
  return {options.levels, options.nlat, options.nlon};
}

void require_form(const AnyArray& array, Form form, const ShtOptions& options) {
  const char* const name = form == Form::grid ? "grid" : form == Form::waves ? "waves" : "coefficients";
  const DType type = type_of(form, options.precision);
  if (array.dtype() != type) {
    throw InputError(fmt::format("the {} of an {} transform must be {} ({}), not {}", name,
                                 name_of(options.precision), form == Form::grid ? "real" : "complex",
                                 name_of(type), name_of(array.dtype())));
  }
  const Shape expected = shape_of(form, options);
  Shape shape = array.shape();
  if (shape.size() + 1 == expected.size()) shape.insert(shape.begin(), 1);
  if (shape == expected) return;
  const bool transposed = shape.size() == expected.size() &&
                          (Shape(shape.rbegin(), shape.rend()) == expected ||
                           (shape.size() == 3 && Shape{shape[0], shape[2], shape[1]} == expected));
  throw InputError(fmt::format("the {} of this T{} transform must have shape {}, not {}{}", name,
                               options.truncation, core::describe(expected), core::describe(array.shape()),
                               transposed ? ", which seems transposed" : ""));
}

double legendre_operations(const ShtOptions& options) {
  return 4 * static_cast<double>(options.levels * coefficient_count(options.truncation) *
                                 ceil_div(options.nlat, 2));
}

double fourier_operations(const ShtOptions& options) {
  return 2.5 * static_cast<double>(options.levels * options.nlat * options.nlon) *
         std::log2(static_cast<double>(options.nlon + 1));
}

}  // namespace polykern::workloads::sht
