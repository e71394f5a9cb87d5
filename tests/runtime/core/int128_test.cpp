#include "runtime/core/int128.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

namespace polykern::test {

#ifdef __SIZEOF_INT128__
TEST_CASE("128-bit integers agree with the compiler's own") {
  using core::Int128;
  const auto native = [](Int128 value) {
    return static_cast<__int128_t>(__uint128_t{value.high()} << 64 | value.low());
  };
  std::mt19937_64 random(1);
  // Of every length and both signs, with runs of zeros, so that conversions meet ties.
  const auto any = [&] {
    const auto word = [&] { return random() >> random() % 64 << random() % 64; };
    const Int128 size = Int128(random() % 3 == 0 ? 0 : word() >> 2) * (1ULL << 32) * (1ULL << 32) + word();
    return random() % 2 == 0 ? size : -size;
  };
  for (int round = 0; round < 2000; ++round) {
    const Int128 a = any(), b = any();
    INFO(fmt::format("{} and {}", native(a), native(b)));
    CHECK((native(a + b) == native(a) + native(b)));
    CHECK((native(a - b) == native(a) - native(b)));
    CHECK((native(a * b) == static_cast<__int128_t>(static_cast<__uint128_t>(native(a)) * native(b))));
    CHECK((b == 0 || native(a / b) == native(a) / native(b)));
    CHECK((a < b) == (native(a) < native(b)));
    CHECK(a.to_double() == static_cast<double>(native(a)));
    CHECK((native(Int128::from_double(a.to_double())) == static_cast<__int128_t>(a.to_double())));
    CHECK(a.text() == fmt::format("{}", native(a)));
  }
}
#endif

TEST_CASE("a 128-bit integer takes the sign of its source's type") {
  CHECK(core::Int128(UINT64_MAX).text() == "18446744073709551615");
  CHECK((core::Int128(INT64_MIN) * UINT64_MAX).text() == "-170141183460469231722463931679029329920");
}

}  // namespace polykern::test
