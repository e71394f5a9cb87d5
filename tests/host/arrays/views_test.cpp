// Seeded random views and expressions: against a model of indexing on `serial`, and against that on the
// others.
#include <polykern/workload.hpp>

#include "tests/host/arrays/support.hpp"

namespace polykern::test {
namespace {

// An expression, and the values that it should have.
struct Modelled {
  Expression expression;
  Numbers values;

  /// `source(indices)` gives the old indices of each new element.
  template <class Source>
  void become(const Expression& next, const Shape& shape, Source source) {
    REQUIRE(next.shape() == shape);
    Numbers moved;
    for (std::size_t place = 0; place < size_of_shape(shape); ++place) {
      const Shape indices = source(indices_of(place, shape));
      std::size_t old = 0;
      for (std::size_t axis = 0; axis < indices.size(); ++axis)
        old = old * expression.shape()[axis] + indices[axis];
      moved.push_back(values[old]);
    }
    expression = next;
    values = moved;
  }
};

void slice_at_random(Modelled& x, Dice& dice, std::size_t axis) {
  Shape shape = x.expression.shape();
  const auto extent = static_cast<std::int64_t>(shape[axis]);
  const std::int64_t step = std::array{1, 1, 2, 3, -1, -2}[dice.below(6)];
  const auto bound = [&] {
    return dice.chance(0.6)
               ? std::nullopt
               : std::optional(static_cast<std::int64_t>(dice.below(2 * extent + 5)) - extent - 2);
  };
  const std::optional<std::int64_t> start = bound(), stop = bound();
  const auto absolute = [&](std::int64_t index) { return index < 0 ? index + extent : index; };
  Shape chosen;
  for (std::int64_t i = step > 0 ? 0 : extent - 1, taken = 0; i >= 0 && i < extent; i += step > 0 ? 1 : -1) {
    const bool is_inside =
        (!start || (i - absolute(*start)) * step >= 0) && (!stop || (i - absolute(*stop)) * step < 0);
    if (is_inside && taken++ % step == 0) chosen.push_back(i);
  }
  std::vector<Index> indices(axis);
  indices.emplace_back(start, stop, step);
  shape[axis] = chosen.size();
  x.become(slice(x.expression, indices), shape, [&](Shape at) { return at[axis] = chosen[at[axis]], at; });
}

// The first `kinds` leave a view of an array one that can be written.
constexpr std::size_t kWritableKinds = 5;
constexpr std::size_t kViewKinds = 11;

void view_at_random(Modelled& x, Dice& dice, std::size_t kinds) {
  const Expression old = x.expression;
  Shape shape = old.shape();
  const std::size_t kind = shape.empty() ? 4 : dice.below(kinds);
  const std::size_t axis = shape.empty() ? 0 : dice.below(shape.size());
  const auto along = static_cast<int>(axis);
  const std::size_t extent = shape.empty() ? 0 : shape[axis];
  if (kind <= 1) return slice_at_random(x, dice, axis);
  if (kind == 2) {
    std::rotate(shape.begin(), shape.begin() + along, shape.begin() + along + 1);
    return x.become(moveaxis(old, along, 0), shape, [&](Shape at) {
      return std::rotate(at.begin(), at.begin() + 1, at.begin() + along + 1), at;
    });
  }
  if (kind == 3)
    return x.become(flip(old, {along}), shape,
                    [&](Shape at) { return at[axis] = extent - 1 - at[axis], at; });
  if (kind == 4) {
    shape.insert(shape.begin() + along, 1);
    return x.become(expand_dims(old, {along}), shape,
                    [&](Shape at) { return at.erase(at.begin() + along), at; });
  }
  if (kind <= 6) {
    const std::size_t first = std::gcd(old.size(), 2 + dice.below(5));
    x.expression = reshape(old, Shape{first, old.size() / first});
    return;
  }
  if (kind == 7)
    return x.become(roll(old, -5, along), shape,
                    [&](Shape at) { return at[axis] = (at[axis] + 5) % extent, at; });
  shape[axis] *= 2;
  if (kind == 8) return x.become(repeat(old, 2, along), shape, [&](Shape at) { return at[axis] /= 2, at; });
  if (kind == 9) {
    Shape times(shape.size() - axis, 1);
    times[0] = 2;
    return x.become(tile(old, times), shape, [&](Shape at) { return at[axis] %= extent, at; });
  }
  const Numbers picks = whole_numbers(shape[axis], dice.below(100), -static_cast<int>(extent), 2 * extent);
  x.become(take(old, array_of(picks, DType::i16), along), shape, [&](Shape at) {
    return at[axis] = static_cast<std::size_t>(picks[at[axis]] + static_cast<double>(extent)) % extent, at;
  });
}

Shape random_shape(Dice& dice, std::size_t longest) {
  Shape shape(dice.below(4));
  for (std::size_t& extent : shape) extent = dice.chance(0.03) ? 0 : 1 + dice.below(longest);
  return shape;
}

// Each element is its own place.
Modelled numbered(const Shape& shape) {
  Numbers values(size_of_shape(shape));
  std::iota(values.begin(), values.end(), 0);
  return {array_of(values, DType::i32, shape), values};
}

TEST_CASE("chains of views pick the elements that indexing would") {
  for (std::size_t round = 0; round < 1500; ++round) {
    INFO("round ", round);
    Dice dice(test_seed(), round);
    Modelled x = numbered(random_shape(dice, 6));
    const Shape shape = x.expression.shape();
    if (dice.chance(0.5)) x.expression = x.expression * 2 - reshape(arange(x.values.size()), shape);
    for (std::size_t turn = dice.below(6); turn != 0; --turn) view_at_random(x, dice, kViewKinds);
    check_numbers(numbers_in(x.expression + 0), x.values);
    check_numbers(numbers_in(x.expression), x.values);
    if (round % 100 != 0) continue;
    on_every_device([&](const Device& device) { check_numbers(numbers_in(x.expression, device), x.values); });
  }
}

TEST_CASE("a view that overlaps its source is written as if the source were read first") {
  for (std::size_t round = 0, tried = 0; round < 1500; ++round) {
    INFO("round ", round);
    Dice dice(test_seed() + 1, round);
    const Modelled whole = numbered(dice.chance(0.5) ? Shape{40, 40} : random_shape(dice, 6));
    Modelled target = whole, source = whole;
    for (Modelled* view : {&target, &source}) {
      for (std::size_t turn = dice.below(3); turn != 0; --turn) view_at_random(*view, dice, kWritableKinds);
    }
    if (target.expression.shape() != source.expression.shape()) continue;
    Numbers expected = whole.values;
    for (std::size_t i = 0; i < target.values.size(); ++i)
      expected[static_cast<std::size_t>(target.values[i])] = source.values[i] + 1;
    for (const Device& device : tried++ % 30 == 0 ? devices() : std::vector{reference_device()}) {
      assign(reference_device(), whole.expression,
             array_of(whole.values, DType::i32, whole.expression.shape()));
      assign(device, target.expression, source.expression + 1);
      check_numbers(numbers_in(whole.expression), expected);
    }
  }
}

TEST_CASE("shifts, scans and joins may be assigned to what they read") {
  on_every_device([](const Device& device) {
    std::vector<float> memory{1, 2, 3, 4, 5, 6};
    const Expression u = Array<float>::borrow(memory);
    assign(device, u[{1, end}], u[{0, -1}]);
    check_numbers(numbers_in(u), {1, 1, 2, 3, 4, 5});
    assign(device, u, concat({u[{3, end}], u[{0, 3}]}));
    assign(device, u, cumulative_sum(flip(u)));
    check_numbers(numbers_in(u), {2, 3, 4, 9, 13, 16});
    assign(device, u, u - u[0]);
    check_numbers(numbers_in(u), {0, 1, 2, 7, 11, 14});
    // Another array of the same memory.
    assign(device, u, flip(Array<float>::borrow(std::as_const(memory))));
    check_numbers(numbers_in(u), {14, 11, 7, 2, 1, 0});
  });
}

// An operand of the given shape, or one that broadcasts to it, at random strides and with some edge values.
Expression random_operand(Dice& dice, const Shape& shape, DType type) {
  Shape own(shape.begin() + static_cast<std::ptrdiff_t>(dice.chance(0.7) ? 0 : dice.below(shape.size() + 1)),
            shape.end());
  for (std::size_t& extent : own) extent = dice.chance(0.15) ? 1 : extent;
  const bool is_transposed = own.size() > 1 && dice.chance(0.3);
  if (is_transposed) std::swap(own.back(), own.end()[-2]);
  std::vector<Index> steps;
  for (std::size_t& extent : own) {
    const std::int64_t step = std::array{1, 1, 1, -1, 2}[dice.below(5)];
    extent *= std::abs(step);
    steps.emplace_back(end, end, step);
  }
  AnyArray array = random_array(type, own, dice.below(1000));
  if (core::is_real(type)) {
    Numbers values = numbers_in(array);
    for (double& value : values)
      value = dice.chance(0.99) ? value
                                : std::array{0.0, -0.0, kInfinity, -kInfinity, kNotANumber}[dice.below(5)];
    array = array_of(values, type, own);
  }
  return is_transposed ? slice(array, steps).t() : slice(array, steps);
}

// Only of operations that IEEE 754 fixes, so that every device must give the same bits.
Expression random_expression(Dice& dice, const Shape& shape, int depth) {
  constexpr std::array kNames{"add",          "subtract",  "multiply",    "divide",
                              "floor_divide", "remainder", "maximum",     "minimum",
                              "less",         "equal",     "bitwise_xor", "bitwise_right_shift"};
  if (depth == 0) return random_operand(dice, shape, kEveryType[dice.below(kEveryType.size())]);
  const Expression x = random_expression(dice, shape, depth - 1);
  for (;;) {
    const Expression y = dice.chance(0.2)
                             ? Expression(3)
                             : random_expression(dice, shape, static_cast<int>(dice.below(depth)));
    try {
      if (dice.chance(0.15)) return where(isnan(y), 0, x);
      if (dice.chance(0.15)) return astype(x, kEveryType[dice.below(kEveryType.size())]);
      return elementwise(kNames[dice.below(kNames.size())], {x, y});
    } catch (const InputError&) {
      // Those types do not go together.
    }
  }
}

TEST_CASE("random expressions, shapes, strides and types agree with serial") {
  for (std::size_t round = 0; round < 42; ++round) {
    INFO("round ", round);
    Dice dice(test_seed() + 2, round);
    const Shape shape = random_shape(dice, round % 2 == 0 ? 9 : 70);
    Expression x = broadcast_to(random_expression(dice, shape, 3), shape);
    const bool is_ordered = !core::is_complex(x.dtype());
    const ReduceOptions along{
        .axes = shape.empty() ? std::vector<int>{} : std::vector{static_cast<int>(dice.below(shape.size()))}};
    // Sums of reals depend on their order, so those are of whole numbers.
    const auto terms = [&] {
      return is_ordered ? astype(astype(x, DType::i8), x.dtype() == DType::f16       ? DType::f32
                                                       : x.dtype() == DType::boolean ? DType::u8
                                                                                     : x.dtype())
                        : astype(isfinite(x), x.dtype());
    };
    if (round % 6 == 1) x = sum(terms(), along);
    if (round % 6 == 2 && !shape.empty()) x = cumulative_sum(terms(), {.axis = along.axes[0]});
    if (round % 6 == 3 && is_ordered && x.size() != 0) x = argmax(x, along);
    if (round % 6 == 5 && is_ordered && x.size() != 0) x = min(x, along);
    const AnyArray expected = evaluate(reference_device(), x);
    on_every_device([&](const Device& device) {
      const AnyArray actual = evaluate(device, x);
      if (core::is_real(core::part_of(x.dtype())))
        return check_numbers(numbers_in(actual), numbers_in(expected));
      CHECK(std::ranges::equal(actual.read_bytes(), expected.read_bytes()));
    });
  }
}

TEST_CASE("views say where their elements are, and bad ones are refused") {
  const AnyArray array = array_of(whole_numbers(24, 1), DType::f32, Shape{2, 3, 4});
  const Expression a = array;
  const View view = slice(a, {1, newaxis, ellipsis, {end, end, -2}}).view().value();
  CHECK(view.shape == Shape{1, 3, 2});
  CHECK(view.strides == std::vector<std::int64_t>{0, 4, -2});
  CHECK(view.offset == 15);
  check_numbers(numbers_in(Expression(view)), numbers_in(a(1, {}, {end, end, -2})));
  check_numbers(numbers_in(array.slice(20, DType::f32, {3}) + 0), numbers_in(a(0, 1, {1, end}) + 0));
  CHECK(reshape(a[{0, 1}], {4, -1}).view());
  CHECK_FALSE(reshape(a.t(), {-1}).view());
  CHECK(a[{INT64_MIN, INT64_MAX, INT64_MAX}].shape()[0] == 1);
  CHECK(a[{end, end, INT64_MIN}].shape()[0] == 1);
  CHECK(a[{0, SIZE_MAX}].shape()[0] == 2);
  static_assert(!std::is_assignable_v<Expression, int>, "a[0] = 1 would change nothing");
  static_assert(!std::is_constructible_v<Index, int, double>);
  const Shape extents{1};
  CHECK(end(extents) == extents.end());
  CHECK(squeeze(a[{0, 1}], {0}).shape() == Shape{3, 4});
  CHECK(unstack(a, -1).size() == 4);
  check_numbers(numbers_in(meshgrid({arange(2), arange(3)})[0]), {0, 1, 0, 1, 0, 1});
  check_numbers(numbers_in(meshgrid({arange(2), arange(3)}, false)[0]), {0, 0, 0, 1, 1, 1});

  check_refuses<InputError>([&] { a[2]; }, {"index 2", "axis 0", "2"});
  check_refuses<InputError>([&] { a[SIZE_MAX]; }, {"out of range"});
  check_refuses<InputError>([&] { a[{0, 1, 0}]; }, {"step"});
  check_refuses<InputError>([&] { slice(a, {0, 0, 0, 0}); }, {"too many", "(2, 3, 4)"});
  check_refuses<InputError>([&] { reshape(a, {5, -1}); }, {"(2, 3, 4)", "(5, -1)"});
  check_refuses<InputError>([&] { reshape(a, {-1, -1}); }, {"(-1, -1)"});
  check_refuses<InputError>([&] { permute_dims(a, {0, 1, -2}); }, {"axis 1", "twice"});
  check_refuses<InputError>([&] { flip(a, {3}); }, {"no axis 3"});
  check_refuses<InputError>([&] { broadcast_to(a, {3, 4}); }, {"(2, 3, 4)", "(3, 4)"});
  check_refuses<InputError>([&] { reshape(a[0][0][0], Shape(33, 1)); }, {"32", "33"});
  check_refuses<InputError>([&] { Expression(View{array, {5}, {6}}); }, {"0 to 24", "24"});
  check_refuses<InputError>([&] { Expression(array.slice(2, DType::f32, {1})); }, {"multiple of 4"});
  const Device& device = reference_device();
  check_refuses<InputError>([&] { assign(device, a[0], a); }, {"(2, 3, 4)", "(3, 4)"});
  check_refuses<InputError>([&] { assign(device, a + 1, a); }, {"can be written"});
  check_refuses<InputError>([&] { assign(device, broadcast_to(a[0], a.shape()), a); }, {"coincide"});
  const auto reading = array.read_bytes();
  on_every_device(
      [&](const Device& any) { check_refuses<InputError>([&] { assign(any, a, 1); }, {"read()"}); });
}

}  // namespace
}  // namespace polykern::test
