#pragma once

#include <cmath>
#include <polykern/routine.hpp>

#include "host/arrays/program.hpp"

namespace polykern::arrays {

enum class Fold : std::uint8_t { sum, product, least, greatest, place_of_least, place_of_greatest };

/// A reduction or a scan of a program's elements, which are taken as the shape (outer, terms, inner).
struct Folding {
  Fold fold;
  std::size_t outer;
  std::size_t terms;
  std::size_t inner;
  std::optional<double> divisor{};  ///< Of a sum.

  bool finds_place() const { return fold >= Fold::place_of_least; }
  /// The operation that combines two terms of that type.
  std::uint16_t row(DType type) const {
    constexpr std::array kNames{"add", "multiply", "minimum", "maximum", "less", "greater"};
    return operation_row(kNames.at(static_cast<std::size_t>(fold)), register_type(type));
  }
};

/// An array that one program writes.
struct Target {
  const AnyArray& array;
  Access access;
};

/// The few loops that every algorithm is made of. Each takes a program with merged axes and at least one
/// element, and gives the same bits each time that it runs on one device.
class Engine {
 public:
  /// Writes the first result along the program's last walk. If there is a second, it writes at those offsets
  /// instead, except where they are negative.
  virtual void map(Call& call, const Program& program, const Target& target) const = 0;
  virtual void reduce(Call& call, const Program& program, const Folding& folding,
                      const AnyArray& result) const = 0;
  /// Running sums or products. They start again where a second result is true, which needs an `inner` of 1.
  virtual void scan(Call& call, const Program& program, const Folding& folding,
                    const AnyArray& result) const = 0;
  /// The first result wherever the second is true, in an array from `allocate`.
  virtual AnyArray compact(Call& call, const Program& program,
                           const std::function<AnyArray(std::size_t)>& allocate) const = 0;
  /// How often an i64 result is each of [0, bins), and then how often it is not: a vector, or rows to be
  /// summed.
  virtual AnyArray count(Call& call, const Program& program, std::size_t bins) const = 0;

 protected:
  ~Engine() = default;
};

/// Generated OpenCL C, with work-groups that cooperate.
const Engine& gpu_engine();
/// Generated OpenCL C, with work-items that each walk a long span alone.
const Engine& span_engine();
/// An interpreter on the host's threads, which needs no compiler.
const Engine& host_engine();
const Engine& engine_for(const Call& call, const Program& program);

/// The most bins that `count` keeps in a work-group's local memory.
constexpr std::size_t kLocalBins = 2047;
/// A row that `sort_short_rows` takes has at most this many keys.
constexpr std::size_t kShortRow = 2048;
/// With the gpu engine: the stable order of each row of unsigned keys.
void sort_short_rows(Call& call, const Program& keys, std::size_t row_length, const AnyArray& order);

/// Device memory that starts as garbage.
AnyArray temporary(DType type, Shape shape);

/// How a map divides into rectangles of a program's first two axes, or into spans of all its elements.
struct Tiling {
  std::uint64_t width;
  std::uint64_t height;
  std::uint64_t tile_width;
  std::uint64_t tile_height;

  static Tiling spans(const Program& program, std::size_t span) { return {program.count, 1, span, 1}; }
  static Tiling tiles(const Program& program, std::size_t across, std::size_t down) {
    return {program.extents[0], program.extents[1], across, down};
  }
  std::size_t across() const { return ceil_div(width, tile_width); }
  std::size_t down() const { return ceil_div(height, tile_height); }
  std::size_t count(const Program& program) const {
    return across() * down() * (program.count / width / height);
  }
};

/// Splits for a CPU's scan whose tasks take `band` columns each. They cost a second reading, so they are used
/// only where there are few tasks. The number of threads plays no part, so it cannot change the rounding.
inline std::size_t scan_splits(const Folding& folding, std::size_t band) {
  constexpr std::size_t kEnoughTasks = 4;
  constexpr std::size_t kMostSplits = 256;
  constexpr std::size_t kLeastElements = 65536;
  const std::size_t for_32_bits = ceil_div(folding.terms, std::size_t{1} << 30);
  if (folding.outer * ceil_div(folding.inner, band) >= kEnoughTasks) return for_32_bits;
  return std::max(for_32_bits, std::min({kMostSplits, static_cast<std::size_t>(std::sqrt(folding.terms)),
                                         folding.terms * std::min(folding.inner, band) / kLeastElements}));
}

/// The terms that such a scan adds up before it adds them to the rest, when it takes `step` at a time.
inline std::uint32_t scan_period(std::size_t terms, std::size_t step) {
  return static_cast<std::uint32_t>(
      step * std::max(16.0, std::ceil(std::sqrt(static_cast<double>(terms) / static_cast<double>(step)))));
}

inline bool has_transposed_input(const Program& program) {
  return std::ranges::any_of(program.walks, [&](const Walk& walk) { return program.is_transposed(walk); });
}

/// Whether a CPU does better to write a map's result past its caches.
inline bool outgrows_cache(const Call& call, const Program& program, const Target& target) {
  return (program.arrays.size() + 1) * program.count * size_of(target.array.dtype()) >
             call.info().cache_bytes &&
         std::ranges::none_of(program.arrays,
                              [&](const AnyArray& input) { return same_array(input, target.array); });
}

}  // namespace polykern::arrays
