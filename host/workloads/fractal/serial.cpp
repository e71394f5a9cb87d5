#include "host/workloads/fractal/scalar_formulas.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::workloads::fractal {
namespace {

template <class T, int kFractal>
struct Plain {
  [[gnu::always_inline]] static void count(const Scene& scene, Rows rows, std::uint32_t* counts) {
    using F = ScalarFormulas<T>;
    const Plane<T> plane(scene);
    for (std::uint32_t row = rows.top; row < rows.top + rows.count; ++row) {
      const T y = F::coordinate(static_cast<T>(row), plane.middle_row, -plane.spacing, plane.centre.imag());
      for (std::uint32_t column = 0; column < scene.width; ++column) {
        const T x =
            F::coordinate(static_cast<T>(column), plane.middle_column, plane.spacing, plane.centre.real());
        *counts++ = F::count_plainly(kFractal, {x, y}, {plane.c.real(), plane.c.imag()}, scene.iterations);
      }
    }
  }
};

#ifdef __x86_64__
// Baseline x86-64 calls the C library for every fma, which would inflate every speed-up over this loop.
template <class T, int kFractal>
struct PlainWithFma {
  [[gnu::target("fma")]] static void count(const Scene& scene, Rows rows, std::uint32_t* counts) {
    Plain<T, kFractal>::count(scene, rows, counts);
  }
};
#endif

}  // namespace

RowCounter plain_counter(const Scene& scene) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) return counter_of<PlainWithFma>(scene);
#endif
  return counter_of<Plain>(scene);
}

}  // namespace polykern::workloads::fractal
