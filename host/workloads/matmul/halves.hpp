#pragma once

#include <bit>
#include <cstdint>
#include <polykern/dtype.hpp>
#include <vector>

namespace polykern::workloads::matmul {

/// Every f16 value by its bits: a look-up is quicker than a conversion.
inline const float* floats_of_halves() {
  static const std::vector<float> table = [] {
    std::vector<float> all(1 << 16);
    for (std::size_t bits = 0; bits < all.size(); ++bits)
      all[bits] = static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    return all;
  }();
  return table.data();
}

}  // namespace polykern::workloads::matmul
