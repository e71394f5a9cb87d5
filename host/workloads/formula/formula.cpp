#include "host/workloads/formula/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/workloads/drawing/drawing.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::formula {
namespace {

// In the order of Operation.
constexpr std::string_view kFunctionNames[] = {
    "",
    "",
    "",
#define OPERATION(name, operands) #name,
#define FUNCTION(name, spelling) #name,
#include "host/workloads/formula/operations.inc"
#undef FUNCTION
#undef OPERATION
};

std::string literal(double value) {
  return fmt::format("BY_PRECISION({:#a}, {:#a})", double{static_cast<float>(value)}, value);
}

std::string expression_of(const Node& node) {
  if (node.operation == Operation::z) return "z";
  if (node.operation == Operation::c) return "c";
  if (node.operation == Operation::number)
    return fmt::format("complex_of({}, {})", literal(node.number.real()), literal(node.number.imag()));
  std::vector<std::string> operands;
  for (const std::size_t operand : node.operands) operands.push_back(fmt::format("v{}", operand));
  return fmt::format("{}({})", kFunctionNames[static_cast<std::size_t>(node.operation)],
                     core::joined(operands));
}

std::string body_of(const Tree& tree) {
  std::string body;
  for (std::size_t index = 0; index < tree.size(); ++index)
    body += fmt::format("  const Complex v{} = {}; \\\n", index, expression_of(tree[index]));
  return fmt::format("{{ \\\n{}  return v{}; \\\n}}", body, tree.size() - 1);
}

// The power of |z| that the tree grows as; NaN if there is none.
double growth_of(const Tree& tree) {
  using enum Operation;
  std::vector<double> degrees;
  const auto larger = [](double a, double b) { return std::isnan(a + b) ? NAN : std::max(a, b); };
  const auto degree_of = [&](const Node& node) -> double {
    const auto of = [&](std::size_t operand) { return degrees[node.operands[operand]]; };
    switch (node.operation) {
      case number:
      case c:
      case argument:
        return 0;
      case z:
        return 1;
      case plus:
        return larger(of(0), of(1));
      case scaled:
      case product:
        return of(0) + of(1);
      case product_plus:
        return larger(of(0) + of(1), of(2));
      case squared:
        return 2 * of(0);
      case square_plus:
        return larger(2 * of(0), of(1));
      case inverse:
        return -of(0);
      case complex_sqrt:
        return of(0) / 2;
      case negated:
      case times_i:
      case conjugate:
      case real_part:
      case imaginary_part:
      case absolute_parts:
      case modulus:
        return of(0);
      case complex_power:
        if (const Node& exponent = tree[node.operands[1]]; exponent.operation == number)
          return of(0) * exponent.number.real();
        return of(0) == 0 && of(1) == 0 ? 0 : NAN;
      default:
        return of(0) == 0 ? 0 : NAN;
    }
  };
  for (const Node& node : tree) degrees.push_back(degree_of(node));
  return degrees.back();
}

double operations_in(const Tree& tree) {
  double operations = 4;  // the test
  for (const Node& node : tree) {
    const bool is_costly = node.operation == Operation::complex_power || node.operation >= Operation::modulus;
    operations += node.operands.empty() ? 0 : is_costly ? 100 : 8;
  }
  return operations;
}

}  // namespace

Formula::Formula(const Settings& settings, bool is_julia)
    : step(parse("formula", settings.text("formula", "z^2 + c"), true)),
      start(parse("start", settings.text("start", "0"), false)),
      limit(std::pow(drawing::real_from(settings, "bailout", 2, 1e-15, 1e15), 2)),
      operations(operations_in(step)) {
  if (is_julia && settings.has("start"))
    throw InputError("a Julia set's z starts at the pixel, so it takes no `start`");
  constexpr double kLeastDegree = 1.4;  // a slower orbit does not get far out in time
  const double growth = growth_of(step);
  degree = growth >= kLeastDegree ? static_cast<float>(std::min(growth, 1e6)) : 0;
  source = fmt::format(
      "#define OWN_FORMULA \\\n"
      "INLINE Complex formula_start(Complex c) {} \\\n"
      "INLINE Complex formula_step(Complex z, Complex c) {} \\\n"
      "INLINE real formula_limit(void) {{ return {}; }}\n",
      body_of(start), body_of(step), literal(limit));
}

}  // namespace polykern::workloads::formula
