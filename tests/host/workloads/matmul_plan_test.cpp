#include <doctest/doctest.h>

#include <cmath>
#include <polykern/error.hpp>
#include <set>

#include "host/workloads/matmul/hopper/plan.hpp"
#include "host/workloads/random.hpp"
#include "tests/support/errors.hpp"

// The plans for Hopper's kernels, which can be checked without a GPU.
namespace polykern::test {
namespace {

namespace hopper = workloads::matmul::hopper;
using hopper::Arithmetic;

constexpr std::array kArithmetics{Arithmetic::f64, Arithmetic::f32, Arithmetic::f16, Arithmetic::tf32,
                                  Arithmetic::tf32x3};

hopper::Problem random_problem(Arithmetic arithmetic, std::uint64_t seed, double longest) {
  const auto extent = [&](std::uint64_t index) {
    const auto drawn = static_cast<std::size_t>(std::pow(longest, random_real(seed, index, 0, 1)));
    return random_bits(seed, index + 3) % 2 == 0 ? drawn : round_up(drawn, 8);
  };
  const std::uint64_t bits = random_bits(seed, 6);
  hopper::Problem problem{.sizes = {.batch = bits % 4 == 0 ? 3U : 1U,
                                    .m = extent(0),
                                    .n = extent(1),
                                    .k = extent(2),
                                    .a_is_batch = bits % 4 == 0,
                                    .a_along_k = (bits & 4) != 0,
                                    .b_along_k = (bits & 8) != 0},
                          .arithmetic = arithmetic,
                          .multiprocessors = (bits & 16) != 0 ? 132U : 7U,
                          .most_scratch_bytes = (bits & 32) != 0 ? 64U << 20 : 1U << 20};
  problem.output_bytes = problem.input_bytes();
  return problem;
}

// Walks as the work-groups do. The segments of each tile must follow each other in the order of their
// sharers.
bool covers_every_slice_once(const hopper::Plan& plan) {
  const hopper::Schedule& schedule = plan.schedule;
  std::vector<std::vector<hopper::Segment>> of_tile(plan.tiles());
  for (hopper::uint group = 0; group < schedule.groups; ++group) {
    hopper::Walk walk = start_of_walk(schedule, group);
    for (hopper::Segment segment{}; next_segment(schedule, &walk, &segment);)
      of_tile.at(segment.tile).push_back(segment);
  }
  for (std::size_t tile = 0; tile < plan.tiles(); ++tile) {
    std::vector<hopper::Segment>& segments = of_tile[tile];
    const bool is_shared = tile >= schedule.first_shared_tile;
    if (segments.size() != (is_shared ? sharers_of(schedule) : 1)) return false;
    std::ranges::sort(segments, {}, &hopper::Segment::sharer);
    hopper::uint reached = 0;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      if (segments[i].begin != reached || segments[i].end <= reached ||
          (is_shared && segments[i].sharer != i))
        return false;
      reached = segments[i].end;
    }
    if (reached != schedule.slices) return false;
  }
  return true;
}

bool numbers_every_tile_once(const hopper::Plan& plan) {
  const hopper::Schedule& schedule = plan.schedule;
  const std::size_t down = ceil_div(schedule.a.size, schedule.a.extent);
  const std::size_t across = ceil_div(schedule.b.size, schedule.b.extent);
  std::vector<int> visits(schedule.batch * down * across);
  for (hopper::uint tile = 0; tile < plan.tiles(); ++tile) {
    const hopper::Position at = position_of(schedule, tile);
    if (at.row >= down || at.column >= across) return false;
    ++visits.at((at.matrix * down + at.row) * across + at.column);
  }
  return std::ranges::all_of(visits, [](int count) { return count == 1; });
}

bool fits_the_device(const hopper::Problem& problem, const hopper::Plan& plan) {
  const hopper::Schedule& schedule = plan.schedule;
  const auto fits_boxes = [](const hopper::Factor& factor) {
    return round_up(std::min(factor.extent, factor.size), factor.box_lines) <= factor.lines;
  };
  return plan.groups() <= problem.multiprocessors &&
         plan.partials() * problem.sum_bytes() <= problem.most_scratch_bytes && schedule.stages >= 2 &&
         schedule.stages * schedule.stage_bytes <= RING_BYTES && schedule.b.offset % SWIZZLE_PERIOD == 0 &&
         fits_boxes(schedule.a) && fits_boxes(schedule.b);
}

}  // namespace

TEST_CASE("every plan for Hopper does all the work once, within the device's limits") {
  std::size_t with_helpers = 0;
  for (const Arithmetic arithmetic : kArithmetics) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const hopper::Problem problem = random_problem(arithmetic, seed, 3000);
      const std::vector<hopper::Plan> plans = plans_for(problem);
      INFO(problem.sizes.m, " x ", problem.sizes.n, " x ", problem.sizes.k);
      REQUIRE_FALSE(plans.empty());
      CHECK(std::ranges::all_of(plans, covers_every_slice_once));
      CHECK(std::ranges::all_of(plans, numbers_every_tile_once));
      CHECK(std::ranges::all_of(plans, [&](const auto& plan) { return fits_the_device(problem, plan); }));
      with_helpers += std::ranges::count_if(plans, [](const auto& plan) {
        return plan.schedule.shared_tiles != 0 && sharers_of(plan.schedule) > plan.schedule.splits.value;
      });
    }
  }
  CHECK(with_helpers > 0);
}

TEST_CASE("any number of sizes need few programs on Hopper") {
  // Thin products take two more, and adding their splits another two.
  constexpr std::size_t kMostBuilds = 12 - 4;
  for (const Arithmetic arithmetic : kArithmetics) {
    std::set<hopper::Build> builds;
    for (std::uint64_t seed = 0; seed < 300; ++seed)
      builds.insert(fastest_plan(random_problem(arithmetic, seed, 65536)).build);
    CHECK(builds.size() > 1);
    CHECK(builds.size() <= kMostBuilds);
  }
}

TEST_CASE("the cost model splits k only where tiles are too few, and takes large tiles for a large product") {
  for (const Arithmetic arithmetic : kArithmetics) {
    hopper::Problem problem{.sizes = {.m = 64, .n = 64, .k = 100000},
                            .arithmetic = arithmetic,
                            .multiprocessors = 132,
                            .most_scratch_bytes = 64U << 20};
    problem.output_bytes = problem.input_bytes();
    CHECK(fastest_plan(problem).groups() > 64);
    problem.sizes = {.m = 64, .n = 64, .k = 32};
    CHECK(fastest_plan(problem).partials() == 0);
    problem.sizes = {.m = 10240, .n = 10240, .k = 10240};
    CHECK(fastest_plan(problem).tile_m() * fastest_plan(problem).tile_n() >= std::size_t{128} * 128);
    problem.wishes.tile_m = 100;
    check_refuses<UnsupportedError>([&] { fastest_plan(problem); }, {"TILE_M"});
  }
}

}  // namespace polykern::test
