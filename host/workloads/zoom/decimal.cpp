#include "host/workloads/zoom/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/number.hpp"
#include "host/workloads/zoom/big_real.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::zoom {
namespace {

constexpr mpfr_prec_t kDoubleBits = 53;

}  // namespace

Decimal::Decimal(std::string_view setting, std::string_view text)
    : setting_(setting), text_(core::trimmed(text)) {
  // std::from_chars has the grammar, and takes all of a number even where f64 cannot hold it.
  const std::string_view number =
      std::string_view(text_).substr(text_.starts_with('+') && !text_.starts_with("+-") ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error == std::errc::invalid_argument || end != number.data() + number.size() || !std::isfinite(value))
    refuse("a finite number");
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  const std::optional<double> exponent =
      mark == number.size() ? 0 : io::number_from<double>(number.substr(mark + 1));
  const auto digits =
      std::ranges::count_if(number.substr(0, mark), [](char letter) { return letter >= '0'; });
  if (static_cast<std::size_t>(digits) > kMostDigits || !exponent || std::fabs(*exponent) > kMostDigits)
    refuse(fmt::format("a number of at most {0} digits, with an exponent from -{0} to {0}", kMostDigits));
}

double Decimal::nearest() const {
  if (const std::optional<double> value = io::number_from<double>(text_)) return *value;
  int exponent = 0;
  mantissa(exponent);
  if (exponent > 0) refuse("a finite number");
  return 0;
}

double Decimal::mantissa(int& exponent) const {
  long power = 0;
  const double fraction = BigReal(kDoubleBits, text_).mantissa(power);
  exponent = static_cast<int>(power);
  return fraction;
}

double Decimal::log10() const {
  BigReal value(kDoubleBits, text_);
  mpfr_log10(value.get(), value.get(), MPFR_RNDN);
  return mpfr_get_d(value.get(), MPFR_RNDN);
}

void Decimal::require_positive() const {
  int exponent = 0;
  if (mantissa(exponent) <= 0) refuse("a positive number");
}

void Decimal::refuse(std::string_view wanted) const {
  throw InputError(fmt::format("`{}` must be {}, not \"{:.60}{}\"", setting_, wanted, text_,
                               text_.size() > 60 ? "..." : ""));
}

std::string divided_by(double factor, const Decimal& divisor) {
  BigReal value(2 * kDoubleBits, divisor.text());
  mpfr_d_div(value.get(), factor, value.get(), MPFR_RNDN);
  std::array<char, 32> digits{};
  mpfr_exp_t exponent = 0;
  mpfr_get_str(digits.data(), &exponent, 10, 17, value.get(), MPFR_RNDN);
  return fmt::format("{}.{}e{}", digits[0], &digits[1], exponent - 1);
}

std::string geometric_between(const Decimal& first, const Decimal& last, double fraction) {
  if (fraction == 0) return first.text();
  const double power = std::lerp(first.log10(), last.log10(), fraction);
  return fmt::format("{:.8f}e{}", std::pow(10, power - std::floor(power)), std::lround(std::floor(power)));
}

}  // namespace polykern::workloads::zoom
