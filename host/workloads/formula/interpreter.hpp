#pragma once

#include "host/workloads/fractal/definition.hpp"

// Runs a formula's tree with no compiler. It is what compiled formulas are checked against.
namespace polykern::workloads::formula {

void count_by_interpreter(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends);
void smooth_by_interpreter(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends,
                           fractal::Smoothing how, float* results);

}  // namespace polykern::workloads::formula
