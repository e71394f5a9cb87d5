#pragma once

#include "host/workloads/sht/sizes.hpp"

namespace polykern::workloads::sht {

using uint = unsigned;
using ulong = std::uint64_t;
#include "kernels_cl/sht/sphere.h"

/// What a plan computes on the host, in extended precision, for all its devices.
struct Tables {
  explicit Tables(const ShtOptions& options);

  Sphere sphere{};
  DType precision;
  std::vector<double> latitudes;
  std::vector<double> gauss_weights;
  /// For each northern ring: 2 pi times its Gauss weight; half that for the equator, which is its own mirror.
  AnyArray weights;
  // The inputs of kernels_cl/sht/values.h.
  Array<double> sines;
  Array<double> starts;
  Array<double> steps;
  // The inputs of kernels_cl/sht/fourier.h.
  AnyArray twiddles;
  Array<std::uint32_t> places;

  /// Legendre values in the orders [begin, end).
  std::size_t values_in(std::size_t begin, std::size_t end) const;
  std::size_t size_bytes() const;
};

}  // namespace polykern::workloads::sht
