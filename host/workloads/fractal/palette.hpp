#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::workloads::fractal {

using Colour = std::array<std::uint8_t, 3>;

/// The default comes first.
std::vector<std::string> palette_names();

class Palette {
 public:
  /// An empty name is the default. Throws InputError, with the names that exist.
  Palette(std::string_view name, std::uint32_t iterations);

  Colour colour(std::uint32_t count) const {
    return count < table_.size() ? table_[count] : rule_(count, iterations_);
  }
  /// Three bytes for each count.
  void paint(std::span<const std::uint32_t> counts, std::span<std::uint8_t> rgb) const;

 private:
  Colour (*rule_)(std::uint32_t count, std::uint32_t iterations);
  std::uint32_t iterations_;
  std::vector<Colour> table_;
};

}  // namespace polykern::workloads::fractal
