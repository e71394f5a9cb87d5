#include "host/workloads/matmul/hopper/plan.hpp"

#include <bit>
#include <numeric>
#include <polykern/error.hpp>
#include <utility>

namespace polykern::workloads::matmul::hopper {
namespace {

constexpr uint kMostExtent = 256;  // the copy engine's limit for a box
constexpr uint kEngineAlignment = 16;
constexpr uint kMostOutsideLines = 31;
constexpr uint kBandRows = 1024;

// Few, so that a new size rarely builds anything.
std::vector<Build> builds_for(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::f64:
    case Arithmetic::f32:
      return {{64, 32}, {32, 32}, {32, 16}, {16, 16}, {16, 8}};
    case Arithmetic::f16:
      return {{32, 192}, {16, 256}, {16, 192}, {16, 128}, {16, 64}};
    case Arithmetic::tf32:
      return {{16, 256},       {16, 192},       {16, 128},       {16, 64},
              {16, 256, true}, {16, 192, true}, {16, 128, true}, {16, 64, true}};
    case Arithmetic::tf32x3:
      return {{16, 128}, {16, 64}, {16, 128, true}, {16, 64, true}};
  }
  return {};
}

bool allows(std::size_t wish, std::size_t value) { return wish == 0 || wish == value; }

Divisor divisor_of(std::size_t value) {
  const auto shift = static_cast<uint>(std::bit_width(value - 1));
  return {static_cast<uint>(value), static_cast<uint>((((1ULL << shift) - value) << 32) / value + 1), shift};
}

// The copy engine is slow to fill lines outside the matrix with zeros, so a ragged edge takes small boxes.
uint box_lines_for(std::size_t size, uint extent) {
  if (size <= extent) return static_cast<uint>(size);
  uint lines = extent;
  while (lines % 16 == 0 && round_up(size, lines) - size > kMostOutsideLines) lines /= 2;
  return lines;
}

Factor factor_of(const Problem& problem, bool is_a, uint extent, std::size_t loads) {
  const Sizes& sizes = problem.sizes;
  const std::size_t size = is_a ? sizes.m : sizes.n;
  const bool along_k = is_a ? sizes.a_along_k : sizes.b_along_k;
  const bool is_batch = is_a ? sizes.a_is_batch : sizes.b_is_batch;
  const uint element = problem.input_bytes();
  const uint line = LINE_BYTES / element;
  std::size_t pitch = along_k ? sizes.k : size;
  // A single row is aligned whatever its length.
  if (!is_batch && (along_k ? size : sizes.k) == 1) pitch = round_up(pitch, kEngineAlignment / element);
  const auto alignment = static_cast<uint>(std::gcd(pitch * element, kEngineAlignment));
  const bool by_engine =
      alignment == kEngineAlignment && (loads == kLoadsByEngine || (loads == kLoadsMixed && pitch >= line));
  return {.batch_stride = is_batch ? size * sizes.k : 0,
          .pitch = static_cast<uint>(pitch),
          .along_k = along_k ? 1U : 0U,
          .size = static_cast<uint>(size),
          .extent = extent,
          .offset = 0,
          .lines = along_k ? extent : static_cast<uint>(round_up(extent, line)),
          .box_lines = along_k ? box_lines_for(size, extent) : line,
          .copy_bytes = by_engine ? BY_COPY_ENGINE : std::max(alignment, 4U)};
}

bool needs_refining(const Problem& problem, const Schedule& schedule) {
  switch (problem.arithmetic) {
    case Arithmetic::f16:
      return schedule.a.pitch % 2 != 0 || schedule.b.pitch % 2 != 0;
    case Arithmetic::tf32:
      return schedule.b.copy_bytes != BY_COPY_ENGINE || schedule.b.along_k == 0;
    case Arithmetic::tf32x3:
      return true;
    default:
      return false;
  }
}

// All but the dealing of the tiles.
Schedule tiling_of(const Problem& problem, const Build& build, uint warps_down, std::size_t loads) {
  const uint line = LINE_BYTES / problem.input_bytes();
  Schedule schedule{};
  Factor& a = schedule.a = factor_of(problem, !build.swaps_operands, warps_down * build.warp_rows, loads);
  Factor& b = schedule.b =
      factor_of(problem, build.swaps_operands, CONSUMER_WARPS / warps_down * build.warp_columns, loads);
  b.offset = a.lines * LINE_BYTES;
  schedule.stage_bytes =
      (a.lines + b.lines * (problem.arithmetic == Arithmetic::tf32x3 ? 2 : 1)) * LINE_BYTES;
  schedule.stages = std::min<uint>(RING_BYTES / schedule.stage_bytes, MOST_STAGES);
  schedule.refines = needs_refining(problem, schedule) ? 1 : 0;
  schedule.k = static_cast<uint>(problem.sizes.k);
  schedule.slices = static_cast<uint>(ceil_div(schedule.k, line));
  schedule.batch = static_cast<uint>(problem.sizes.batch);
  schedule.warps_down_log2 = std::countr_zero(warps_down);
  return schedule;
}

bool can_run(const Plan& plan) {
  const Schedule& schedule = plan.schedule;
  const bool all_by_engine =
      schedule.a.copy_bytes == BY_COPY_ENGINE && schedule.b.copy_bytes == BY_COPY_ENGINE;
  return std::max(plan.tile_m(), plan.tile_n()) <= kMostExtent &&
         (all_by_engine || !NEEDS_COPY_ENGINE(plan.build.warp_rows, plan.build.warp_columns));
}

// Returns how many there are.
std::size_t number_tiles(Schedule& schedule) {
  const std::size_t rows = schedule.a.extent;
  const std::size_t down = ceil_div(schedule.a.size, rows);
  const std::size_t across = ceil_div(schedule.b.size, schedule.b.extent);
  const std::size_t height = ceil_div(down, ceil_div(down * rows, kBandRows));
  if (schedule.batch * down * across <= INT32_MAX) {
    schedule.across = static_cast<uint>(across);
    schedule.matrix_tiles = divisor_of(down * across);
    schedule.band_tiles = divisor_of(height * across);
    schedule.band_height = divisor_of(height);
    schedule.last_band_height = divisor_of((down - 1) % height + 1);
  }
  return schedule.batch * down * across;
}

// Adds the ways to deal a plan's tiles: all whole, or with those after the last full wave shared.
void add_deals(std::vector<Plan>& plans, const Problem& problem, Plan whole) {
  const Wishes& wishes = problem.wishes;
  const std::size_t tiles = number_tiles(whole.schedule);
  if (tiles > INT32_MAX || problem.sizes.batch > INT32_MAX) return;
  const std::size_t wave = std::clamp<std::size_t>(problem.multiprocessors, 1, MOST_GROUPS);
  const std::size_t rest = tiles % wave;
  const std::size_t slices = whole.schedule.slices;
  whole.schedule.first_shared_tile = static_cast<uint>(tiles);
  whole.schedule.groups = static_cast<uint>(std::min(tiles, wave));
  whole.schedule.splits = divisor_of(1);
  const std::size_t before = plans.size();

  const auto share = [&](std::size_t splits, std::size_t quota, std::size_t helpers) {
    const std::size_t busy = rest * splits + helpers;
    if (quota >= slices || busy > (tiles < wave ? MOST_GROUPS : wave)) return;
    Plan plan = whole;
    plan.schedule.first_shared_tile = static_cast<uint>(tiles - rest);
    plan.schedule.shared_tiles = static_cast<uint>(rest);
    plan.schedule.splits = divisor_of(splits);
    plan.schedule.quota = static_cast<uint>(quota);
    plan.schedule.groups = static_cast<uint>(tiles < wave ? busy : wave);
    if (plan.partials() * problem.sum_bytes() <= problem.most_scratch_bytes) plans.push_back(plan);
  };
  const auto split_evenly = [&](std::size_t splits) {
    const std::size_t quota = ceil_div(slices, splits);
    share(ceil_div(slices, quota), quota, 0);
  };
  // A helper's turns, each with its own storing, take as long as an owner's one.
  const auto split_with_helpers = [&] {
    const std::size_t splits = wave / rest;
    const std::size_t helpers = wave % rest;
    if (helpers == 0) return;
    const std::size_t slices_to_store = problem.uses_wgmma() ? 6 : 4;
    const std::size_t turns = ceil_div(rest, helpers);
    const std::size_t quota = ceil_div(turns * slices + (turns - 1) * slices_to_store, turns * splits + 1);
    if (splits * quota < slices) share(splits, quota, helpers);
  };
  if (rest != 0 && wishes.splits != 0) split_evenly(wishes.splits);
  if (rest != 0 && wishes.splits == 0) split_with_helpers();
  if (rest != 0 && wishes.splits == 0 && wishes.helpers == 0) {
    for (std::size_t splits = std::min(wave / rest, slices); splits > 1; splits = splits * 2 / 3)
      split_evenly(splits);
  }
  if (plans.size() == before || (wishes.splits == 0 && wishes.helpers == 0)) plans.push_back(whole);
}

}  // namespace

