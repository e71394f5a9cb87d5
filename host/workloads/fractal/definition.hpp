#pragma once

#include "host/workloads/drawing/on_host.hpp"
#include "host/workloads/fractal/scene.hpp"

// The host's loops over pixels, for `formulas`: a ScalarFormulas, or the interpreter of a user's formula.
namespace polykern::workloads::fractal {

/// Calls `body(index, point, c)` for each of those rows' points in turn.
template <class Formulas, class Body>
void for_each_point(const Formulas& formulas, const Scene& scene, Rows rows, const Body& body) {
  using T = typename Formulas::real;
  using Complex = typename Formulas::Complex;
  drawing::with_fma([&] {
    const Plane<T> plane(scene);
    std::size_t index = 0;
    for (std::uint32_t row = rows.top; row < rows.top + rows.count; ++row) {
      const T y =
          formulas.coordinate(static_cast<T>(row), plane.middle_row, -plane.spacing, plane.centre.imag());
      for (std::uint32_t column = 0; column < scene.width; ++column) {
        const T x = formulas.coordinate(static_cast<T>(column), plane.middle_column, plane.spacing,
                                        plane.centre.real());
        body(index++, Complex{x, y}, Complex{plane.c.real(), plane.c.imag()});
      }
    }
  });
}

/// `number` is the scene's `kernel_number`, as a std::integral_constant where that is known.
template <class Formulas>
void count_plainly(const Formulas& formulas, auto number, const Scene& scene, Rows rows, Ends ends) {
  using Complex = typename Formulas::Complex;
  for_each_point(formulas, scene, rows, [&](std::size_t index, Complex point, Complex c) {
    const auto orbit = formulas.plain_orbit(number, point, c, scene.iterations);
    ends.counts[index] = orbit.count;
    if (ends.lasts != nullptr) static_cast<Complex*>(ends.lasts)[index] = orbit.last;
  });
}

/// The arguments of kernels_cl/fractal/smooth.cl.
struct Smoothing {
  std::uint32_t lag;
  float degree;
  bool adds_count;
};

template <class Formulas>
void smooth_plainly(const Formulas& formulas, const Scene& scene, Rows rows, Ends ends, Smoothing how,
                    float* results) {
  using Complex = typename Formulas::Complex;
  const int number = scene.kernel_number();

  for_each_point(formulas, scene, rows, [&](std::size_t index, Complex point, Complex c) {
    const std::uint32_t count = ends.counts[index];
    const float excess =
        formulas.excess_of(number, count, scene.iterations, static_cast<const Complex*>(ends.lasts)[index],
                           how.lag, formulas.added_c(number, point, c), how.degree);
    results[index] = how.adds_count ? static_cast<float>(count) + excess : excess;
  });
}

/// On the calling thread, for any scene.
void smooth_rows(const Scene& scene, Rows rows, Ends ends, Smoothing how, float* results);

}  // namespace polykern::workloads::fractal
