// Each of an engine's loops on every variant, at sizes round its tiles and splits, against loops written
// here. The elements are small whole numbers, so that every order of additions gives the same sum.
#include "tests/host/arrays/support.hpp"

namespace polykern::test {
namespace {

using Boxes = std::vector<Shape>;

Boxes unless_small(Boxes always, const Boxes& large) {
  if (!small_only()) always.insert(always.end(), large.begin(), large.end());
  return always;
}

// As (outer, terms, inner).
const Boxes& fold_boxes() {
  static const Boxes boxes =
      unless_small({{1, 1, 1}, {1, 5, 1}, {37, 16, 1}, {3, 67, 1}, {1, 9001, 1}, {2, 33, 3}, {1, 70, 36}},
                   {{1, 700001, 1},
                    {3, 150004, 1},
                    {1500, 3, 1},
                    {700, 300, 1},
                    {1, 1100, 1028},
                    {1, 60000, 5},
                    {300, 2, 2},
                    {2, 300, 4099},
                    {40, 9000, 1}});
  return boxes;
}

// Calls `visit(column, element)` for each, with the terms in order.
template <class Visit>
void for_each_term(const Shape& box, Visit visit) {
  for (std::size_t place = 0; place < size_of_shape(box); ++place)
    visit(place / box[2] / box[1] * box[2] + place % box[2], place);
}

TEST_CASE("maps of vectors at every alignment") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    for (const Shape& shape : unless_small({{1}, {3}, {1024}, {2501}}, {{300007}})) {
      const auto count = static_cast<std::int64_t>(shape[0]);
      const Numbers x = whole_numbers(count + 4, 1);
      const Expression a = array_of(x);
      for (const auto& [from, to] : {std::pair(0, 0), {4, 0}, {1, 0}, {0, 3}}) {
        INFO(count, " elements from ", from, " to ", to);
        Numbers expected(x.size(), 99);
        const AnyArray target = array_of(expected);
        assign(device, target[{to, to + count}], a[{from, from + count}] * 3 + 1, options);
        for (std::int64_t i = 0; i < count; ++i) expected[to + i] = x[from + i] * 3 + 1;
        check_numbers(numbers_in(target), expected);
      }
    }
  });
}

TEST_CASE("maps of transposed, broadcast and shifted matrices") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    for (const Shape& shape : unless_small({{2, 3, 5}, {2, 40, 68}, {3, 67, 35}},
                                           {{2, 300, 1028}, {2, 1031, 517}, {2, 5000, 3}})) {
      INFO(core::describe(shape));
      const std::size_t rows = shape[1], columns = shape[2];
      const Numbers x = whole_numbers(size_of_shape(shape), 1), y = whole_numbers(x.size(), 2),
                    z = whole_numbers(rows, 3);
      const Expression a = array_of(x, DType::f32, shape);
      const Expression b = array_of(y, DType::i16, Shape{shape[0], columns, rows});
      Numbers expected;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const Shape at = indices_of(i, shape);
        expected.push_back(x[i] + y[(at[0] * columns + at[2]) * rows + at[1]] + z[at[1]]);
      }
      check_numbers(numbers_in(a + b.t() + array_of(z, DType::f32, Shape{rows, 1}), device, options),
                    expected);

      expected = x;
      for (std::size_t row = 1; row + 1 < rows; ++row) {
        for (std::size_t i = row * columns + 1; i + 1 < (row + 1) * columns; ++i)
          expected[i] = y[i - columns] + y[i + 1];
      }
      const Expression u = Expression(array_of(y, DType::f32, shape))[0];
      assign(device, a(0, {1, -1}, {1, -1}), u({0, -2}, {1, -1}) + u({1, -1}, {2, end}), options);
      check_numbers(numbers_in(a), expected);
    }
  });
}

TEST_CASE("sums and places along the middle axis") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    for (const Shape& box : fold_boxes()) {
      INFO(core::describe(box));
      Numbers x =
          whole_numbers(size_of_shape(box), 1, -8 - static_cast<int>(box[1] / 9000), 17 + box[1] / 4500);
      Numbers sums(box[0] * box[2], -0.0);
      for_each_term(box, [&](std::size_t column, std::size_t place) { sums[column] += x[place]; });
      check_numbers(numbers_in(sum(array_of(x, DType::f32, box), {.axes = {1}}), device, options), sums);

      for (const std::size_t place : {x.size() / 2, x.size() * 2 / 3})
        x[place] = box[2] == 1 && box[0] == 1 ? -1000 : kNotANumber;
      Numbers least(sums.size(), kInfinity);
      Numbers places(sums.size());
      for_each_term(box, [&](std::size_t column, std::size_t place) {
        if (std::isnan(least[column]) || x[place] >= least[column]) return;
        least[column] = x[place];
        places[column] = static_cast<double>(indices_of(place, box)[1]);
      });
      check_numbers(numbers_in(argmin(array_of(x, DType::f32, box), {.axes = {1}}), device, options), places);
    }
  });
}