std::vector<Plan> plans_for(const Problem& problem) {
  const Wishes& wishes = problem.wishes;
  std::vector<Plan> plans;
  for (const Build& build : builds_for(problem.arithmetic)) {
    // The four warps of a wgmma instruction are above each other.
    for (uint warps_down = problem.uses_wgmma() ? 4 : 1; warps_down <= CONSUMER_WARPS; warps_down *= 2) {
      std::optional<std::pair<uint, uint>> last_copies;
      for (const std::size_t loads : {kLoadsByEngine, kLoadsMixed, kLoadsByItems}) {
        const Plan plan{build, tiling_of(problem, build, warps_down, loads)};
        const std::pair copies{plan.schedule.a.copy_bytes, plan.schedule.b.copy_bytes};
        const bool repeats = wishes.loads == 0 && std::exchange(last_copies, copies) == copies;
        if (!repeats && can_run(plan) && allows(wishes.tile_m, plan.tile_m()) &&
            allows(wishes.tile_n, plan.tile_n()) && allows(wishes.loads, loads))
          add_deals(plans, problem, plan);
      }
    }
  }
  return plans;
}

Plan fastest_plan(const Problem& problem) {
  const std::vector<Plan> plans = plans_for(problem);
  if (plans.empty()) {
    throw UnsupportedError(
        "no kernel has this TILE_M, TILE_N and LOADS for these operands: 0 leaves each to polykern");
  }
  return std::ranges::min(plans, {}, [&](const Plan& plan) { return cycles_of(problem, plan); });
}

}  // namespace polykern::workloads::matmul::hopper
