#pragma once

#include <polykern/life.hpp>

#include "host/workloads/builtin.hpp"

namespace polykern::workloads::life {

inline const Routine& routine() { return builtin_routine("life"); }

using Words = Array<std::uint32_t>;

/// A board's size, rule and edges.
struct World {
  World(const LifeBoard& board, const LifeOptions& options)
      : width(static_cast<int>(board.width())),
        height(static_cast<int>(board.height())),
        rule(options.rule.birth | std::uint32_t{options.rule.survival} << 9),
        dead_edges(options.edges == LifeEdges::dead) {}

  World with_height(std::size_t rows) const {
    World strip = *this;
    strip.height = static_cast<int>(rows);
    return strip;
  }
  std::size_t pitch() const { return (static_cast<std::size_t>(width) + 31) / 32; }
  std::size_t words() const { return pitch() * static_cast<std::size_t>(height); }

  int width;
  int height;
  std::uint32_t rule;  ///< As in kernels_cl/life/logic.h.
  bool dead_edges;
};

/// A variant with its kernel built: one pass over the board does from 0 to `depth` generations.
struct Stepper {
  std::size_t depth;
  std::function<void(const Words& next, const Words& board, int generations)> pass;
  /// Optional: a pass that computes only the rows from `first_row` on, as many as `next` holds.
  std::function<void(const Words& next, const Words& board, int generations, int first_row)> partial_pass{};
};

Stepper kernel_stepper(Call& call, const World& world);
Stepper simd_stepper(Call& call, const World& world);
/// The definition: on one thread for `serial`, and as a parallel loop for `openmp`.
Stepper plain_stepper(Call& call, const World& world);

/// How the variants for CPUs divide the rows [first_row, end_row); see kernels_cl/life/blocks.h.
struct Blocking {
  int words;
  int rows;
  int first_row;
  int end_row;
  std::size_t count;
};
using BlockPass =
    std::function<void(const Words& next, const Words& board, int generations, Blocking blocks)>;
Stepper block_stepper(const Call& call, const World& world, const BlockPass& pass);
/// The parameter DEPTH, checked.
std::size_t depth_of(const Call& call);

/// The population, counted where the board is resident.
std::uint64_t count_on_device(Call& call, const Words& board);
std::uint64_t count_in_vectors(std::span<const std::uint32_t> words);
std::uint64_t count_on_host(std::span<const std::uint32_t> words);

/// Copies words between boards, on the call's device.
void copy_words(Call& call, const Argument& to, std::uint64_t to_offset, const Words& from,
                std::uint64_t from_offset, std::uint64_t count);

Job job_for(const World& world, std::uint64_t generations);

/// Advances a board on one device, where it then stays. `end` may be `start`.
void advance(const Team& team, const World& world, const Words& end, const Words& start,
             std::uint64_t generations, const CallOptions& options, std::uint64_t* population = nullptr);

}  // namespace polykern::workloads::life
