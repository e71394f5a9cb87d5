#include <fmt/core.h>

#include <map>
#include <polykern/io.hpp>

#include "host/arrays/operations.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/visit.hpp"
#include "tests/host/arrays/support.hpp"
#include "tests/support/files.hpp"
#include "tests/support/system.hpp"

namespace polykern::test {
namespace {

using enum DType;

double value_by(std::string_view name, DType type, const Numbers& operands) {
  std::vector<Expression> arrays;
  for (const double operand : operands) arrays.emplace_back(array_of({operand}, type));
  return numbers_in(elementwise(name, arrays))[0];
}

TEST_CASE("special values are those of the standard") {
  struct Row {
    std::string_view name;
    DType type;
    Numbers operands;
    double expected;
  };
  const double inf = kInfinity, nan = kNotANumber;
  const Row rows[] = {{"add", i8, {127, 1}, -128},
                      {"subtract", u8, {0, 1}, 255},
                      {"multiply", u16, {65535, 65535}, 1},
                      {"add", i32, {2147483647, 1}, -2147483648.0},
                      {"add", f16, {2048, 1}, 2048},
                      {"multiply", f16, {256, 256}, inf},
                      {"negative", i8, {-128}, -128},
                      {"abs", i16, {-32768}, -32768},
                      {"abs", f32, {-0.0}, 0},
                      {"negative", f32, {0}, -0.0},
                      {"divide", i32, {7, 2}, 3.5},
                      {"divide", i32, {-1, 0}, -inf},
                      {"floor_divide", i32, {-7, 2}, -4},
                      {"floor_divide", i32, {7, 0}, 0},
                      {"floor_divide", u64, {7, 0}, 0},
                      {"remainder", i64, {7, 0}, 0},
                      {"floor_divide", i32, {-2147483648.0, -1}, -2147483648.0},
                      {"remainder", i32, {-2147483648.0, -1}, 0},
                      {"floor_divide", i8, {-128, -1}, -128},
                      {"remainder", i32, {-7, 2}, 1},
                      {"remainder", i32, {7, -2}, -1},
                      {"floor_divide", f64, {1, 0.1}, 9},
                      {"floor_divide", f32, {-1, 4}, -1},
                      {"floor_divide", f32, {inf, -2}, -inf},
                      {"floor_divide", f32, {1, -inf}, -0.0},
                      {"floor_divide", f32, {-0.0, 3}, -0.0},
                      {"floor_divide", f32, {0, 0}, nan},
                      {"remainder", f32, {-1, inf}, inf},
                      {"remainder", f32, {4, -2}, -0.0},
                      {"remainder", f64, {-5.5, 2}, 0.5},
                      {"remainder", f32, {1, 0}, nan},
                      {"pow", i32, {3, 4}, 81},
                      {"pow", u8, {3, 6}, 217},
                      {"pow", i32, {2, -1}, 0},
                      {"pow", i32, {-1, -3}, -1},
                      {"pow", i64, {0, 0}, 1},
                      {"pow", f32, {nan, 0}, 1},
                      {"pow", f32, {-0.0, -3}, -inf},
                      {"pow", f64, {-8, 0.5}, nan},
                      {"bitwise_left_shift", u8, {255, 1}, 254},
                      {"bitwise_left_shift", i32, {1, 32}, 0},
                      {"bitwise_left_shift", i64, {1, -1}, 0},
                      {"bitwise_right_shift", i8, {-5, 100}, -1},
                      {"bitwise_right_shift", u32, {5, 32}, 0},
                      {"bitwise_invert", u8, {1}, 254},
                      {"bitwise_invert", boolean, {1}, 0},
                      {"logical_and", f32, {nan, 2}, 1},
                      {"logical_xor", i32, {2, 4}, 0},
                      {"minimum", f32, {0, -0.0}, -0.0},
                      {"maximum", f32, {-0.0, 0}, 0},
                      {"minimum", f64, {1, nan}, nan},
                      {"maximum", f16, {nan, 1}, nan},
                      {"round", f32, {2.5}, 2},
                      {"round", f64, {-0.5}, -0.0},
                      {"ceil", f32, {-0.5}, -0.0},
                      {"sign", f32, {nan}, nan},
                      {"sign", u8, {200}, 1},
                      {"signbit", f16, {-0.0}, 1},
                      {"equal", f32, {nan, nan}, 0},
                      {"not_equal", f32, {nan, nan}, 1},
                      {"greater", u32, {4e9, 1}, 1},
                      {"nextafter", f16, {1, 2}, 1 + 0x1p-10},
                      {"nextafter", f16, {1, 0}, 1 - 0x1p-11},
                      {"nextafter", f16, {0, -1}, -0x1p-24},
                      {"nextafter", f16, {-0x1p-24, 1}, -0.0},
                      {"nextafter", f16, {65504, inf}, inf},
                      {"nextafter", f16, {-inf, 0}, -65504},
                      {"nextafter", f32, {0, -0.0}, -0.0},
                      {"logaddexp", f32, {-inf, -inf}, -inf},
                      {"logaddexp", f64, {inf, 1}, inf},
                      {"logaddexp", f32, {1000, 0}, 1000},
                      {"logaddexp", f32, {inf, nan}, nan},
                      {"hypot", f32, {inf, nan}, inf},
                      {"sqrt", f32, {-0.0}, -0.0},
                      {"log", f32, {-0.0}, -inf},
                      {"log1p", f64, {-1}, -inf},
                      {"expm1", f32, {-inf}, -1},
                      {"sqrt", i8, {4}, 2},
                      {"isfinite", i32, {1}, 1}};
  for (const Row& row : rows) {
    INFO(std::string(row.name), " in ", std::string(name_of(row.type)), " of ", row.operands[0]);
    check_numbers({value_by(row.name, row.type, row.operands)}, {row.expected});
  }
  const auto complex_by = [](std::string_view name, double x, double y) {
    return numbers_in(elementwise(name, {make_complex(array_of({x}), array_of({y}))}));
  };
  check_numbers(complex_by("sqrt", -4, -0.0), {0, -2});
  check_numbers(complex_by("tanh", inf, 2), {1, 0});
  check_numbers(complex_by("exp", -inf, 1), {0, 0});
  check_numbers(complex_by("abs", nan, -inf), {inf});
  check_numbers(complex_by("reciprocal", 0, 2), {0, -0.5});
}

TEST_CASE("casts wrap integers, and saturate reals") {
  const AnyArray reals = array_of({-kInfinity, -200.9, -0.9, 0.9, 127.9, 3e9, 1e19, kNotANumber}, f64);
  check_numbers(numbers_in(astype(reals, i8)), {-128, -128, 0, 0, 127, 127, 127, 0});
  check_numbers(numbers_in(astype(reals, u32)), {0, 0, 0, 0, 127, 3e9, 4294967295.0, 0});
  check_numbers(numbers_in(astype(reals, boolean)), {1, 1, 1, 1, 1, 1, 1, 1});
  CHECK(evaluate(reference_device(), astype(reals, i64)).as<std::int64_t>().read()[6] == INT64_MAX);
  check_numbers(numbers_in(astype(array_of({-1, 257}, i32), u8)), {255, 1});
  // Rounding to f32 first would make this a tie.
  check_numbers(numbers_in(astype(array_of({1 + 0x1p-11 + 0x1p-40}, f64), f16)), {1 + 0x1p-10});
}

TEST_CASE("every f16 converts as Half does, and so does every real halfway to the next") {
  Array<Half> halves({65536});
  for (std::uint16_t bits = 0; Half & half : halves.write()) half.bits = bits++;
  const Expression wide = astype(halves, f32);
  const AnyArray ties =
      evaluate(reference_device(), concat({wide, (wide + astype(roll(halves, -1), f32)) / 2, wide * 1.0003}));
  on_every_device([&](const Device& device) {
    check_numbers(numbers_in(wide, device), numbers_in(halves));
    check_numbers(numbers_in(astype(ties, f16), device), numbers_in(ties.converted(f16)));
  });
}

TEST_CASE("types promote as the standard says, and a number takes its array's") {
  const auto of = [](DType type) { return Expression(AnyArray(type, {2})); };
  for (const auto& [first, second, both] : {std::tuple(i8, u8, i16),
                                            {u32, i32, i64},
                                            {u8, u64, u64},
                                            {f32, f64, f64},
                                            {f64, c64, c128},
                                            {f16, f32, f32},
                                            {boolean, u8, u8},
                                            {i16, f16, f32},
                                            {i32, f32, f64}}) {
    CHECK((of(first) + of(second)).dtype() == both);
    CHECK((of(second) + of(first)).dtype() == both);
  }
  CHECK((of(u8) + 1).dtype() == u8);
  CHECK((2.5 * of(f16)).dtype() == f16);
  CHECK((of(i8) * 2.5).dtype() == f64);
  CHECK((of(u8) / 255.0F).dtype() == f32);
  CHECK(where(of(boolean), 1.0F, 0).dtype() == f32);
  CHECK(where(of(boolean), 1.0F, 0.5).dtype() == f64);
  CHECK((of(f32) * std::complex(0.0, 1.0)).dtype() == c64);
  CHECK((of(boolean) + 1).dtype() == i64);
  CHECK(where(of(boolean), of(f32), 0).dtype() == f32);
  CHECK(abs(of(c64)).dtype() == f32);
  CHECK((of(f32) < 1).dtype() == boolean);
  const AnyArray bytes = array_of({0, 255}, u8);
  check_numbers(numbers_in(bytes < 300), {1, 1});
  check_numbers(numbers_in(-1 >= bytes), {0, 0});
  check_numbers(numbers_in(clip(bytes, -5, 100)), {0, 100});
  check_numbers(numbers_in(clip(bytes, 2.5, {})), {3, 255});
  const Expression odd = full({}, (std::int64_t{1} << 53) + 1);
  check_numbers(numbers_in(clip(odd, -kInfinity, kInfinity) - odd), {0});
  check_refuses<InputError>([&] { of(u8) + 300; }, {"300", "u8"});
  check_refuses<InputError>([&] { of(u64) + of(i8); }, {"u64", "i8"});
  check_refuses<InputError>([&] { of(boolean) + of(boolean); }, {"add", "bool"});
  check_refuses<InputError>([&] { return of(c64) < of(f32); }, {"less", "c64"});
  check_refuses<InputError>([&] { of(f32) & of(f32); }, {"bitwise_and", "f32"});
  check_refuses<InputError>([&] { astype(of(c64), f32); }, {"imaginary"});
  check_refuses<InputError>([&] { elementwise("banana", {of(f32)}); }, {"banana"});
  check_refuses<InputError>([&] { of(opaque); }, {"records"});
  check_refuses<InputError>([&] { AnyArray(f32, {2, 3}) + AnyArray(f32, {4}); }, {"(2, 3)", "(4,)"});
  check_refuses<InputError>([&] { assign(reference_device(), of(f32), of(f64)); }, {"f32", "f64", "astype"});
}

TEST_CASE("booleans are bytes to the rest of the library") {
  const AnyArray mask = evaluate(reference_device(), array_of({1, 5}) > 2);
  CHECK(name_of(mask.dtype()) == "bool");
  CHECK(dtype_named("bool") == boolean);
  CHECK(mask.as<bool>().read()[1]);
  CHECK(mask.as<std::uint8_t>().read()[0] == 0);
  check_numbers(numbers_in(~Array<bool>({2})), {1, 1});
  check_numbers(numbers_in(~Array<bool>({2})[0]), {1});
  check_numbers(numbers_in(sum(array_of({255, 1, 0}, u8).slice(0, boolean, {3}))), {2});
  check_refuses<InputError>([&] { array_of({1, 2}, boolean); }, {"element 1", "bool"});
  const TemporaryFolder folder;
  save(folder / "mask.npy", mask);
  check_mentions(contents_of(folder / "mask.npy"), {"'|b1'"});
  check_numbers(numbers_in(~load(folder / "mask.npy", {.type = boolean})), {1, 0});
}

// Values at the edges of a type, and ordinary ones.
Expression edge_values(DType type) {
  if (type == boolean) return array_of({0, 1}, type);
  if (core::is_integer(type)) {
    const int bits = 8 * static_cast<int>(size_of(type));
    const std::int64_t top = INT64_MIN >> (64 - bits);
    return astype(Array<std::int64_t>::copy_of(std::vector<std::int64_t>{0, 1, 2, 3, 7, 31, 32, 64, 100, -1,
                                                                         -2, -7, top, top + 1, ~top}),
                  type);
  }
  const DType part = core::part_of(type);
  const Numbers few{0, -0.0, 1, -0.75, 2, 3.5, kInfinity, -kInfinity, kNotANumber};
  if (core::is_complex(type))
    return reshape(make_complex(array_of(few, part, Shape{few.size(), 1}), array_of(few, part)), {-1});
  Numbers values{-1,
                 0.5,
                 -2.5,
                 1e-3,
                 -7.25,
                 30,
                 -100,
                 100,
                 1e5,
                 0x1p-20,
                 part == f64 ? 1e300 : 1e30,
                 part == f64 ? 1e-310 : 1e-40};
  values.insert(values.end(), few.begin(), few.end());
  return array_of(values, type);
}

// Row k of the result is the k-th operation of every pair of edge values, so that all are one kernel.
Expression every_operation(DType type, std::vector<std::string>& names) {
  const AnyArray values = evaluate(reference_device(), edge_values(type));
  const std::array<Expression, 2> operands{reshape(values, {-1, 1}), values};
  std::vector<Expression> results;
  for (const arrays::Operation& row : arrays::kOperations) {
    if (!row.takes(type) || std::ranges::count(names, row.name) != 0) continue;
    const Expression result = elementwise(row.name, std::span(operands).first(row.operands));
    results.push_back(astype(row.gives == arrays::Gives::complex ? imag(result) : result, type));
    names.emplace_back(row.name);
  }
  const Expression row = reshape(arange(results.size()), {-1, 1, 1});
  Expression all = results[0];
  for (std::size_t index = 1; index < results.size(); ++index) all = where(row == index, results[index], all);
  return all;
}

// Functions of the math library may be a few roundings apart, of the modulus if they are complex.
void check_operations(const AnyArray& actual, const AnyArray& expected, const std::vector<std::string>& names,
                      const Numbers& operand_is_nan) {
  const DType type = actual.dtype();
  if (!core::is_real(core::part_of(type))) {
    CHECK(std::ranges::equal(actual.read_bytes(), expected.read_bytes()));
    return;
  }
  const DType part = core::part_of(type);
  const double tolerance = part == f16 ? 0x1p-10 : 16 * (part == f32 ? 0x1p-23 : 0x1p-52);
  const double least = part == f16 ? 0x1p-24 : part == f32 ? 0x1p-147 : 0x1p-1072;
  const Numbers got = numbers_in(actual), wanted = numbers_in(expected);
  std::map<std::string, int> faults;
  std::string first_faults;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const std::string& name = names[i / (got.size() / names.size())];
    const double other = core::is_complex(type) ? wanted[i ^ 1] : 0;
    const double scale = std::hypot(wanted[i], std::isfinite(other) ? other : 0);
    const bool is_exact =
        std::string_view(" add subtract multiply divide square reciprocal floor_divide remainder nextafter ")
            .find(' ' + name + ' ') != std::string_view::npos;
    const bool is_close = !is_exact && std::abs(got[i] - wanted[i]) <= tolerance * scale + least &&
                          std::isfinite(wanted[i]) && (wanted[i] != 0 || got[i] != 0 || name == "pow");
    // Beside a NaN, the standard leaves the sign of a zero or an infinity open.
    const bool is_beside_nan =
        std::isnan(other) || operand_is_nan[i / 2 / operand_is_nan.size() % operand_is_nan.size()] != 0;
    const bool sign_is_open = core::is_complex(type) && is_beside_nan && !std::isnormal(wanted[i]) &&
                              std::abs(got[i]) == std::abs(wanted[i]);
    if (!is_same_number(got[i], wanted[i]) && !is_close && !sign_is_open && ++faults[name] <= 4)
      first_faults +=
          fmt::format("{} at {} is {}, not {}\n", name, i % (got.size() / names.size()), got[i], wanted[i]);
  }
  CHECK_MESSAGE(faults.empty(), first_faults);
}

void check_every_operation(std::span<const DType> types) {
  for (const DType type : types) {
    INFO(std::string(name_of(type)));
    std::vector<std::string> names;
    const Expression all = every_operation(type, names);
    const AnyArray expected = evaluate(reference_device(), all);
    const Numbers is_nan = numbers_in(isnan(edge_values(type)));
    on_every_device(
        [&](const Device& device) { check_operations(evaluate(device, all), expected, names, is_nan); });
    on_every_instruction_set([&] {
      check_operations(evaluate(guarded_runtime().device("openmp"), all), expected, names, is_nan);
    });
  }
}

TEST_CASE("every operation of integers agrees with its definition") {
  check_every_operation(std::span(kEveryType).first(9));
}
TEST_CASE("every operation of reals agrees with its definition") {
  check_every_operation(std::array{f16, f32, f64});
}
TEST_CASE("every operation of c64 agrees with its definition") { check_every_operation(std::array{c64}); }
TEST_CASE("every operation of c128 agrees with its definition") { check_every_operation(std::array{c128}); }

TEST_CASE("the host's inverse functions and tangents of complex numbers are the C library's") {
  if (skip_on_windows("accurate complex functions to compare with")) return;
  using Complex = std::complex<double>;
  using Function = Complex (*)(const Complex&);
  const std::tuple<const char*, Function> functions[] = {
      {"asin", [](const Complex& z) { return std::asin(z); }},
      {"acos", [](const Complex& z) { return std::acos(z); }},
      {"atan", [](const Complex& z) { return std::atan(z); }},
      {"asinh", [](const Complex& z) { return std::asinh(z); }},
      {"acosh", [](const Complex& z) { return std::acosh(z); }},
      {"atanh", [](const Complex& z) { return std::atanh(z); }},
      {"tan", [](const Complex& z) { return std::tan(z); }},
      {"tanh", [](const Complex& z) { return std::tanh(z); }}};
  std::vector<Complex> points;
  const Numbers sizes{0, 1e-300, 1e-20, 1e-8, 0.3, 1 - 1e-9, 1, 1 + 1e-9, 2.5, 30, 1e9, 1e17, 1e300};
  for (const double x : sizes) {
    for (const double y : sizes) points.insert(points.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
  }
  const Device serial = guarded_runtime().device("serial");
  for (const auto& [name, reference] : functions) {
    const auto got =
        evaluate(serial, elementwise(name, {Array<Complex>::copy_of(points)})).as<Complex>().read();
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Complex wanted = reference(points[i]);
      const auto is_near = [&](double ours, double theirs) {
        return std::signbit(ours) == std::signbit(theirs) &&
               (ours == theirs || std::abs(ours - theirs) <= 0x1p-49 * std::abs(wanted));
      };
      CHECK_MESSAGE((is_near(got[i].real(), wanted.real()) && is_near(got[i].imag(), wanted.imag())),
                    fmt::format("{}({}, {}) is ({}, {})", name, points[i].real(), points[i].imag(),
                                got[i].real(), got[i].imag()));
    }
  }
}

TEST_CASE("complex products and quotients are not fused") {
  for (const DType type : {c64, c128}) {
    const AnyArray z = random_array(type, {100}, 1);
    check_numbers(numbers_in(abs(imag(z * conj(z)))), Numbers(100));
    const Expression both = z * flip(z) / roll(z, 1);
    const Numbers expected = numbers_in(both);
    on_every_device([&](const Device& device) { check_numbers(numbers_in(both, device), expected); });
    on_every_instruction_set([&] { check_numbers(numbers_in(both), expected); });
  }
}

TEST_CASE("every cast agrees with its definition") {
  // Each result's bits are folded into one u64, so that all are one kernel.
  const auto fingerprint = [](const Expression& x) {
    if (!core::is_real(core::part_of(x.dtype()))) return astype(x, u64);
    const Expression sum = astype(real(x), f64) + 3 * astype(imag(x), f64);
    return astype(astype(sum * 0x1p30, i64), u64) + astype(sum / 0x1p20, u64) + astype(isnan(sum), u64);
  };
  for (const DType type : {i32, u32, i64, u64, f32, f64, c64, c128}) {
    INFO(std::string(name_of(type)));
    const AnyArray values = evaluate(reference_device(), edge_values(type));
    Expression all = full({}, 0, u64);
    for (const DType to : kEveryType) {
      if (!core::is_complex(type) || core::is_complex(to) || to == boolean)
        all = all * 1000003 + fingerprint(astype(values, to));
    }
    const AnyArray expected = evaluate(reference_device(), all);
    on_every_device([&](const Device& device) {
      CHECK(std::ranges::equal(evaluate(device, all).read_bytes(), expected.read_bytes()));
    });
  }
}

TEST_CASE("vector functions stay within four roundings of the definitions") {
  const Device openmp = guarded_runtime().device("openmp");
  for (const DType type : {f32, f64}) {
    const Expression u = random_uniform({20000}, 1, type) * 2 - 1;
    const AnyArray x = evaluate(openmp, concat({u, u * 100, u * 40000, exp(u * 80), -exp(u * 80)}));
    for (const std::string name : {"sin", "cos", "exp", "expm1", "log", "log1p", "log2", "log10", "asin",
                                   "acos", "atan", "sinh", "tanh"}) {
      INFO(name, " in ", std::string(name_of(type)));
      const Numbers wanted = numbers_in(elementwise(name, {x}));
      const auto check_on = [&](const Device& device) {
        const Numbers got = numbers_in(elementwise(name, {x}), device);
        double worst = 0;
        for (std::size_t i = 0; i < got.size(); ++i) {
          const double error = std::abs(got[i] - wanted[i]) /
                               std::max(std::abs(wanted[i]), type == f32 ? 0x1p-126 : 0x1p-1022);
          if (!is_same_number(got[i], wanted[i]))
            worst = std::isnan(error) ? kInfinity : std::max(worst, error);
        }
        CHECK(worst / (type == f32 ? 0x1p-23 : 0x1p-52) <= 4);
      };
      on_every_instruction_set([&] { check_on(openmp); });
      // Those that OpenCL on a CPU has versions of its own for.
      if (type == f32 && (name == "sin" || name == "cos")) on_every_device(check_on);
    }
  }
}

TEST_CASE("one expression is one kernel, and a new size or scalar builds nothing") {
  const Runtime runtime;
  for (const Device& device : kernel_devices(runtime)) {
    INFO(device.info().id);
    const auto run = [&](std::size_t rows, std::size_t columns, double scalar) {
      const Expression a = AnyArray(f32, {rows, columns});
      const std::uint64_t launches = device.activity().launches;
      evaluate(device, where(a > scalar, sin(a) * scalar, AnyArray(f32, {columns})) +
                           Expression(AnyArray(f32, {columns, rows})).t());
      CHECK(device.activity().launches == launches + 1);
      evaluate(device, sum(a * scalar, {.axes = {1}}));
      evaluate(device, cumulative_sum(reshape(a, {-1})));
      select(device, a, a < scalar);
    };
    run(2, 3, 1);
    const std::uint64_t programs = core::state_of(device).programs_built;
    run(512, 512, 2);
    run(3, 100003, 0.5);
    run(1001, 7, -1);
    CHECK(core::state_of(device).programs_built == programs);
  }
}

TEST_CASE("an expression too large for one kernel is split, and one too deep is refused") {
  Expression total = full({3}, 0, f32);
  for (int term = 1; term <= 100; ++term) total = total + array_of({1.0 * term, 1, 0});
  Expression doubled = array_of({1, 2, 3});
  for (int turn = 0; turn < 100; ++turn) doubled = doubled + doubled;
  on_every_device([&](const Device& device) {
    check_numbers(numbers_in(total, device), {5050, 100, 0});
    check_numbers(numbers_in(flip(doubled), device), {0x3p100, 0x2p100, 0x1p100});
  });
  check_refuses<InputError>(
      [&] {
        for (;;) total = -total;
      },
      {"2000"});
}

TEST_CASE("a user's function fuses with the rest, whatever names it uses") {
  const ElementwiseFunction ramp(R"(
    #define LANES 2.0f
    typedef float Value;
    static Value compute(Value x) { return x * LANES; }  // the kernel has all of these names too
    Value joined(Value x, unsigned char step, bool negate) { return (negate ? -1 : 1) * (compute(x) + step); })");
  const ElementwiseFunction turn(
      "static float compute(float x) { return -x; }\r\nfloat2 x(float2 z) { return (float2)(compute(z.y), "
      "z.x); }");
  const AnyArray x = array_of({1, 2, 3});
  on_every_device([&](const Device& device) {
    check_numbers(numbers_in(sum(ramp(x, 10, x > 2) + imag(turn(x))), device), {12 + 14 - 16 + 6});
  });
  check_refuses<InputError>([&] { ramp(x); }, {"joined", "3", "1"});
  check_refuses<InputError>([&] { ElementwiseFunction("float f(global float* x) { return *x; }"); },
                            {"global float* x"});
  check_refuses<InputError>([&] { ElementwiseFunction("float f(float x) { return x; }", "g"); },
                            {"no function g"});
  check_refuses<BuildError>(
      [&] { evaluate(kernel_devices()[0], ElementwiseFunction("\nfloat f(float x) { return banana; }")(x)); },
      {"function:2", "banana"});
}

TEST_CASE("ranges and identity matrices") {
  check_numbers(numbers_in(arange(3)), {0, 1, 2});
  check_numbers(numbers_in(arange(5, -2, -3, i8)), {5, 2, -1});
  check_numbers(numbers_in(arange(0, 1, 0.25, f32)), {0, 0.25, 0.5, 0.75});
  CHECK(arange(3, 3).size() + arange(3, 0).size() + arange(1.0, -kInfinity).size() == 0);
  CHECK(evaluate(reference_device(), arange(INT64_MAX - 2, INT64_MAX)).as<std::int64_t>().read()[1] ==
        INT64_MAX - 1);
  check_numbers(numbers_in(linspace(0.1, 0.7, 4)[{0, end, 3}]), {0.1, 0.7});
  check_numbers(numbers_in(linspace(0, 1, 4, f32, false)), {0, 0.25, 0.5, 0.75});
  check_numbers(numbers_in(linspace(2, 3, 1)), {2});
  check_numbers(numbers_in(linspace(1, 13, 13)), numbers_in(arange(1, 14)));
  check_numbers(numbers_in(linspace(-0x1p1023, 0x1p1023, 3)), {-0x1p1023, 0, 0x1p1023});
  check_numbers(numbers_in(linspace(0, std::complex(2.0, -4.0), 3)), {0, 0, 1, -2, 2, -4});
  check_numbers(numbers_in(eye(2, 3, 1)), {0, 1, 0, 0, 0, 1});
  check_numbers(numbers_in(tril(full({2, 3}, 7))), {7, 0, 0, 7, 7, 0});
  check_numbers(numbers_in(triu(full({2, 3}, 7), 1)), {0, 7, 7, 0, 0, 7});
  check_refuses<InputError>([] { arange(0, 300, 1, u8); }, {"299", "u8"});
  check_refuses<InputError>([] { arange(0, 1, 0); }, {"step"});
  check_refuses<InputError>([] { arange(0, kNotANumber); }, {"nan"});
  check_refuses<InputError>([] { full({1ULL << 40, 1ULL << 40}, 0); }, {"overflows"});
}

TEST_CASE("random numbers have their distribution, and the same bits on every device") {
  constexpr std::size_t kCount = 200000;
  check_numbers(numbers_in(random_uniform({3, 2}, 7, f64)[2]),
                {random_real(7, 4, 0, 1), random_real(7, 5, 0, 1)});
  for (const DType type : {f16, f32, f64}) {
    INFO(std::string(name_of(type)));
    const Expression both = where(reshape(arange(2), {2, 1}), random_normal({kCount}, 3, type),
                                  random_uniform({kCount}, 3, type));
    const Numbers values = numbers_in(both);
    on_every_device([&](const Device& device) { check_numbers(numbers_in(both, device), values); });
    for (const bool is_normal : {false, true}) {
      Numbers sorted(values.begin() + is_normal * kCount, values.begin() + (is_normal + 1) * kCount);
      std::ranges::sort(sorted);
      CHECK((is_normal ? sorted.back() > 4 : sorted.front() >= 0 && sorted.back() < 1));
      // Kolmogorov and Smirnov's test, at one in a thousand.
      double distance = 0;
      for (std::size_t i = 0; i < kCount; ++i)
        distance =
            std::max(distance, std::abs((is_normal ? std::erfc(-sorted[i] / std::sqrt(2)) / 2 : sorted[i]) -
                                        (i + 0.5) / kCount));
      CHECK(distance * std::sqrt(kCount) < 1.95);
    }
  }
  CHECK(numbers_in(random_normal({4}, 1)) != numbers_in(random_normal({4}, 2)));
}

}  // namespace
}  // namespace polykern::test
