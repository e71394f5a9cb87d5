#pragma once

#include <cstdint>
#include <polykern/workload.hpp>

namespace polykern {

constexpr std::uint64_t kSplitMixStep = 0x9e3779b97f4a7c15;
constexpr std::uint64_t kSplitMixFactors[] = {0xbf58476d1ce4e5b9, 0x94d049bb133111eb};
constexpr std::uint64_t splitmix_start(std::uint64_t seed) {
  return kSplitMixStep + seed * 0xd1342543de82ef95;
}

/// SplitMix64 of a seed and an index: the same everywhere, and in any order.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = index * kSplitMixStep + splitmix_start(seed);
  bits = (bits ^ (bits >> 30)) * kSplitMixFactors[0];
  bits = (bits ^ (bits >> 27)) * kSplitMixFactors[1];
  return bits ^ (bits >> 31);
}

/// Uniform in [low, high).
constexpr double random_real(std::uint64_t seed, std::uint64_t index, double low = -1, double high = 1) {
  return low + (high - low) * static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

}  // namespace polykern
