#pragma once

#include <climits>
#include <complex>
#include <concepts>
#include <optional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

// Array expressions, their views, and how to evaluate them; see docs/guides/arrays.md. Names, types and
// special values are those of the Python array API standard. A negative axis or index counts from the end.
namespace polykern {
namespace arrays {
struct Node;
}

/// A C++ number. As in Python, it takes the type of an array of its kind that it meets. Otherwise an integer
/// is i64, and a real f32 or f64 as it is in C++.
struct Number {
  enum class Kind : std::uint8_t { boolean, integer, real, complex };

  template <std::integral T>
  Number(T number)
      : kind(std::same_as<T, bool> ? Kind::boolean : Kind::integer),
        bits(static_cast<std::uint64_t>(number)),
        value(static_cast<double>(number)) {}
  template <std::floating_point T>
  Number(T number)
      : kind(Kind::real), is_single(std::same_as<T, float>), value(static_cast<double>(number)) {}
  Number(Half number) : Number(static_cast<float>(number)) {}
  template <class T>
  Number(std::complex<T> number) : kind(Kind::complex), is_single(std::same_as<T, float>), value(number) {}

  Kind kind;
  bool is_single = false;
  std::uint64_t bits = 0;  ///< An integer exactly, in two's complement; `value` has its sign.
  std::complex<double> value;
};

/// An index, or a slice's bound, which `end` leaves out so that the slice runs to that end of the axis.
struct Bound {
  struct LeftOut {};

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  constexpr Bound(T index)
      : value(index > 0 && static_cast<std::int64_t>(index) < 0 ? INT64_MAX
                                                                : static_cast<std::int64_t>(index)) {}
  template <std::same_as<std::optional<std::int64_t>> T>
  constexpr Bound(T index) : value(index) {}
  constexpr Bound(void (*)(LeftOut)) {}

  std::optional<std::int64_t> value{};
};
/// A function, because an object of this name would hide std::end from those who use the whole namespace.
inline void end(Bound::LeftOut) {}

/// What to take along an axis: `3`, `{1, -1}`, `{0, end, 2}`, `{}` for all of it, `newaxis` or `ellipsis`.
struct Index {
  enum class Kind : std::uint8_t { slice, element, newaxis, ellipsis };

  constexpr Index() = default;
  template <std::integral T>
  constexpr Index(T element) : kind(Kind::element), start(Bound(element).value) {}
  /// As in Python, bounds past the axis are cut short.
  constexpr Index(Bound from, Bound to, std::int64_t by = 1) : start(from.value), stop(to.value), step(by) {}
  constexpr explicit Index(Kind special) : kind(special) {}

  Kind kind = Kind::slice;
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};
inline constexpr Index newaxis(Index::Kind::newaxis);
inline constexpr Index ellipsis(Index::Kind::ellipsis);

/// Elements of an array at any strides. The offset and the strides count elements.
struct View {
  AnyArray array;
  Shape shape;
  std::vector<std::int64_t> strides;
  std::int64_t offset = 0;
};

/// A computation on arrays that has not run yet. Making one checks shapes and types; `evaluate` and `assign`
/// read the arrays, as they are then. It never changes, so threads may share it.
class POLYKERN_API Expression {
 public:
  Expression(const AnyArray& array);
  /// An Array<bool> has the type u8, but here it is boolean.
  Expression(const Array<bool>& array);
  Expression(const Number& number);
  template <class T>
    requires(!std::same_as<T, Number> && std::convertible_to<T, Number>)
  Expression(T number) : Expression(Number(number)) {}
  /// Throws InputError if it reaches outside its array.
  explicit Expression(const View& view);
  explicit Expression(std::shared_ptr<const arrays::Node> node) : node_(std::move(node)) {}
  // With no move, none is ever empty.
  Expression(const Expression&) = default;
  /// Not for a temporary, since `a[0] = 1` would change nothing: use `assign`.
  Expression& operator=(const Expression&) & = default;

