#pragma once

#include <polykern/sht.hpp>

namespace polykern::workloads::sht {

/// As far as the scaling in kernels_cl/sht/values.h reaches.
constexpr std::size_t kMostTruncation = 3000;

enum class Direction { synthesis, analysis };

/// The three forms of a field, in the order of synthesis.
enum class Form { coefficients, waves, grid };

constexpr std::size_t coefficient_count(std::size_t truncation) {
  return (truncation + 1) * (truncation + 2) / 2;
}
/// Throws InputError, naming the nearest counts, if no truncation has that many.
std::size_t truncation_with(std::size_t coefficients);

/// The options with their grid filled in. Throws InputError if they describe no transform.
ShtOptions completed(ShtOptions options);

DType type_of(Form form, DType precision);
Shape shape_of(Form form, const ShtOptions& options);
/// Throws InputError, naming what was expected, unless the array is such a field.
void require_form(const AnyArray& array, Form form, const ShtOptions& options);

// The arithmetic of a stage, in one direction.
double legendre_operations(const ShtOptions& options);
double fourier_operations(const ShtOptions& options);

}  // namespace polykern::workloads::sht
