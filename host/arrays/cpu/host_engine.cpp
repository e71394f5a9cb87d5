#include <cstring>
#include <numeric>

#include "host/arrays/cpu/folds.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::arrays {
namespace {

// Elements that a thread takes at a time.
constexpr std::size_t kSpan = 32 * kBlock;

HostView<std::byte> writable(const AnyArray& array, Access access) {
  core::Internals::storage(array).require_access(access);
  return core::Internals::view(array, access);
}

// Calls `use(interpreter, index of the span, count)` after evaluating each block, in order within a span.
template <class Use>
void for_each_block(const HostProgram& host, std::size_t span, const Use& use) {
  const std::size_t count = host.program.count;
  cpu::share_loop(ceil_div(count, span), {.parallel = is_worth_sharing(host.program)},
                  [&](cpu::Turns& turns) {
                    Interpreter interpreter(host);
                    turns.for_each([&](std::size_t index) {
                      for (std::size_t first = index * span, stop = std::min(first + span, count);
                           first < stop; first += kBlock) {
                        interpreter.evaluate(first, std::min(kBlock, stop - first));
                        use(interpreter, index, std::min(kBlock, stop - first));
                      }
                    });
                  });
}

void scatter_blocks(const HostProgram& host, std::byte* target) {
  for_each_block(host, kSpan, [&](Interpreter& interpreter, std::size_t, std::size_t count) {
    const auto* const offsets = reinterpret_cast<const std::int64_t*>(interpreter.result(1));
    visit_width(size_of(host.program.result(0).type), [&]<class T>(T) {
      const auto* const values = reinterpret_cast<const T*>(interpreter.stored_result());
      for (std::size_t i = 0; i < count; ++i) {
        if (offsets[i] >= 0) reinterpret_cast<T*>(target)[offsets[i]] = values[i];
      }
    });
  });
}

// Long rows are tiles of their own, so that no block straddles two and has to be copied.
Tiling tiling_for(const Program& program) {
  if (has_transposed_input(program) && program.extents[1] >= 8) return Tiling::tiles(program, 32, 256);
  return program.rank > 1 && program.extents[0] >= kBlock ? Tiling::tiles(program, kSpan, 1)
                                                          : Tiling::spans(program, kSpan);
}

void map_tiles(const HostProgram& host, std::byte* target, bool streams) {
  const Tiling tiling = tiling_for(host.program);
  cpu::share_loop(
      tiling.count(host.program), {.parallel = is_worth_sharing(host.program)}, [&](cpu::Turns& turns) {
        Interpreter interpreter(host);
        turns.for_each([&](std::size_t task) {
          const std::size_t left = task % tiling.across() * tiling.tile_width;
          const std::size_t top = task / tiling.across() % tiling.down() * tiling.tile_height;
          const std::size_t corner =
              (task / tiling.across() / tiling.down() * tiling.height + top) * tiling.width + left;
          const std::size_t width = std::min(tiling.tile_width, tiling.width - left);
          const std::size_t height = std::min(tiling.tile_height, tiling.height - top);
          // Streamed blocks end on cache lines, since a part of one has to be read before it is written.
          const std::size_t past_line = streams ? interpreter.past_cache_line(target, corner) : 0;
          for (std::size_t x = 0, stop = kBlock - past_line; tiling.tile_height == 1 && x < width;
               x = stop, stop += kBlock) {
            interpreter.evaluate(corner + x, std::min(stop, width) - x);
            interpreter.store(target, streams);
          }
          for (std::size_t y = 0, rows = kBlock / width; tiling.tile_height > 1 && y < height; y += rows) {
            interpreter.evaluate_tile(corner + y * tiling.width, width, std::min(rows, height - y));
            interpreter.store(target, streams);
          }
        });
        if (streams) host.loops.fence();
      });
}

// Every element is copied, and one that is not kept is overwritten: a branch would be mispredicted.
std::size_t keep(Interpreter& interpreter, std::size_t count, std::size_t element_bytes, std::byte* to,
                 std::size_t room) {
  const auto* const is_kept = reinterpret_cast<const std::int32_t*>(interpreter.result(1));
  std::size_t kept = 0;
  visit_width(element_bytes, [&]<class T>(T) {
    const auto* const values = reinterpret_cast<const T*>(interpreter.stored_result());
    for (std::size_t i = 0; i < count && kept < room; kept += is_kept[i++])
      reinterpret_cast<T*>(to)[kept] = values[i];
  });
  return kept;
}

class HostEngine final : public Engine {
 public:
  void map(Call& call, const Program& program, const Target& target) const override {
    core::Internals::storage(target.array).require_access(target.access);
    const HostProgram host(call, program);
    const HostView<std::byte> bytes = core::Internals::view(target.array, target.access);
    call.on_host([&] {
      program.result_count == 2 ? scatter_blocks(host, bytes.data())
                                : map_tiles(host, bytes.data(), outgrows_cache(call, program, target));
    });
  }

