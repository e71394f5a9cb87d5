#include "host/workloads/formula/tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace polykern::workloads::formula {

std::size_t TreeBuilder::add(const Node& node) {
  const auto index = static_cast<std::size_t>(std::ranges::find(nodes_, node) - nodes_.begin());
  if (index == nodes_.size()) nodes_.push_back(node);
  return index;
}

std::optional<std::complex<double>> TreeBuilder::value_of(std::size_t node) const {
  return nodes_[node].operation == Operation::number ? std::optional(nodes_[node].number) : std::nullopt;
}

bool TreeBuilder::is_real(std::size_t node) const {
  using enum Operation;
  const Node& one = nodes_[node];
  if (one.operation == Operation::number) return one.number.imag() == 0;
  if (one.operation == absolute_parts || one.operation == negated) return is_real(one.operands[0]);
  return one.operation == real_part || one.operation == imaginary_part || one.operation == modulus ||
         one.operation == argument;
}

// A product is fused into its sum, so z^2 + c rounds as the built-in fractals do.
std::size_t TreeBuilder::sum(std::size_t a, std::size_t b) {
  if (value_of(a) && value_of(b)) return number(*value_of(a) + *value_of(b));
  for (const auto& [first, second] : {std::pair(a, b), std::pair(b, a)}) {
    const std::vector<std::size_t> factors = nodes_[first].operands;
    if (nodes_[first].operation == Operation::squared)
      return add({Operation::square_plus, {factors[0], second}});
    if (nodes_[first].operation == Operation::product)
      return add({Operation::product_plus, {factors[0], factors[1], second}});
  }
  return add({Operation::plus, {a, b}});
}

// 0 - x rather than -x, so that a negative real number has no -0 for its imaginary part.
std::size_t TreeBuilder::negative(std::size_t a) {
  return value_of(a) ? number(std::complex<double>() - *value_of(a)) : add({Operation::negated, {a}});
}

std::size_t TreeBuilder::product(std::size_t a, std::size_t b) {
  if (value_of(a) && value_of(b)) return number(*value_of(a) * *value_of(b));
  if (a == b) return add({Operation::squared, {a}});
  for (const auto& [first, second] : {std::pair(a, b), std::pair(b, a)}) {
    if (value_of(first) == 1.0) return second;
    if (value_of(first) == std::complex(0.0, 1.0)) return add({Operation::times_i, {second}});
    if (is_real(first)) return add({Operation::scaled, {first, second}});
  }
  return add({Operation::product, {a, b}});
}

std::size_t TreeBuilder::reciprocal(std::size_t a) {
  return value_of(a) ? number(std::conj(*value_of(a)) / std::norm(*value_of(a)))
                     : add({Operation::inverse, {a}});
}

std::size_t TreeBuilder::power(std::size_t base, std::size_t exponent) {
  constexpr double kLargestByProducts = 1024;
  const std::optional<std::complex<double>> value = value_of(exponent);
  if (!value || value->imag() != 0 || value->real() != std::trunc(value->real()) ||
      std::fabs(value->real()) > kLargestByProducts)
    return add({Operation::complex_power, {base, exponent}});
  const auto whole = static_cast<unsigned>(std::fabs(value->real()));
  if (whole == 0) return number(1);
  std::size_t result = base;
  for (unsigned bit = std::bit_floor(whole) / 2; bit != 0; bit /= 2) {
    result = product(result, result);
    if ((whole & bit) != 0) result = product(result, base);
  }
  return value->real() < 0 ? reciprocal(result) : result;
}

Tree TreeBuilder::tree_of(std::size_t root) const {
  std::vector<bool> is_needed(root + 1);
  is_needed[root] = true;
  for (std::size_t index = root + 1; index-- > 0;) {
    for (const std::size_t operand : nodes_[index].operands)
      is_needed[operand] = is_needed[operand] || is_needed[index];
  }
  Tree tree;
  std::vector<std::size_t> places(root + 1);
  for (std::size_t index = 0; index <= root; ++index) {
    if (!is_needed[index]) continue;
    places[index] = tree.size();
    for (std::size_t& operand : tree.emplace_back(nodes_[index]).operands) operand = places[operand];
  }
  return tree;
}

}  // namespace polykern::workloads::formula
