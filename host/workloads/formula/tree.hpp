#pragma once

#include <complex>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace polykern::workloads::formula {

enum class Operation {
  number,
  z,
  c,
#define OPERATION(name, operands) name,
#define FUNCTION(name, spelling) name,
#include "host/workloads/formula/operations.inc"
#undef FUNCTION
#undef OPERATION
};

struct Node {
  Operation operation;
  std::vector<std::size_t> operands{};  ///< Earlier nodes.
  std::complex<double> number{};

  bool operator==(const Node& other) const = default;
};

/// A formula's tree, with its operands before each node and its root last. Equal parts are one node.
using Tree = std::vector<Node>;

/// Makes a tree from the leaves up, and picks the cheapest operation for each node.
class TreeBuilder {
 public:
  std::size_t add(const Node& node);
  std::size_t number(std::complex<double> value) { return add({Operation::number, {}, value}); }
  std::size_t sum(std::size_t a, std::size_t b);
  std::size_t negative(std::size_t a);
  std::size_t product(std::size_t a, std::size_t b);
  std::size_t reciprocal(std::size_t a);
  std::size_t power(std::size_t base, std::size_t exponent);

  /// Its value, if it is a number.
  std::optional<std::complex<double>> value_of(std::size_t node) const;
  /// What `root` needs.
  Tree tree_of(std::size_t root) const;

 private:
  bool is_real(std::size_t node) const;

  Tree nodes_;
};

constexpr std::size_t kLongestFormula = 1000;

/// Throws InputError, with the column of a mistake. `setting` is where the text came from.
Tree parse(std::string_view setting, std::string_view text, bool may_use_z);

}  // namespace polykern::workloads::formula
