#pragma once

#include <polykern/life.hpp>

#include "host/dispatch/run.hpp"

namespace polykern::life {

using Words = Array<std::uint32_t>;

/// All that decides a board's future, but for its cells.
struct World {
  World(const LifeBoard& board, const LifeOptions& options)
      : width(static_cast<int>(board.width())),
        height(static_cast<int>(board.height())),
        rule(options.rule.birth | std::uint32_t{options.rule.survival} << 9),
        dead_edges(options.edges == LifeEdges::dead) {}

  std::size_t pitch() const { return (static_cast<std::size_t>(width) + 31) / 32; }
  std::size_t words() const { return pitch() * static_cast<std::size_t>(height); }

  int width;
  int height;
  std::uint32_t rule;  ///< As in kernels_cl/life/logic.h.
  bool dead_edges;
};

/// A variant that is ready to work: one pass over the board does from 0 to `depth` generations.
struct Stepper {
  std::size_t depth;
  std::function<void(const Words& next, const Words& board, int generations)> pass;
};

Stepper kernel_stepper(dispatch::Call& call, const World& world);
Stepper simd_stepper(dispatch::Call& call, const World& world);
/// The definition: on one thread for `serial`, and under a pragma for `openmp`.
Stepper plain_stepper(dispatch::Call& call, const World& world);

/// How CPU-shaped variants cut the board; see kernels_cl/life/blocks.h.
struct Blocking {
  int words;
  int rows;
  std::size_t count;
};
Blocking blocking_for(const dispatch::Call& call, const World& world);
/// The parameter DEPTH, checked.
std::size_t depth_of(const dispatch::Call& call);

/// Counts where the board is.
std::uint64_t count_on_device(dispatch::Call& call, const Words& board);
std::uint64_t count_on_host(const Words& board);

dispatch::Job job_for(const World& world, std::uint64_t generations);

/// Advances a board on one device, where it then stays. `end` may be `start`.
void advance(const Team& team, const World& world, const Words& end, const Words& start,
             std::uint64_t generations, const CallOptions& options, std::uint64_t* population = nullptr);

/// As `advance`, with a strip on each of several devices. The board ends on the host.
void advance_in_strips(const std::vector<Device>& devices, const World& world, const Words& end,
                       const Words& start, std::uint64_t generations, const CallOptions& options,
                       Report& report);

}  // namespace polykern::life
