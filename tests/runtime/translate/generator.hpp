// Seeded OpenCL C statements whose results the specification defines, and inputs for them.
#pragma once

#include <functional>
#include <random>

#include "runtime/translate/type.hpp"

namespace polykern::test::generator {

/// The standard fixes mt19937_64's output, but not that of its distributions.
struct Random : std::mt19937_64 {
  using std::mt19937_64::mt19937_64;

  int below(std::size_t count) { return static_cast<int>((*this)() % count); }
  template <class Choices>
  auto pick(const Choices& choices) {
    return std::data(choices)[below(std::size(choices))];
  }
};

constexpr int kWidths[] = {1, 2, 3, 4, 8, 16};
/// By rank. Without half, which PoCL cannot compute in.
constexpr DType kElements[] = {DType::i8,  DType::u8,  DType::i16, DType::u16, DType::i32,
                               DType::u32, DType::i64, DType::u64, DType::f32, DType::f64};

/// Which inputs are allowed. An empty one allows all.
using Domain = std::function<bool(long double)>;

struct Variable {
  std::string name;  ///< The results are `r` and `s`.
  DType element;
  int lanes = 1;
  Domain domain{};
  bool is_pointer = false;  ///< To `lanes` scalars.

  bool is_result() const { return name == "r" || name == "s"; }
};

/// How far one implementation may be from the true result. With neither limit, every bit counts.
struct Tolerance {
  double ulps = 0;
  double absolute = 0;
  bool either_zero = false;
};

struct Case {
  std::string statement;
  std::vector<Variable> variables;
  Tolerance tolerance{};
  /// If not 0, PoCL takes this many lanes one by one. In its vector math, one lane can spoil another.
  int separate_lanes = 0;
};

std::vector<Case> builtin_cases(Random& random);
std::vector<Case> operator_cases(Random& random);

inline int bits_in(DType element) { return 8 * static_cast<int>(size_of(element)); }
inline bool is_signed(DType element) { return translate::number_type(element).is_signed(); }
inline std::string suffix(int lanes) { return lanes == 1 ? "" : std::to_string(lanes); }
inline std::string type_name(DType element, int lanes = 1) {
  return translate::described(translate::number_type(element, lanes));
}

/// The numbers that an integer type holds, and those between them.
Domain range_of(int bits, bool has_sign);
long double value_of(DType element, std::uint64_t bits);
/// The bits of one lane.
std::uint64_t draw(Random& random, const Variable& variable);

}  // namespace polykern::test::generator
