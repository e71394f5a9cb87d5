#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <polykern/error.hpp>

#include "host/io/life_parts.hpp"
#include "host/io/life_text.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

// glibc's rand(): each word is the sum of those 31 and 3 before it.
class GlibcRandom {
 public:
  GlibcRandom(std::uint32_t seed, std::uint64_t skipped) {
    constexpr std::int64_t kModulus = 2147483647;
    constexpr std::uint64_t kDiscardedBySrand = 310;
    std::int64_t word = static_cast<std::int32_t>(seed == 0 ? 1 : seed);
    Terms seeded;
    for (std::size_t i = 0; i < kLag; ++i) {
      seeded[(i + kLag - 3) % kLag] = static_cast<std::uint32_t>(word);
      word = (word * 16807 % kModulus + kModulus) % kModulus;
    }
    for (Terms weights = power_of_x(kDiscardedBySrand + skipped); at_ < kLag; weights = times_x(weights))
      history_[at_++] = std::inner_product(weights.begin(), weights.end(), seeded.begin(), 0U);
  }

  std::uint32_t next() {
    const std::uint32_t word = history_[(at_ - kLag) % 32] + history_[(at_ - 3) % 32];
    history_[at_++ % 32] = word;
    return word >> 1;
  }

 private:
  static constexpr std::size_t kLag = 31;
  using Terms = std::array<std::uint32_t, kLag>;

  // Jump-ahead: word n is a weighted sum of the first 31, whose weights are x^n modulo x^31 - x^28 - 1.
  static Terms power_of_x(std::uint64_t exponent) {
    if (exponent == 0) return {1};
    const Terms root = power_of_x(exponent / 2);
    Terms square{};
    for (std::size_t i = kLag; i-- != 0;) {
      square = times_x(square);
      for (std::size_t j = 0; j < kLag; ++j) square[j] += root[i] * root[j];
    }
    return exponent % 2 == 0 ? square : times_x(square);
  }

  static Terms times_x(Terms terms) {
    std::rotate(terms.begin(), terms.end() - 1, terms.end());
    terms[kLag - 3] += terms[0];
    return terms;
  }

  std::array<std::uint32_t, 32> history_{};
  std::size_t at_ = 0;
};

}  // namespace

void io::check_life_size(std::size_t width, std::size_t height) {
  if (std::min(width, height) != 0 && std::max(width, height) <= static_cast<std::size_t>(kMostLifeSide))
    return;
  throw InputError(
      fmt::format("a board cannot be {}x{}: each side is from 1 to {}", width, height, kMostLifeSide));
}

LifeBoard::LifeBoard(std::size_t width, std::size_t height) : width_(width) {
  io::check_life_size(width, height);
  words_ = Array<std::uint32_t>({height, ceil_div(width, 32)});
  core::require_host_memory(words_.size_bytes(), fmt::format("a board of {}x{}", width, height));
}

LifeBoard LifeBoard::random(std::size_t width, std::size_t height, std::uint32_t seed) {
  return io::random_life_strip(width, height, seed, nullptr).board;
}

io::LifeStrip io::empty_life_strip(const LifeOutline& whole, const LifeRowChooser& choose) {
  check_life_size(whole.width, whole.height);
  const LifeRows rows = choose ? choose(whole) : LifeRows{0, whole.height};
  return {whole, rows, {whole.width, rows.count}};
}

io::LifeStrip io::random_life_strip(std::size_t width, std::size_t height, std::uint32_t seed,
                                    const LifeRowChooser& choose) {
  LifeStrip strip = empty_life_strip({width, height}, choose);
  GlibcRandom generator(seed, strip.rows.first * width);
  const auto words = strip.board.words().write();
  for (std::size_t y = 0, word = 0; y < strip.rows.count; ++y) {
    if (y != 0 && (strip.rows.first + y) % height == 0) generator = GlibcRandom(seed, 0);
    for (std::size_t x = 0; x < width; x += 32) {
      std::uint32_t cells = 0;
      for (std::size_t bit = 0; bit < std::min<std::size_t>(32, width - x); ++bit)
        cells |= generator.next() % 2 << bit;
      words[word++] = cells;
    }
  }
  return strip;
}

}  // namespace polykern