  DType dtype() const;
  const Shape& shape() const;
  std::size_t size() const;
  /// Where its elements lie, if it is only a view of an array.
  std::optional<View> view() const;
  /// Calls `visit`, at least once, with each array that it reads. That is all of the array, with no shape.
  void for_each_array(const std::function<void(const AnyArray&)>& visit) const;

  /// With its last two axes swapped.
  Expression t() const;
  /// As `slice`, for the first one, two or three axes.
  Expression operator[](const Index& first) const;
  Expression operator()(const Index& first, const Index& second) const;
  Expression operator()(const Index& first, const Index& second, const Index& third) const;

  const std::shared_ptr<const arrays::Node>& node() const { return node_; }

 private:
  std::shared_ptr<const arrays::Node> node_;
};

/// A new dense array of the expression's elements, which stays on the device.
POLYKERN_API AnyArray evaluate(const Device& device, const Expression& source,
                               const CallOptions& options = {});
/// Writes `source`, broadcast, to an array or a view of one, as if it were evaluated first. Its type must
/// promote to the target's. After an InputError the target is as it was.
POLYKERN_API void assign(const Device& device, const Expression& target, const Expression& source,
                         const CallOptions& options = {});

/// The type of a result of both. Throws InputError for u64 with a signed integer, which no type holds.
POLYKERN_API DType result_type(DType first, DType second);
/// Throws InputError, naming both, if they do not broadcast.
POLYKERN_API Shape broadcast_shapes(const Shape& first, const Shape& second);

// Creation. These take no memory: each element is computed where it is used.

/// By default of the type that the value has alone.
POLYKERN_API Expression full(const Shape& shape, const Number& value, std::optional<DType> type = {});
POLYKERN_API Expression arange(const Number& stop);
/// By default i64 if all three are integers, else f64.
POLYKERN_API Expression arange(const Number& start, const Number& stop, const Number& step = 1,
                               std::optional<DType> type = {});
POLYKERN_API Expression linspace(const Number& start, const Number& stop, std::size_t count,
                                 std::optional<DType> type = {}, bool endpoint = true);
/// Ones on a diagonal, which is above the main one if positive.
POLYKERN_API Expression eye(std::size_t rows, std::size_t columns, std::int64_t diagonal = 0,
                            DType type = DType::f64);
/// In [0, 1). An element depends only on the seed and its place in row-major order, not on the device.
POLYKERN_API Expression random_uniform(const Shape& shape, std::uint64_t seed, DType type = DType::f32);
/// With mean 0 and variance 1, and repeatable in the same way.
POLYKERN_API Expression random_normal(const Shape& shape, std::uint64_t seed, DType type = DType::f32);

// Views, of an array or of any expression. They copy nothing.

/// As x[...] in Python. Axes that are left over are taken whole.
POLYKERN_API Expression slice(const Expression& x, const std::vector<Index>& indices);
POLYKERN_API Expression permute_dims(const Expression& x, const std::vector<int>& axes);
POLYKERN_API Expression moveaxis(const Expression& x, int from, int to);
/// One extent may be -1, for whatever is left; give unsigned ones as a Shape.
/// The result is a `view` only if strides can describe it.
POLYKERN_API Expression reshape(const Expression& x, const std::vector<std::int64_t>& shape);
template <std::same_as<Shape> S>
Expression reshape(const Expression& x, const S& shape) {
  return reshape(x, std::vector<std::int64_t>(shape.begin(), shape.end()));
}
POLYKERN_API Expression broadcast_to(const Expression& x, const Shape& shape);
POLYKERN_API Expression expand_dims(const Expression& x, const std::vector<int>& axes);
POLYKERN_API Expression squeeze(const Expression& x, const std::vector<int>& axes);
/// As the only item in a list of axes, it stands for all of them.
inline constexpr int every_axis = INT_MIN;
POLYKERN_API Expression flip(const Expression& x, const std::vector<int>& axes = {every_axis});
POLYKERN_API std::vector<Expression> unstack(const Expression& x, int axis = 0);
/// With `cartesian`, the first two axes are swapped, as for "xy" in Python.
POLYKERN_API std::vector<Expression> meshgrid(const std::vector<Expression>& vectors, bool cartesian = true);

}  // namespace polykern
