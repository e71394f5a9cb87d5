#include "host/workloads/formula/interpreter.hpp"
#include "host/workloads/fractal/definition.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"
#include "host/workloads/zoom/zoom.hpp"

namespace polykern::workloads::fractal {
namespace {

template <class T, int kFractal>
struct Plain {
  static void count(const Scene& scene, Rows rows, Ends ends) {
    count_plainly(ScalarFormulas<T>(), std::integral_constant<int, kFractal>(), scene, rows, ends);
  }
};

}  // namespace

RowCounter plain_counter(const Scene& scene) {
  return scene.reference ? zoom::count_on_host
         : scene.formula ? formula::count_by_interpreter
                         : counter_of<Plain>(scene);
}

void smooth_rows(const Scene& scene, Rows rows, Ends ends, Smoothing how, float* results) {
  if (scene.formula) return formula::smooth_by_interpreter(scene, rows, ends, how, results);
  if (scene.precision == DType::f32)
    return smooth_plainly(ScalarFormulas<float>(), scene, rows, ends, how, results);
  smooth_plainly(ScalarFormulas<double>(), scene, rows, ends, how, results);
}

}  // namespace polykern::workloads::fractal
