#pragma once

#include <string>
#include <string_view>

namespace polykern::workloads::zoom {

/// Of a number's digits, and of the size of its exponent.
constexpr std::size_t kMostDigits = 100000;

/// A real number as it was written, with more digits or a larger exponent than f64 has.
class Decimal {
 public:
  /// Throws InputError, naming the setting, unless the text is a number within the limits.
  Decimal(std::string_view setting, std::string_view text);

  const std::string& text() const { return text_; }
  /// Throws InputError if it is too large. What is too small is 0.
  double nearest() const;
  /// As std::frexp.
  double mantissa(int& exponent) const;
  /// Of a positive number.
  double log10() const;
  void require_positive() const;

 private:
  [[noreturn]] void refuse(std::string_view wanted) const;

  std::string setting_;
  std::string text_;
};

/// `factor` over a positive number, to 17 digits.
std::string divided_by(double factor, const Decimal& divisor);
/// The number whose logarithm is that fraction of the way from one's to the other's.
std::string geometric_between(const Decimal& first, const Decimal& last, double fraction);

}  // namespace polykern::workloads::zoom
