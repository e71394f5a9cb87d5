#pragma once

#include "host/arrays/node.hpp"

namespace polykern::arrays {

/// Computes one value of each element, in its register type, from those of earlier steps.
struct Step {
  Kind kind;
  DType type;
  DType from = DType::i32;  ///< The type of an operation's or a cast's operands, or of a searched array.
  std::uint8_t operand_count = 0;
  std::uint16_t item = 0;  ///< By kind, the index of its view, scalar, array, operation or function.
  std::array<std::uint16_t, kMostOperands> operands{};
};

/// Where each element of a program lies in an array.
struct Walk {
  static constexpr std::uint16_t kNoArray = 0xffff;  ///< Its values are the offsets themselves.

  std::uint16_t array;
  DType type;
  Layout layout;

  bool operator==(const Walk& other) const = default;
};

/// One or two expressions of one shape, as straight-line code. The steps hold no size and no scalar.
struct Program {
  /// Orders the axes so that the target is written in order, and a transposed input along the second.
  void order_axes_for_target();
  /// Drops axes of one element, and joins those that every walk steps through at one stride.
  void merge_axes();
  /// Whether a walk is contiguous along the second axis, but not along the first.
  bool is_transposed(const Walk& walk) const;
  /// Whether writing that view could change an element before it is read.
  bool conflicts_with(const Node& view) const;
  const Step& result(std::size_t index) const { return steps[results[index]]; }

  std::size_t count = 0;
  std::size_t rank = 0;
  PerAxis<std::size_t> extents{};  ///< Last axis first, as strides are.
  std::vector<Step> steps;
  std::vector<Walk> walks;
  std::vector<AnyArray> arrays;
  std::vector<std::uint64_t> scalars;
  std::vector<std::shared_ptr<const ElementwiseFunction::State>> functions;
  std::array<std::uint16_t, 2> results{};
  std::size_t result_count = 0;
};

/// Runs the expressions' stages and checks, and returns what is left to do. They broadcast to `shape`.
Program lower(Evaluation& evaluation, std::initializer_list<const Expression*> results, const Shape& shape);

}  // namespace polykern::arrays
