#include "tests/host/arrays/support.hpp"

namespace polykern::test {
namespace {

AnyArray matrix(const Numbers& values, std::size_t rows, DType type = DType::f32) {
  return array_of(values, type, Shape{rows, values.size() / rows});
}

// Each loop is checked on every variant elsewhere, so what is only a composition of them runs on the host.
void check_values(const Expression& x, const Shape& shape, const Numbers& expected) {
  CHECK(x.shape() == shape);
  check_numbers(numbers_in(x), expected);
}

TEST_CASE("reductions take any axes, in any order of memory") {
  const Shape shape{3, 4, 2, 5};
  const Numbers values = whole_numbers(size_of_shape(shape), 1);
  const AnyArray dense = array_of(values, DType::i32, shape);
  for (const std::vector<int>& order : {std::vector{0, 1, 2, 3}, {3, 2, 1, 0}, {1, 0, 3, 2}}) {
    const Expression x = permute_dims(evaluate(reference_device(), permute_dims(dense, order)), order);
    for (unsigned chosen = 0; chosen < 16; ++chosen) {
      ReduceOptions options{.axes = {}, .keepdims = true};
      Shape kept = shape;
      for (int axis = 0; axis < 4; ++axis) {
        if ((chosen >> axis & 1) != 0) options.axes.push_back(axis - 4), kept[axis] = 1;
      }
      std::vector<Numbers> terms(size_of_shape(kept));
      for (std::size_t place = 0; place < values.size(); ++place) {
        std::size_t result = 0;
        for (std::size_t axis = 0; axis < 4; ++axis)
          result = result * kept[axis] + indices_of(place, shape)[axis] % kept[axis];
        terms[result].push_back(values[place]);
      }
      Numbers sums, places;
      for (const Numbers& some : terms) {
        sums.push_back(std::accumulate(some.begin(), some.end(), 0.0));
        places.push_back(static_cast<double>(std::ranges::max_element(some) - some.begin()));
      }
      check_values(sum(x, options), kept, sums);
      check_values(argmax(x, options), kept, places);
    }
  }
}

TEST_CASE("each reduction has the standard's type and value") {
  const AnyArray a = matrix({1, 2, 3, 5, 0, -2}, 2);
  const AnyArray bytes = array_of({200, 100}, DType::u8);
  const AnyArray halves = array_of(Numbers(5000, 1), DType::f16);
  const Expression z = make_complex(a, 1);
  on_every_device([&](const Device& device) {
    const auto check = [&](const Expression& x, DType type, const Numbers& expected) {
      CHECK(x.dtype() == type);
      check_numbers(numbers_in(x, device), expected);
    };
    check(prod(a, {.axes = {0}}), DType::f32, {5, 0, -6});
    check(max(a - mean(a, {.axes = {1}, .keepdims = true})), DType::f32, {4});
    check(var(a + 1e6, {.axes = {1}}, 1), DType::f32, {1, 13});
    check(sum(bytes), DType::u64, {300});
    check(sum(bytes, {}, DType::u8), DType::u8, {44});
    check(mean(halves), DType::f16, {1});
    check(all(a, {.axes = {1}}), DType::boolean, {1, 0});
    check(prod(z[0]), DType::c64, {0, 10});
    check(mean(astype(z, DType::c128)), DType::c128, {1.5, 1});
    check(cumulative_prod(astype(z[0], DType::c128)), DType::c128, {1, 1, 1, 3, 0, 10});
    check(min(array_of({0, -0.0, 0})), DType::f32, {-0.0});
    check(max(array_of({1, kNotANumber, kInfinity})), DType::f32, {kNotANumber});
    check(argmin(array_of({kInfinity, kInfinity})), DType::i64, {0});
  });
  check_values(stddev(bytes), {}, {50});
  check_values(var(z[0], {}, 1), {}, {1});
  check_values(var(a[0], {}, 3), {}, {kNotANumber});
  check_values(count_nonzero(a, {.axes = {1}}), {2}, {3, 2});
  check_values(any(a > 4, {.axes = {0}}), {3}, {1, 0, 0});
  check_values(cumulative_sum(a, {.axis = 0, .include_initial = true}), {3, 3}, {0, 0, 0, 1, 2, 3, 6, 2, 1});
  check_values(cumulative_prod(bytes, {.include_initial = true}), {3}, {1, 200, 20000});
  check_values(diff(a, 1, 2), {2, 1}, {0, 3});
  check_values(diff(pow(arange(7), 5), 0, 5), {2}, {120, 120});
  check_refuses<InputError>([&] { cumulative_sum(a); }, {"(2, 3)", "axis"});
  check_refuses<InputError>([&] { min(z); }, {"c64"});
  check_refuses<InputError>([&] { sum(a, {.axes = {2}}); }, {"no axis 2"});
}

TEST_CASE("empty arrays, and arrays with no axes") {
  const AnyArray none(DType::f32, {0, 3});
  const AnyArray no_indices(DType::i32, {0});
  const AnyArray one = array_of({7}, DType::f32, Shape{});
  on_every_device([&](const Device& device) {
    const auto check = [&](const Expression& x, const Shape& shape, const Numbers& expected = {}) {
      CHECK(x.shape() == shape);
      check_numbers(numbers_in(x, device), expected);
    };
    check(none + 1, {0, 3});
    check(sum(none, {.axes = {0}}), {3}, {0, 0, 0});
    check(prod(none), {}, {1});
    check(mean(none), {}, {kNotANumber});
    check(all(none), {}, {1});
    check(min(none, {.axes = {1}}), {0});
    check(cumulative_sum(none, {.axis = 0}), {0, 3});
    check(sort(none), {0, 3});
    check(take(none, no_indices), {0, 3});
    check(matmul(none.t(), none), {3, 3}, Numbers(9));
    check(searchsorted(no_indices, 3), {}, {0});
    check(histogram(none, 2, 0, 1), {2}, {0, 0});
    check(sum(one), {}, {7});
    check(select(device, none, none > 0), {0});
    check(select(device, one, one > 0), {1}, {7});
    check(select(device, AnyArray(DType::f32, {2, 0}), array_of({1, 1}, DType::boolean)), {2, 0});
    check(unique_all(device, none).counts, {0});
    check(sum_by_key(device, no_indices, 1).sums, {0});
    check(bincount(device, no_indices, {.least_length = 2}), {2}, {0, 0});
    check(repeat(device, none, no_indices, 0), {0, 3});
    scatter(device, none, no_indices, 1);
  });
  check_refuses<InputError>([&] { argmax(none, {.axes = {0}}); }, {"empty", "(0, 3)"});
}

TEST_CASE("gathering and scattering") {
  const AnyArray a = matrix({1, 2, 3, 4, 5, 6}, 2);
  const auto indices = [](const Numbers& values, std::size_t rows = 0) {
    return rows == 0 ? array_of(values, DType::i32) : matrix(values, rows, DType::i32);
  };
  check_values(take(a, indices({2, 0, -1, 1}, 2), 1), {2, 2, 2}, {3, 1, 3, 2, 6, 4, 6, 5});
  check_values(take(a, 1), {3}, {4, 5, 6});
  check_values(take_along_axis(a, indices({2, 0}, 2)), {2, 1}, {3, 4});
  check_values(gather(a, {indices({1, 0}, 2), indices({0, 2})}), {2, 2}, {4, 6, 1, 3});
  check_values(take(take(a, indices({1, 0})) * 2, indices({1}), 1), {2, 1}, {10, 4});
  on_every_device([&](const Device& device) {
    const AnyArray target = a.clone();
    scatter(device, target, indices({2, 0, 2}), matrix({10, 20, 30, 40, 50, 60}, 2),
            {.axis = 1, .adds = true});
    check_numbers(numbers_in(target), {21, 2, 43, 54, 5, 106});
    scatter(device, flip(target, {1}), indices({1, 0, 1}, 1), target[0]);
    check_numbers(numbers_in(target), {21, 2, 43, 43, 5, 21});
    check_numbers(numbers_in(select(device, a, array_of({0, 1}, DType::boolean))), {4, 5, 6});
    const std::vector<AnyArray> found = nonzero(device, a % 2);
    check_numbers(numbers_in(found.at(0)), {0, 0, 1});
    check_numbers(numbers_in(found.at(1)), {0, 2, 1});
  });
  const AnyArray rows = a.clone();
  scatter(reference_device(), rows, -1, array_of({7, 8, 9}));
  check_numbers(numbers_in(rows), {1, 2, 3, 7, 8, 9});
  check_refuses<InputError>([&] { take(a, a); }, {"integers", "f32"});
  check_refuses<InputError>([&] { take_along_axis(a, indices({0, 0, 0}, 3)); }, {"(2, 3)", "(3, 1)"});
  check_refuses<InputError>([&] { select(reference_device(), a, array_of({1, 1, 1})); }, {"(3,)", "(2, 3)"});
}

TEST_CASE("an index out of range is an error that leaves the target whole") {
  const Numbers values{1, 2, 3};
  const AnyArray a = array_of(values);
  const auto huge = Array<std::uint64_t>::copy_of(std::vector<std::uint64_t>{0, UINT64_MAX, 1});
  on_every_device([&](const Device& device) {
    const AnyArray target = array_of(values);
    const AnyArray past = array_of({0, 1, 3}, DType::i32);
    check_refuses<InputError>([&] { assign(device, target, take(a, past) + 1); },
                              {"index 3", "axis 0", "extent is 3"});
    check_refuses<InputError>([&] { scatter(device, target, array_of({0, -4, 1}, DType::i32), 9); },
                              {"index -4"});
    check_refuses<InputError>([&] { assign(device, target, concat({a[{0, 1}] * 9, take(a, past)[{0, 2}]})); },
                              {"index 3"});
    check_refuses<InputError>([&] { assign(device, target, take(a, huge)); }, {"18446744073709551615"});
    check_refuses<InputError>([&] { evaluate(device, take(AnyArray(DType::f32, {0}), past)); }, {"index 0"});
    check_numbers(numbers_in(target), values);
  });
}

TEST_CASE("sorting, searching and distinct values") {
  const double nan = kNotANumber;
  const AnyArray a = array_of({2, nan, 0, 2, -0.0, nan, -1});
  on_every_device([&](const Device& device) {
    check_numbers(numbers_in(sort(matrix({3, 1, -2, 0, 5, -7}, 2, DType::i8), {.axis = 0}), device),
                  {0, 1, -7, 3, 5, -2});
    check_numbers(numbers_in(searchsorted(sort(a), a), device), {3, 5, 1, 3, 1, 5, 0});
    check_numbers(numbers_in(searchsorted(sort(a), a, true), device), {5, 7, 3, 5, 3, 7, 1});
    const Unique unique = unique_all(device, a);
    check_numbers(numbers_in(unique.values), {-1, 0, 2, nan, nan});
    check_numbers(numbers_in(unique.indices), {6, 2, 0, 1, 5});
    check_numbers(numbers_in(unique.inverse_indices), {2, 3, 1, 2, 1, 4, 0});
    check_numbers(numbers_in(unique.counts), {1, 2, 2, 1, 1});
  });
  const Device& device = reference_device();
  check_values(sort(a, {.descending = true}), {7}, {2, 2, 0, -0.0, -1, nan, nan});
  check_values(sort(a > 0), {7}, {0, 0, 0, 0, 0, 1, 1});
  check_values(isin(a, array_of({nan, 0, 7, -1})), {7}, {0, 0, 1, 0, 1, 0, 1});
  const Expression z = make_complex(array_of({1, 0, 1, 1}), array_of({2, 5, 1, 2}));
  check_values(unique_values(device, z), {3}, {0, 5, 1, 1, 1, 2});
  check_values(isin(z, z[{0, 1}]), {4}, {1, 0, 0, 1});
  const KeyedSums sums =
      sum_by_key(device, array_of({5, -1, 5, 3}, DType::i16), array_of({200, 2, 100, 4}, DType::u8));
  check_values(sums.keys, {3}, {-1, 3, 5});
  check_values(sums.sums, {3}, {2, 4, 300});
  check_refuses<InputError>([&] { sort(z); }, {"c64"});
}

TEST_CASE("histograms") {
  const AnyArray x =
      evaluate(reference_device(), concat({linspace(-1, 2, 31, DType::f32), random_normal({5000}, 1),
                                           array_of({kNotANumber, kInfinity})}));
  const Numbers edges = numbers_in(linspace(-1, 2, 31, DType::f32));
  Numbers expected(30);
  for (const double value : numbers_in(x)) {
    if (value >= -1 && value <= 2)
      ++expected[std::min<std::size_t>(std::ranges::upper_bound(edges, value) - edges.begin() - 1, 29)];
  }
  on_every_device([&](const Device& device) {
    check_numbers(numbers_in(histogram(x, 30, -1, 2), device), expected);
    check_refuses<InputError>([&] { bincount(device, array_of({1, -3}, DType::i32)); }, {"-3"});
  });
  const Device& device = reference_device();
  check_values(histogram(arange(1, 12), 11, 1, 12), {11}, Numbers(11, 1));
  check_values(histogram(x, array_of(edges)), {30}, expected);
  check_values(bincount(device, array_of({3, 1, 3}, DType::u8),
                        {.least_length = 5, .weights = array_of({0.5, 2, 0.25})}),
               {5}, {0, 2, 0, 0.75, 0});
  check_refuses<InputError>([&] { evaluate(device, histogram(x, array_of({0, 2, 1}))); }, {"ascend"});
  check_refuses<InputError>([&] { histogram(x, 0, 0, 1); }, {"0 bins"});
  check_refuses<InputError>([&] { histogram(x, 1000, 1e6, 1e6 + 1); }, {"f32", "1000 bins"});
}

TEST_CASE("joining and repeating") {
  const AnyArray a = matrix({1, 2, 3, 4}, 2, DType::i8);
  check_values(concat({a, matrix({0.5, 6}, 2)}, -1), {2, 3}, {1, 2, 0.5, 3, 4, 6});
  check_values(stack({a, -a}, 1), {2, 2, 2}, {1, 2, -1, -2, 3, 4, -3, -4});
  check_values(roll(a, 1), {2, 2}, {4, 1, 2, 3});
  check_values(tile(a[0], {2, 2}), {2, 4}, {1, 2, 1, 2, 1, 2, 1, 2});
  check_values(repeat(a.t(), 2), {8}, {1, 1, 3, 3, 2, 2, 4, 4});
  check_values(repeat(reference_device(), a, array_of({0, 3}, DType::u8), 1), {2, 3}, {2, 2, 2, 4, 4, 4});
  check_refuses<InputError>([&] { concat({a, AnyArray(DType::i8, {2, 3})}); }, {"(2, 2)", "(2, 3)"});
  check_refuses<InputError>([&] { stack({a, AnyArray(DType::i8, {2})}); }, {"(2, 2)", "(2,)"});
  check_refuses<InputError>([&] { repeat(reference_device(), a, array_of({2, -1}, DType::i32), 0); },
                            {"negative"});
}

TEST_CASE("matmul takes views, and broadcasts batches") {
  const Numbers x = whole_numbers(2 * 5 * 7, 1), y = whole_numbers(3 * 4 * 14, 2);
  Numbers expected;
  for (std::size_t place = 0; place < 2 * 3 * 5 * 4; ++place) {
    const Shape at = indices_of(place, {2, 3, 5, 4});
    expected.push_back(0);
    for (std::size_t k = 0; k < 7; ++k)
      expected.back() += x[(at[0] * 7 + k) * 5 + at[2]] * y[(at[1] * 4 + at[3]) * 14 + 2 * k];
  }
  for (const DType type : {DType::f32, DType::i32}) {
    const Expression a = Expression(array_of(x, type, Shape{2, 1, 7, 5})).t();
    const Expression b = slice(array_of(y, type, Shape{3, 4, 14}), {ellipsis, {0, end, 2}}).t();
    CHECK(matmul(a, b).shape() == Shape{2, 3, 5, 4});
    on_every_device([&](const Device& device) { CHECK(numbers_in(matmul(a, b), device) == expected); });
    CHECK(numbers_in(matmul(a(1, 0), b)) == Numbers(expected.begin() + 60, expected.end()));
    CHECK(numbers_in(matmul(a(0, 0, 0), b[0])) == Numbers(expected.begin(), expected.begin() + 4));
    CHECK(numbers_in(permute_dims(tensordot(a({}, 0), b, {-1}, {1}), {0, 2, 1, 3})) == expected);
    check_refuses<InputError>([&] { matmul(a, a); }, {"(2, 1, 5, 7)", "7 columns", "5 rows"});
    check_refuses<InputError>([&] { matmul(a({}, 0), b); }, {"(2, 5, 7)", "(3, 7, 4)", "batches"});
  }
  const AnyArray square = matrix({1, 2, 3, 4}, 2);
  check_values(matmul(square.t(), square), {2, 2}, {10, 14, 14, 20});
  const Expression z = make_complex(array_of({1, 2}), array_of({3, -1}));
  check_values(matmul(z, z), {}, {-5, 2});
  check_values(vecdot(z, z), {}, {15, 0});
}

// A sanitizer would take many minutes over so many elements.
#ifndef POLYKERN_SANITIZED
TEST_CASE("more than 2^32 elements") {
  if (skip_on_simulator()) return;
  constexpr std::size_t kRows = (std::size_t{1} << 20) + 3, kColumns = 4097, kCount = kRows * kColumns;
  const Runtime runtime;
  for (const Device& device : program_devices(runtime)) {
    INFO(device.info().id);
    const Expression index = arange(kCount);
    check_numbers(numbers_in(select(device, index, index > kCount - 3)), {kCount - 2, kCount - 1});
    // Broadcast, so that it takes no memory.
    const AnyArray column = evaluate(device, astype(arange(kRows) == kRows - 2, DType::u8));
    const Expression wide = reshape(column, {-1, 1}) + array_of(Numbers(kColumns, 1), DType::u8);
    check_numbers(numbers_in(argmax(wide), device), {(kRows - 2) * kColumns});
    if (device.largest_buffer() < 2 * kCount || device.memory_limit() < 4 * kCount) continue;
    const AnyArray bytes = evaluate(device, wide);
    check_numbers(numbers_in(sum(bytes), device), {kCount + kColumns});
    if (device.info().type != DeviceType::gpu) continue;
    check_numbers(numbers_in(bincount(device, bytes)), {0, kCount - kColumns, kColumns});
    check_numbers(numbers_in(cumulative_sum(reshape(bytes, {-1}), {.type = DType::u8})[-1], device),
                  {(kCount + kColumns) % 256});
  }
}
#endif

}  // namespace
}  // namespace polykern::test
