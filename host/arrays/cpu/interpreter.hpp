#pragma once

#include <memory>

#include "host/arrays/cpu/loops.hpp"
#include "host/arrays/engine.hpp"

namespace polykern::arrays {

/// The most elements that are evaluated together. A few blocks fit a core's first-level cache.
constexpr std::size_t kBlock = 1024;
constexpr std::size_t kWidestElement = 16;

/// Room for values of any type, on a cache line.
class Buffer {
 public:
  explicit Buffer(std::size_t bytes)
      : lines_(std::make_unique_for_overwrite<Line[]>(ceil_div(bytes, sizeof(Line)))) {}
  std::byte* data() const { return reinterpret_cast<std::byte*>(lines_.get()); }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::unique_ptr<Line[]> lines_;
};

/// Calls `action(T{})` with a type of that many bytes, for code that only moves elements.
template <class Action>
void visit_width(std::size_t bytes, Action&& action) {
  using Widest = std::array<std::uint64_t, 2>;
  bytes == 4   ? action(std::uint32_t{})
  : bytes == 8 ? action(std::uint64_t{})
  : bytes == 1 ? action(std::uint8_t{})
  : bytes == 2 ? action(std::uint16_t{})
               : action(Widest{});
}

/// Elements as rows, `across` and `down` elements apart.
template <class Byte>
struct Rows {
  Byte* data;
  std::int64_t across;
  std::int64_t down;
};
void copy_rows(Rows<std::byte> to, Rows<const std::byte> from, std::size_t width, std::size_t height,
               std::size_t element_bytes);

/// A program with its arrays in host memory, and a place for each step's block. Threads share it.
struct HostProgram {
  HostProgram(const Call& call, const Program& lowered);

  const Program& program;
  const Loops& loops;
  bool is_plain;  ///< It uses only the definitions.
  std::vector<HostView<const std::byte>> arrays;
  std::vector<const Walk*> leaders;  ///< For each array, the walk that reaches its memory first.
  std::vector<std::size_t> places;   ///< Steps whose values are not needed at the same time share one.
  std::size_t block_bytes;
  std::size_t total_bytes = 0;
};

/// Evaluates a program on one thread, a block of elements at a time, with one loop for each step.
class Interpreter {
 public:
  explicit Interpreter(const HostProgram& host);

  /// Up to kBlock elements, in row-major order.
  void evaluate(std::size_t first, std::size_t count);
  /// The same for a rectangle of the first two axes.
  void evaluate_tile(std::size_t first, std::size_t width, std::size_t height);
  /// A result of the last block, in its register type. It may point into an input.
  const std::byte* result(std::size_t index) const { return values_[host_.program.results[index]]; }
  /// The first result as it is stored.
  const std::byte* stored_result();
  /// Writes that along the program's last walk.
  void store(std::byte* array, bool streams);
  /// How many elements of that array lie before this one in its cache line.
  std::size_t past_cache_line(const std::byte* array, std::size_t index) const;

 private:
  // A rectangle of the first two axes.
  struct Patch {
    PerAxis<std::size_t> corner;
    std::size_t width;
    std::size_t height;
  };

  void run_steps();
  PerAxis<std::size_t> point_at(std::size_t index) const;
  std::int64_t offset_of(const Walk& walk, const PerAxis<std::size_t>& point) const;
  const std::byte* load(const Walk& walk, std::byte* to);
  const std::byte* widened(DType type, const std::byte* stored, std::byte* to) const;
  const std::byte* run(const Step& step, std::byte* to);

  const HostProgram& host_;
  Buffer blocks_;
  std::byte* spare_;  // for elements as they are stored
  std::vector<const std::byte*> values_;
  std::vector<Patch> patches_;
  std::array<const std::byte*, 2> ahead_{spare_, spare_};  // inputs of the next block
  std::size_t count_ = 0;
};

}  // namespace polykern::arrays
