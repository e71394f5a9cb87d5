#pragma once

#include <cstdint>
#include <polykern/workload.hpp>

namespace polykern {

/// SplitMix64 of a seed and an index: the same everywhere, and in any order.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1342543de82ef95;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Uniform in [low, high).
constexpr double random_real(std::uint64_t seed, std::uint64_t index, double low = -1, double high = 1) {
  return low + (high - low) * static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

}  // namespace polykern
