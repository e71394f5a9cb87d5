// The blocks of kernels_cl/life/blocks.h, in Highway.
#include <atomic>

#include "host/workloads/life/backends.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/os/per_thread.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/life/openmp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::life::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using uint = std::uint32_t;
using ulong = std::uint64_t;
using Tag = hn::CappedTag<uint, cpu::kMostVectorBytes / sizeof(uint)>;
using Cells = cpu::Sized<hn::Vec<Tag>>;
constexpr int LANES = hn::MaxLanes(Tag());

#ifndef POLYKERN_SVE_BITS  // where it is built in
HWY_INLINE Cells operator~(Cells cells) { return hn::Not(cells); }
#endif
HWY_INLINE Cells splat(uint word) { return hn::Set(Tag(), word); }
HWY_INLINE Cells load_cells(const uint* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store_cells(Cells cells, uint* to) { hn::StoreU(cells, Tag(), to); }
#define shift_up(cells, bits) Cells(hn::ShiftLeft<bits>(cells))
#define shift_down(cells, bits) Cells(hn::ShiftRight<bits>(cells))
#define INLINE HWY_INLINE
#define GLOBAL
#include "kernels_cl/life/board.h"
#include "kernels_cl/life/logic.h"

// Included after the logic, which it uses.
#include "kernels_cl/life/blocks.h"

void advance_one(const World& world, Blocking blocks, int index, uint* next, const uint* board,
                 int generations) {
  struct alignas(64) Buffers {
    uint words[2 * BUFFER_WORDS];
  };
  Buffers* const buffers = &os::of_this_thread<Buffers>();
  const Block block =
      block_at(index, blocks.words, blocks.rows, world.width, blocks.first_row, blocks.end_row);
  next += static_cast<std::size_t>(block.row - blocks.first_row) * world.pitch();
  // A constant rule gets a loop of its own, with far fewer bitwise operations.
  if (world.rule == CONWAY) {
    advance_block(next, board, block, world.width, world.height, generations, CONWAY, world.dead_edges,
                  buffers->words);
  } else {
    advance_block(next, board, block, world.width, world.height, generations, world.rule, world.dead_edges,
                  buffers->words);
  }
}

uint count_run(std::span<const uint> words) {
  auto counts = hn::Zero(Tag());
  std::size_t i = 0;
  for (; i + LANES <= words.size(); i += LANES)
    counts = hn::Add(counts, hn::PopulationCount(hn::LoadU(Tag(), &words[i])));
  return hn::GetLane(hn::SumOfLanes(Tag(), counts)) + static_cast<uint>(count_on_host(words.subspan(i)));
}

}  // namespace polykern::workloads::life::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::life {

POLYKERN_FOR_EACH_TARGET(advance_one);
POLYKERN_FOR_EACH_TARGET(count_run);

std::uint64_t count_in_vectors(std::span<const std::uint32_t> words) {
  constexpr std::size_t kRunWords = 1 << 15;
  std::atomic<std::uint64_t> population = 0;
  cpu::parallel_for(ceil_div(words.size(), kRunWords), {}, [&](std::size_t run) {
    const auto rest = words.subspan(run * kRunWords);
    population += POLYKERN_BEST_TARGET(count_run)(rest.first(std::min(kRunWords, rest.size())));
  });
  return population;
}

Stepper simd_stepper(Call& call, const World& world) {
  return block_stepper(
      call, world, [&call, world](const Words& next, const Words& board, int generations, Blocking blocks) {
        const auto from = board.read();
        const auto to = overwrite<std::uint32_t>(next);
        call.on_host([&] {
          cpu::parallel_for(blocks.count, {.schedule = cpu::Schedule::dynamic}, [&](std::size_t index) {
            POLYKERN_BEST_TARGET(advance_one)(world, blocks, static_cast<int>(index), to.data(), from.data(),
                                              generations);
          });
        });
      });
}

}  // namespace polykern::workloads::life
#endif
