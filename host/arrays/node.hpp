#pragma once

#include <array>
#include <functional>
#include <polykern/algorithms.hpp>

#include "host/arrays/operations.hpp"
#include "host/arrays/per_axis.hpp"

// The tree behind an Expression. Views are applied to its leaves at once, so that all of it is elementwise.
// What cannot be fused, such as a reduction, is a Stage, whose result is a leaf like any array.
namespace polykern::arrays {

class Evaluation;

constexpr std::size_t kMostOperands = 8;

/// In elements, last axis first, and 0 for an axis of one element or none. Broadcasting then changes nothing.
using Strides = PerAxis<std::int64_t>;

struct Layout {
  std::int64_t offset = 0;
  Strides strides{};

  bool operator==(const Layout& other) const = default;
};
Layout dense_layout(const Shape& shape);

/// Work that runs before whatever uses it, and gives a dense array.
struct Stage {
  DType type;
  Shape shape;
  std::vector<Expression> inputs;
  /// Writes every element of `result`, which is not empty, and which no input reads.
  std::function<void(Evaluation&, const Stage&, const AnyArray& result)> run;
};

/// What a leaf reads: all the storage of an array, or a stage's result.
struct Source {
  std::size_t size() const;

  std::optional<AnyArray> array{};  ///< From Internals::whole, so it has no shape.
  std::shared_ptr<const Stage> stage{};
};

/// Indices that must lie within an axis before anything is written.
struct IndexCheck {
  Expression indices;
  std::size_t axis;
  std::size_t extent;
};

enum class Kind : std::uint8_t {
  scalar,
  view,         ///< Elements of a source, by a layout.
  position,     ///< The i64 offsets themselves, by a layout.
  gather,       ///< An element of a source: its offset, and the last valid one.
  search_left,  ///< A value's place in a sorted source: the value, and the source's length.
  search_right,
  operation,
  cast,
  reinterpret,
  where,
  function,
  checked  ///< Its operand, once a check has passed.
};

struct Node {
  Kind kind;
  DType type;
  Shape shape{};
  std::vector<Expression> operands{};
  Source source{};
  Layout layout{};
  std::uint16_t row = 0;                ///< Of an operation.
  std::array<std::uint64_t, 2> bits{};  ///< A scalar, in its register type.
  std::optional<Number> number{};       ///< A scalar whose type is still open.
  std::shared_ptr<const ElementwiseFunction::State> function{};
  std::shared_ptr<const IndexCheck> check{};
  /// The same elements in another shape, where strides could not express this one. It is quicker to copy.
  std::optional<Expression> before_reshape{};

  // Upper bounds, which `make` works out. Only the depth counts what is inside stages.
  std::size_t nodes = 1;
  std::size_t leaves = 0;
  std::size_t depth = 1;
};

/// Throws InputError if it has too many axes or elements, or is nested too deeply.
Expression make(Node&& node);
/// A function of operands that broadcast together. Any that would make one kernel too large becomes a stage.
Expression make_elementwise(Node&& node);
Expression make_stage(Stage stage);
/// The same elements, as the result of a stage.
Expression staged(const Expression& x);
/// False if so much is fused in it that rewriting its leaves could overfill a kernel.
bool has_room_to_grow(const Expression& x);

/// Whether it is an integer in the range of that integer type.
bool holds(DType type, const Number& number);
/// Throws InputError if the type cannot hold an integer, or has no imaginary part for it.
Expression scalar(const Number& number, DType type);
Expression positions(const Shape& shape, const Layout& layout);
/// Each element's index along one axis of `shape`, with an extent of 1 along the others.
Expression index_along(const Shape& shape, std::size_t axis);
/// The same bits as another type of 32 or 64 bits.
Expression reinterpreted(const Expression& x, DType type);
/// A number takes a type that suits `other`; anything else stays as it is.
DType type_beside(const Expression& x, DType other);
/// The type that all are converted to for an operation.
DType common_type(std::span<const Expression> operands);

/// Calls `visit` once for each node of x, and with `enters_stages` for those of their inputs too.
void for_each_node(const Expression& x, bool enters_stages, const std::function<void(const Node&)>& visit);

void require_rank(const Shape& shape);
void require_broadcast(const Shape& from, const Shape& to);
[[noreturn]] void refuse_index(std::string_view index, std::size_t axis, std::size_t extent);
/// The axis as counted from the first. Throws InputError if there is none such.
std::size_t checked_axis(int axis, std::size_t rank);
/// Whether each axis is listed. Throws InputError for one that is listed twice.
std::vector<bool> marked_axes(const std::vector<int>& axes, std::size_t rank);
std::size_t count_of(std::span<const std::size_t> extents);
inline Expression flattened(const Expression& x) { return reshape(x, Shape{x.size()}); }
/// As `slice`, along one axis.
Expression slice_along(const Expression& x, std::size_t axis, const Index& index);

/// x with a new shape, and `rewrite(leaf)` in place of each leaf that has a layout.
Expression with_leaves(const Expression& x, const Shape& shape,
                       const std::function<Expression(const Node&)>& rewrite);
/// The leaf with another shape and layout.
Expression relaid(const Node& leaf, const Shape& shape, Layout layout);
/// The leaf's elements at these offsets, which broadcast to `shape`.
Expression leaf_at(const Node& leaf, const Shape& shape, const Expression& offsets);

}  // namespace polykern::arrays
