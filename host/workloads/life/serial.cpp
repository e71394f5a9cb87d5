#include <bit>

#include "host/workloads/life/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::life {
namespace {

std::uint32_t cell_at(const World& world, const std::uint32_t* board, int x, int y) {
  if (world.dead_edges && (x < 0 || x == world.width || y < 0 || y == world.height)) return 0;
  const auto column = static_cast<std::size_t>(x < 0 ? world.width - 1 : x == world.width ? 0 : x);
  const auto row = static_cast<std::size_t>(y < 0 ? world.height - 1 : y == world.height ? 0 : y);
  return board[row * world.pitch() + column / 32] >> column % 32 & 1;
}

// The world is a copy, so that stores to the row cannot alias it. Inlined, it would spill registers.
[[gnu::noinline]] void next_row(World world, std::uint32_t* row, const std::uint32_t* board, int y) {
  std::fill_n(row, world.pitch(), 0);
  for (int x = 0; x < world.width; ++x) {
    const std::uint32_t alive = cell_at(world, board, x, y);
    std::uint32_t total = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) total += cell_at(world, board, x + dx, y + dy);
    }
    row[x / 32] |= (world.rule >> (9 * alive + total - alive) & 1) << x % 32;
  }
}

}  // namespace

Stepper plain_stepper(Call& call, const World& world) {
  return {1, [&call, world](const Words& next, const Words& board, int generations) {
            const auto from = board.read();
            const auto to = overwrite<std::uint32_t>(next);
            call.on_host([&] {
              if (generations == 0) return void(std::ranges::copy(from, to.begin()));
              cpu::parallel_for(world.height, {}, [&](std::size_t y) {
                next_row(world, &to[y * world.pitch()], from.data(), static_cast<int>(y));
              });
            });
          }};
}

std::uint64_t count_on_host(std::span<const std::uint32_t> words) {
  std::uint64_t population = 0;
  for (const std::uint32_t word : words) population += static_cast<unsigned>(std::popcount(word));
  return population;
}

}  // namespace polykern::workloads::life
