#include <fmt/core.h>

#include <numeric>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/life/backends.hpp"

namespace polykern::workloads::life {
namespace {

// The tile of kernels_cl/life/tile.h.
constexpr std::size_t kAcross = 32;

Kernel advance_kernel(Call& call, const World& world) {
  return call.kernel(
      call.variant(), "advance",
      with_register_defines(call.info(),
                            {{"RULE", fmt::format("{}U", world.rule)},
                             {"DEAD_EDGES", world.dead_edges ? "1" : "0"},
                             {"WHOLE_WORDS", world.width % 32 == 0 && call.variant() != "cpu" ? "1" : "0"}}));
}

Stepper tile_stepper(Call& call, const World& world) {
  const std::size_t depth = depth_of(call);
  const std::size_t items = kAcross * call.parameter("BANDS");
  const std::size_t rows = call.parameter("ROWS") * call.parameter("BANDS");
  if (call.parameter("ROWS") < 3 || call.parameter("BANDS") < 2 || rows <= 2 * depth)
    throw UnsupportedError("a tile needs ROWS from 3, BANDS from 2, and their product above 2 * DEPTH");
  require_short_loops(call, 4 * depth * call.parameter("ROWS"));
  call.require_group(items, call.variant() == "warp" ? 32 * items : 4 * ((rows + 2) * kAcross + 2));
  const std::size_t tiles = ceil_div(world.pitch(), kAcross - 2) *
                            ceil_div(static_cast<std::size_t>(world.height), rows - 2 * depth);
  const Kernel kernel = advance_kernel(call, world);
  call.require_group(kernel, items);
  return {depth, [=, &call](const Words& next, const Words& board, int count) {
            call.launch(kernel, {.global = tiles * items, .local = items}, out(next), in(board), world.width,
                        world.height, count, static_cast<int>(depth));
          }};
}

}  // namespace

Stepper kernel_stepper(Call& call, const World& world) {
  if (call.variant() == "gpu" || call.variant() == "warp") return tile_stepper(call, world);
  require_short_loops(call, 32);
  const Kernel kernel = advance_kernel(call, world);
  if (call.variant() == "cpu") {
    return block_stepper(
        call, world, [=, &call](const Words& next, const Words& board, int count, Blocking blocks) {
          call.launch(kernel, {.global = blocks.count, .local = 1}, out(next), in(board), world.width,
                      world.height, count, blocks.words, blocks.rows, blocks.first_row, blocks.end_row);
        });
  }
  return {1,
          [=, &call, group = call.group_size(kernel, 256)](const Words& next, const Words& board, int count) {
            call.launch(kernel, {.global = round_up(world.words(), group), .local = group}, out(next),
                        in(board), world.width, world.height, count);
          }};
}

std::uint64_t count_on_device(Call& call, const Words& board) {
  const Kernel kernel = call.kernel("words", "count_alive");
  const std::size_t group = call.group_size(kernel, call.info().type == DeviceType::cpu ? 1 : 256);
  // At most a thousand words for each work-item keeps the counts small, and the loops short enough for any
  // driver.
  const std::size_t filling = 8 * group * call.info().compute_units;
  const std::size_t items = std::max(ceil_div(board.size(), 1024), std::min(board.size() / 8, filling));
  const auto counts = reply<std::uint32_t>(ceil_div(items, group));
  call.launch(kernel, {.global = counts.size() * group, .local = group}, out(counts), in(board),
              std::uint64_t{board.size()});
  call.wait();
  const auto partial = counts.read();
  return std::accumulate(partial.begin(), partial.end(), std::uint64_t{0});
}

void copy_words(Call& call, const Argument& to, std::uint64_t to_offset, const Words& from,
                std::uint64_t from_offset, std::uint64_t count) {
  if (call.info().capabilities().runs_host_code)
    return void(
        std::copy_n(&from.read()[from_offset], count, &to.array().as<std::uint32_t>().write()[to_offset]));
  const Kernel kernel = call.kernel("words", "copy_words");
  const std::size_t group = call.group_size(kernel, 256);
  call.launch(kernel, {.global = round_up(count, group), .local = group}, to, to_offset, in(from),
              from_offset, count);
}

}  // namespace polykern::workloads::life
