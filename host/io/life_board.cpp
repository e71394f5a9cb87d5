#include <fmt/core.h>

#include <array>
#include <polykern/error.hpp>

#include "host/io/life_parts.hpp"
#include "host/io/life_text.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

// glibc's rand(): each word is the sum of those 31 and 3 before it.
class GlibcRandom {
 public:
  explicit GlibcRandom(std::uint32_t seed) {
    constexpr std::int64_t kModulus = 2147483647;
    std::int64_t word = static_cast<std::int32_t>(seed == 0 ? 1 : seed);
    for (; at_ < 31; ++at_) {
      history_[at_] = static_cast<std::uint32_t>(word);
      word = (word * 16807 % kModulus + kModulus) % kModulus;
    }
    for (; at_ < 34; ++at_) history_[at_ % 32] = history_[(at_ - 31) % 32];
    while (at_ < 344) next();
  }

  std::uint32_t next() {
    const std::uint32_t word = history_[(at_ - 31) % 32] + history_[(at_ - 3) % 32];
    history_[at_++ % 32] = word;
    return word >> 1;
  }

 private:
  std::array<std::uint32_t, 32> history_{};
  std::size_t at_ = 0;
};

}  // namespace

LifeBoard::LifeBoard(std::size_t width, std::size_t height) : width_(width) {
  if (std::min(width, height) == 0 || std::max(width, height) > static_cast<std::size_t>(io::kMostLifeSide)) {
    throw InputError(
        fmt::format("a board cannot be {}x{}: each side is from 1 to {}", width, height, io::kMostLifeSide));
  }
  words_ = Array<std::uint32_t>({height, ceil_div(width, 32)});
  core::require_host_memory(words_.size_bytes(), fmt::format("a board of {}x{}", width, height));
}

LifeBoard LifeBoard::random(std::size_t width, std::size_t height, std::uint32_t seed) {
  return io::random_life_rows(width, height, seed, nullptr);
}

LifeBoard io::random_life_rows(std::size_t width, std::size_t height, std::uint32_t seed,
                               const RowFilter& wanted) {
  LifeBoard board(width, height);
  GlibcRandom generator(seed);
  const auto words = board.words().write();
  for (std::size_t y = 0, word = 0; y < height; ++y) {
    const bool keeps = !wanted || wanted(y, height);
    for (std::size_t x = 0; x < width; x += 32, ++word) {
      std::uint32_t cells = 0;
      for (std::size_t bit = 0; bit < std::min<std::size_t>(32, width - x); ++bit)
        cells |= generator.next() % 2 << bit;
      if (keeps) words[word] = cells;
    }
  }
  return board;
}

}  // namespace polykern
