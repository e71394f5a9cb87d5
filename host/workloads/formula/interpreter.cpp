#include "host/workloads/formula/interpreter.hpp"

#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"

namespace polykern::workloads::formula {
namespace {

using fractal::Scalars;

template <class T>
struct Interpreter : Scalars<T> {
  POLYKERN_USING_SCALARS(T);
#include "host/workloads/drawing/kernel_macros.inc"
#undef INLINE
#define INLINE static
#define OWN_FORMULA

#include "kernels_cl/fractal/formulas.h"
#include "kernels_cl/fractal/orbit.h"
#include "kernels_cl/fractal/smooth.h"

#undef OWN_FORMULA
#include "host/workloads/drawing/end_kernel_macros.inc"

  // The kernels' functions take no formula, so each thread has a current one.
  static inline thread_local const Formula* current = nullptr;
  static inline thread_local Complex* values = nullptr;

  explicit Interpreter(const Formula& formula)
      : storage(std::max(formula.step.size(), formula.start.size())) {
    current = &formula;
    values = storage.data();
  }

  static Complex formula_start(Complex c) { return value_of(current->start, {}, c); }
  static Complex formula_step(Complex z, Complex c) { return value_of(current->step, z, c); }
  static real formula_limit() { return static_cast<real>(current->limit); }

  // Not inlined, so that the functions are compiled once rather than at every use.
  [[gnu::noinline]] static Complex value_of(const Tree& tree, Complex z, Complex c) {
    drawing::with_fma([&, next = values]() {
      Complex* result = next;
      for (const Node& node : tree)
        *result++ = node.operation == Operation::z   ? z
                    : node.operation == Operation::c ? c
                                                     : apply(node, next);
    });
    return values[tree.size() - 1];
  }

  static Complex apply(const Node& node, const Complex* earlier) {
    const auto operand = [&](std::size_t index) {
      return index < node.operands.size() ? earlier[node.operands[index]] : Complex{};
    };
    const Complex a = operand(0);
    const Complex b = operand(1);
    const Complex c = operand(2);
    switch (node.operation) {
#define OPERATION(name, operands) \
  case Operation::name:           \
    return name operands;
#define FUNCTION(name, spelling) OPERATION(name, (a))
#include "host/workloads/formula/operations.inc"
#undef FUNCTION
#undef OPERATION
      default:
        return {static_cast<real>(node.number.real()), static_cast<real>(node.number.imag())};
    }
  }

  std::vector<Complex> storage;
};

template <class Work>
void with_interpreter(const fractal::Scene& scene, const Work& work) {
  if (scene.precision == DType::f32) return work(Interpreter<float>(*scene.formula));
  work(Interpreter<double>(*scene.formula));
}

}  // namespace

void count_by_interpreter(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends) {
  with_interpreter(scene, [&](const auto& formulas) {
    fractal::count_plainly(formulas, scene.kernel_number(), scene, rows, ends);
  });
}

void smooth_by_interpreter(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends,
                           fractal::Smoothing how, float* results) {
  with_interpreter(scene, [&](const auto& formulas) {
    fractal::smooth_plainly(formulas, scene, rows, ends, how, results);
  });
}

}  // namespace polykern::workloads::formula
