#include "host/workloads/formula/formula.hpp"

#include <numbers>
#include <polykern/polykern.hpp>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

using Number = std::complex<double>;

// The formula's value at z, read back as the last point of an orbit that nothing ends.
template <class T>
Number value_at(const std::string& formula, Number z) {
  const Settings settings{{"formula", formula},
                          {"julia", "yes"},
                          {"c", "0.3,-0.7"},
                          {"size", "2"},
                          {"iterations", "2"},
                          {"bailout", "1e15"},
                          {"center", fmt::format("{},{}", z.real(), z.imag())},
                          {"precision", std::string(name_of(dtype_of<T>))}};
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(settings);
  std::uint32_t counts[2];
  std::complex<T> lasts[2];
  workloads::fractal::plain_counter(scene)(scene, {1, 1}, {counts, lasts});
  return counts[1] == 2 ? Number(lasts[1]) : Number(NAN);
}

TEST_CASE_TEMPLATE("a formula's functions and operators are the usual ones", T, float, double) {
  constexpr Number c{0.3, -0.7};
  constexpr Number i{0, 1};
#define SAME(text, value) {text, [&]([[maybe_unused]] Number z) -> Number { return value; }}
#define STANDARD(name) SAME(#name "(z)", std::name(z))
  const std::pair<std::string, std::function<Number(Number)>> cases[] = {
      STANDARD(sin),
      STANDARD(cos),
      STANDARD(tan),
      STANDARD(sinh),
      STANDARD(cosh),
      STANDARD(tanh),
      STANDARD(asin),
      STANDARD(acos),
      STANDARD(atan),
      STANDARD(asinh),
      STANDARD(acosh),
      STANDARD(atanh),
      STANDARD(exp),
      STANDARD(log),
      STANDARD(sqrt),
      STANDARD(conj),
      STANDARD(arg),
      SAME("cabs(z)", std::abs(z)),
      SAME("abs(z)", Number(std::fabs(z.real()), std::fabs(z.imag()))),
      SAME("abs(re(z)) + i*abs(Im(Z))", Number(std::fabs(z.real()), std::fabs(z.imag()))),
      SAME("-z^2", -(z * z)),
      SAME("z^-3", 1.0 / (z * z * z)),
      SAME("z**7 - c", std::pow(z, 7) - c),
      SAME("z^2.5", std::pow(z, 2.5)),
      SAME("z^c", std::pow(z, c)),
      SAME("2^3^2 * z", 512.0 * z),
      SAME("z - c - 1", z - c - 1.0),
      SAME("z / c / 2", z / c / 2.0),
      SAME("2z^2 + 0.5i*z + 3(z+1)", 2.0 * z * z + 0.5 * i * z + 3.0 * (z + 1.0)),
      SAME("z^0 + 1e-1*ln(-2)", 1.0 + 0.1 * std::log(Number(-2))),
      SAME("e^(i*pi/2) * z", i * z),
      SAME("c*z*(1 - z)", c * z * (1.0 - z))};
#undef STANDARD
#undef SAME
  for (const auto& [formula, expected] : cases) {
    for (const Number z : {Number(0.75, 0.25), {-0.125, 1.5}, {-2.5, -0.5}, {0.25, -3}, {9, 0.0625}}) {
      INFO(formula, " at ", z.real(), ",", z.imag());
      CHECK(std::abs(value_at<T>(formula, z) - expected(z)) <=
            32 * std::numeric_limits<T>::epsilon() * std::max(std::abs(expected(z)), 1.0));
    }
  }
  CHECK(value_at<T>("z^2.5 + sqrt(z) + arg(z)", 0) == Number(0));
  CHECK(std::abs(value_at<T>("tan(z) + exp(100i*z)", {1, 500}) - i) < 1e-6);
  CHECK(std::isnan(value_at<T>("cos(z)", {1, 500}).real()));  // it escapes
}

TEST_CASE("z^2 + c gives the built-in's counts, however it is written") {
  for (const Device& device : program_devices()) {
    for (const char* precision : {"f32", "f64"}) {
      const std::string view = fmt::format("size=150x100 span=3 precision={} ", precision);
      const auto counts = [&](const char* more) {
        return fractal_counts(device, settings_from(view + more));
      };
      CHECK(same_bytes(counts("formula=z^2+c"), counts("")));
      CHECK(same_bytes(counts("formula=c+z*z start=0 bailout=2"), counts("")));
      CHECK(same_bytes(counts("formula=z^2+c julia=yes bailout=10"), counts("name=julia")));
    }
  }
}

TEST_CASE("a mistake in a formula is shown by column") {
  const std::string_view cases[][3] = {{"z^2 + ", "column 7", "ends"},
                                       {"z^2 + foo(c)", "column 7", "\"foo\""},
                                       {"(z + c", "column 1", "never closed"},
                                       {"z + c)", "column 6", "closes nothing"},
                                       {"z c", "column 3", "operator"},
                                       {"sin z", "column 5", "sin(z)"},
                                       {"z\xc2\xb2 + c", "column 2", "operator"},
                                       {"z/0", "column 2", "zero"},
                                       {"z + 1e99", "column 5", "1e38"},
                                       {"1/2z", "column 2", "unclear"},
                                       {"z^2c", "column 2", "unclear"},
                                       {"", "column 1", "ends"},
                                       {"z; }\n#include <x>", "column 2", "operator"},
                                       {"z + 0,5", "column 6", "operator"}};
  for (const auto& [text, column, cause] : cases) {
    CAPTURE(text);
    check_refuses<InputError>(
        [formula = std::string(text)] { workloads::formula::Formula({{"formula", formula}}, false); },
        {"`formula`", column, cause});
  }
  const auto refuses = [](const Settings& settings, std::string_view cause) {
    check_refuses<InputError>([&] { workloads::fractal::scene_of(settings); }, {cause});
  };
  refuses({{"formula", "z + q"}}, "\n  z + q\n      ^");
  refuses({{"formula", std::string(1001, '(')}}, "1000 characters");
  refuses({{"formula", std::string(1000, '(')}}, "column 1001");
  refuses(settings_from("start=z"), "`start`, column 1");
  refuses(settings_from("julia=yes start=1"), "takes no `start`");
  refuses(settings_from("bailout=0"), "`bailout`");
  refuses(settings_from("formula=z c=1"), "`julia`");
  refuses(settings_from("name=julia-sine formula=z"), "its own formula");
}

}  // namespace
}  // namespace polykern::test