  void reduce(Call& call, const Program& program, const Folding& folding,
              const AnyArray& result) const override {
    const HostProgram host(call, program);
    const HostView<std::byte> bytes = writable(result, Access::out);
    call.on_host([&] { reduce_on_host(host, folding, result.dtype(), bytes.data()); });
  }

  void scan(Call& call, const Program& program, const Folding& folding,
            const AnyArray& result) const override {
    const HostProgram host(call, program);
    const HostView<std::byte> bytes = writable(result, Access::out);
    call.on_host([&] { scan_on_host(host, folding, bytes.data()); });
  }

  AnyArray compact(Call& call, const Program& program,
                   const std::function<AnyArray(std::size_t)>& allocate) const override {
    const HostProgram host(call, program);
    const std::size_t element_bytes = size_of(program.result(0).type);
    AnyArray result;
    call.on_host([&] {
      std::vector<std::size_t> ends(ceil_div(program.count, kSpan));
      for_each_block(host, kSpan, [&](Interpreter& interpreter, std::size_t span, std::size_t count) {
        const auto* const is_kept = reinterpret_cast<const std::int32_t*>(interpreter.result(1));
        std::int32_t kept = 0;
#pragma omp simd reduction(+ : kept)
        for (std::size_t i = 0; i < count; ++i) kept += is_kept[i];
        ends[span] += kept;
      });
      std::vector<std::size_t> next(ends.size());
      std::exclusive_scan(ends.begin(), ends.end(), next.begin(), std::size_t{0});
      std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
      result = allocate(ends.back());
      const HostView<std::byte> bytes = overwrite_bytes(result);
      for_each_block(host, kSpan, [&](Interpreter& interpreter, std::size_t span, std::size_t count) {
        next[span] += keep(interpreter, count, element_bytes, bytes.data() + next[span] * element_bytes,
                           ends[span] - next[span]);
      });
    });
    return result;
  }

  AnyArray count(Call& call, const Program& program, std::size_t bins) const override {
    const HostProgram host(call, program);
    const std::size_t span =
        std::max({kSpan, 4 * bins, ceil_div(program.count, std::max(call.info().compute_units, 1U))});
    const Array<std::int64_t> tables({ceil_div(program.count, span), bins + 1});
    const HostView<std::int64_t> counts = tables.write();
    call.on_host([&] {
      for_each_block(host, span, [&](Interpreter& interpreter, std::size_t table, std::size_t count) {
        const std::uint64_t outside = bins;
        std::int64_t* const own = &counts[table * (bins + 1)];
        for (const std::uint64_t bin :
             std::span(reinterpret_cast<const std::uint64_t*>(interpreter.result(0)), count))
          ++own[std::min(bin, outside)];
      });
    });
    return tables;
  }
};

}  // namespace

const Engine& host_engine() {
  static constexpr HostEngine kEngine;
  return kEngine;
}

}  // namespace polykern::arrays