TEST_CASE("cumulative sums along the middle axis") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    // The longest has three levels of posts to look back through.
    for (const Shape& box : unless_small(fold_boxes(), {{1, 4500000, 1}})) {
      INFO(core::describe(box));
      Numbers expected = whole_numbers(size_of_shape(box), 1);
      const AnyArray a = array_of(expected, DType::f32, box);
      Numbers sums(box[0] * box[2], -0.0);
      for_each_term(box, [&](std::size_t column, std::size_t place) {
        expected[place] = sums[column] += expected[place];
      });
      check_numbers(numbers_in(cumulative_sum(a, {.axis = 1}), device, options), expected);
    }
  });
}

TEST_CASE("selections, counts, and sums of runs") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    for (const Shape& shape : unless_small({{1}, {4096}, {9001}}, {{1000003}})) {
      INFO(shape[0]);
      const Numbers x = whole_numbers(shape[0], 2, 0, 100);
      const AnyArray a = array_of(x, DType::i32);
      for (const int least : {-1, 50, 98, 100}) {
        Numbers kept;
        std::ranges::copy_if(x, std::back_inserter(kept), [&](double value) { return value > least; });
        check_numbers(numbers_in(select(device, a, a > least, options)), kept);
      }
      for (const int factor : {1, 100}) {
        Numbers counts(static_cast<std::size_t>(std::ranges::max(x)) * factor + 1);
        for (const double value : x) ++counts[static_cast<std::size_t>(value) * factor];
        check_numbers(numbers_in(bincount(device, a * factor, {.call = options})), counts);
      }
      // Runs of every length, one of them over many tiles.
      Numbers keys, run_keys, sums;
      for (std::size_t i = 0; i < x.size(); ++i) {
        keys.push_back(i > x.size() / 2 ? 7 : std::fmod(std::floor(std::sqrt(i)), 3));
        if (i == 0 || keys[i] != keys[i - 1]) run_keys.push_back(keys[i]), sums.push_back(0);
        sums.back() += x[i];
      }
      const KeyedSums runs = sum_by_run(device, array_of(keys, DType::i32), a, options);
      check_numbers(numbers_in(runs.keys), run_keys);
      check_numbers(numbers_in(runs.sums), sums);
    }
  });
}

TEST_CASE("rows are sorted stably, and the last value for an index is scattered") {
  on_every_arrays_variant([](const Device& device, const CallOptions& options) {
    for (const Shape& shape : unless_small({{3, 5}}, {{700, 9}, {3, 2048}, {3, 2049}})) {
      INFO(core::describe(shape));
      Numbers x = whole_numbers(size_of_shape(shape), 3);
      x[1] = x[7] = kNotANumber, x[2] = -0.0, x[3] = -kInfinity, x[6] = kInfinity;
      Numbers order;
      for (std::size_t row = 0; row < shape[0]; ++row) {
        std::vector<std::size_t> places(shape[1]);
        std::iota(places.begin(), places.end(), 0);
        std::ranges::stable_sort(
            places, [](double a, double b) { return a > b || (std::isnan(b) && !std::isnan(a)); },
            [&](std::size_t place) { return x[row * shape[1] + place]; });
        order.insert(order.end(), places.begin(), places.end());
      }
      check_numbers(
          numbers_in(argsort(array_of(x, DType::f32, shape), {.descending = true}), device, options), order);
    }
    if (small_only()) return;
    const Numbers indices = whole_numbers(5000, 4, -3000, 6000), values = whole_numbers(indices.size(), 5);
    Numbers expected(3000, 99);
    const AnyArray target = array_of(expected);
    scatter(device, target, array_of(indices, DType::i32), array_of(values), {.call = options});
    for (std::size_t i = 0; i < indices.size(); ++i)
      expected[static_cast<std::size_t>(indices[i] + 3000) % 3000] = values[i];
    check_numbers(numbers_in(target), expected);
  });
}

TEST_CASE("a long scan does not drift, however many columns share the work") {
  if (skip_on_simulator()) return;
  on_every_arrays_variant([&](const Device& device, const CallOptions& options) {
    for (const Shape& box : {Shape{4, 1 << 18, 2}, {4, 1 << 20, 1}}) {
      const AnyArray tenths = array_of(Numbers(size_of_shape(box), 0.1), DType::f32, box);
      CHECK(numbers_in(cumulative_sum(tenths, {.axis = 1}), device, options).back() ==
            doctest::Approx(0.1 * box[1]).epsilon(2e-5));
    }
  });
}

TEST_CASE("a sum and a scan of reals are accurate, and have the same bits in every run") {
  if (skip_on_simulator()) return;
  const Array<float> a = evaluate(reference_device(), random_uniform({5000011}, 1)).as<float>();
  const double exact = std::accumulate(a.read().begin(), a.read().end(), 0.0);
  on_every_arrays_variant([&](const Device& device, const CallOptions& options) {
    const Numbers total = numbers_in(sum(a), device, options);
    const Numbers running = numbers_in(cumulative_sum(a), device, options);
    CHECK(total[0] == doctest::Approx(exact).epsilon(1e-6));
    CHECK(running.back() == doctest::Approx(exact).epsilon(3e-6));
    for (int run = 0; run < 3; ++run) {
      check_numbers(numbers_in(sum(a), device, options), total);
      check_numbers(numbers_in(cumulative_sum(a), device, options), running);
    }
  });
}

}  // namespace
}  // namespace polykern::test
