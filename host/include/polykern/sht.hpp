#pragma once

#include <memory>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

namespace polykern {

struct ShtOptions {
  std::size_t truncation = 0;  ///< Triangular, up to 3000.
  /// Any grid with nlat > truncation and nlon > 2 truncation. Left at 0 by 0, the quadratic one.
  std::size_t nlat = 0;
  std::size_t nlon = 0;
  std::size_t levels = 1;
  DType precision = DType::f64;  ///< f64, which goes with c128; or f32, with c64.
  /// The most memory for Legendre values on each device. A larger table is computed in slices, in every call.
  std::size_t table_bytes = std::size_t{512} << 20;
};

/// A spherical harmonic transform of one size, made once and used many times. A team divides it by level.
///
/// The harmonics are orthonormal, with the Condon-Shortley phase. The grid is Gaussian, from north to south.
/// With one level, an array may leave that axis out. Copies share their tables, and threads may share a plan.
class POLYKERN_API ShtPlan {
 public:
  ShtPlan(Team team, const ShtOptions& options);

  /// As given, with the grid filled in.
  const ShtOptions& options() const;
  /// (levels, (T + 1)(T + 2) / 2), complex. Degree n of order m is at m (2T + 1 - m) / 2 + n.
  Shape coefficient_shape() const;
  /// (levels, T + 1, nlat), complex: the Fourier coefficients of each ring, which lie between the two stages.
  Shape wave_shape() const;
  /// (levels, nlat, nlon), real.
  Shape grid_shape() const;
  /// In radians.
  const std::vector<double>& latitudes() const;
  /// The Gauss weights, which sum to 2.
  const std::vector<double>& weights() const;

  AnyArray synthesis(const AnyArray& coefficients, const CallOptions& call = {}) const;
  AnyArray analysis(const AnyArray& grid, const CallOptions& call = {}) const;
  void synthesis_into(const AnyArray& grid, const AnyArray& coefficients, const CallOptions& call = {}) const;
  void analysis_into(const AnyArray& coefficients, const AnyArray& grid, const CallOptions& call = {}) const;

  // The stages alone.
  void legendre_synthesis_into(const AnyArray& waves, const AnyArray& coefficients,
                               const CallOptions& call = {}) const;
  void fourier_synthesis_into(const AnyArray& grid, const AnyArray& waves,
                              const CallOptions& call = {}) const;
  void fourier_analysis_into(const AnyArray& waves, const AnyArray& grid, const CallOptions& call = {}) const;
  void legendre_analysis_into(const AnyArray& coefficients, const AnyArray& waves,
                              const CallOptions& call = {}) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace polykern
