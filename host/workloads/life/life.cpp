#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/dispatch/division.hpp"
#include "host/workloads/life/backends.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace life {
namespace {

// Below this many words, large tiles would leave much of a GPU idle.
constexpr std::size_t kSmallWords = std::size_t{1} << 19;
// A thinner strip would be mostly halo.
constexpr std::size_t kLeastStripRows = 64;

// Passes alternate between `end` and one spare board, in such a way that the last lands in `end`.
void run_passes(dispatch::Call& call, const Stepper& stepper, const Words& end, const Words& start,
                std::uint64_t generations) {
  const bool in_place = dispatch::same_array(end, start);
  std::size_t passes = std::max<std::size_t>(core::ceil_div(generations, stepper.depth), in_place ? 0 : 1);
  if (in_place) passes += passes % 2;
  const Words spare = dispatch::scratch(DType::u32, end.shape()).as<std::uint32_t>();
  call.in_steps(passes, 1, [&](std::size_t first, std::size_t last) {
    for (std::size_t pass = first; pass < last; ++pass) {
      const bool to_end = (passes - pass) % 2 == 1;
      const std::uint64_t share = generations / passes + (pass < generations % passes ? 1 : 0);
      stepper.pass(to_end ? end : spare, pass == 0 ? start : to_end ? spare : end, static_cast<int>(share));
    }
  });
}

}  // namespace

dispatch::Job job_for(const World& world, std::uint64_t generations) {
  return {.routine = "life",
          .type = DType::u32,
          .traits = {world.words() < kSmallWords ? "small" : "large"},
          .operations = 32 * static_cast<double>(world.words()) * static_cast<double>(generations),
          .streams = false};
}

std::size_t depth_of(const dispatch::Call& call) {
  const std::size_t depth = call.parameter("DEPTH");
  if (depth == 0 || depth > 32)
    throw UnsupportedError(fmt::format("DEPTH must be from 1 to 32, not {}", depth));
  return depth;
}

Blocking blocking_for(const dispatch::Call& call, const World& world) {
  constexpr std::size_t kMostWords = 142;  // BLOCK_WORDS and BLOCK_ROWS of kernels_cl/life/blocks.h
  constexpr std::size_t kMostRows = 256;
  const auto height = static_cast<std::size_t>(world.height);
  const std::size_t across = core::ceil_div(world.pitch(), kMostWords);
  const std::size_t down = std::max(core::ceil_div(height, kMostRows),
                                    std::min(core::ceil_div(call.info().compute_units, across), height / 64));
  const std::size_t words = std::min(kMostWords, world.pitch());
  const std::size_t rows = core::ceil_div(height, down);
  return {static_cast<int>(words), static_cast<int>(rows), across * core::ceil_div(height, rows)};
}

void advance(const Team& team, const World& world, const Words& end, const Words& start,
             std::uint64_t generations, const CallOptions& options, std::uint64_t* population) {
  dispatch::Job job = job_for(world, generations);
  job.operands = {{end, Access::out}, {start, Access::in}};
  job.scratch_bytes = end.size_bytes();
  dispatch::run(team, job, options, [&](dispatch::Call& call, const dispatch::Piece&) {
    const Stepper stepper = call.info().runs_kernels()  ? kernel_stepper(call, world)
                            : call.variant() == "plain" ? plain_stepper(call, world)
                                                        : simd_stepper(call, world);
    run_passes(call, stepper, end, start, generations);
    if (population == nullptr) return;
    if (call.info().runs_kernels()) {
      *population = count_on_device(call, end);
    } else {
      call.on_host([&] { *population = count_on_host(end); });
    }
  });
}

}  // namespace life

std::uint64_t life_into(const Team& team, const LifeBoard& end, const LifeBoard& start,
                        std::uint64_t generations, const LifeOptions& options) {
  if (end.width() != start.width() || end.height() != start.height()) {
    throw InputError(fmt::format("life needs boards of one size, not {}x{} and {}x{}", end.width(),
                                 end.height(), start.width(), start.height()));
  }
  if ((options.rule.birth | options.rule.survival) >> 9 != 0)
    throw InputError("the rule counts more than the 8 neighbours that a cell has");
  const life::World world(start, options);
  dispatch::Job strips = life::job_for(world, generations);
  strips.units = start.height() / life::kLeastStripRows;
  const dispatch::Plan plan = dispatch::plan(team, strips);
  if (plan.devices.size() == 1 || generations == 0) {
    std::uint64_t population = 0;
    life::advance(team, world, end.words(), start.words(), generations, options.call, &population);
    return population;
  }

  dispatch::require_access({{end.words(), Access::out}, {start.words(), Access::in}});
  const double began = core::now();
  Report report{.device = team.id(), .notes = plan.notes};
  for (const Device& member : team.members()) report.shares.push_back({member.info().id});
  life::advance_in_strips(plan.devices, world, end.words(), start.words(), generations, options.call, report);
  const std::uint64_t population = life::count_on_host(end.words());
  report.total_seconds = core::now() - began;
  if (options.call.report != nullptr) {
    *options.call.report = std::move(report);
  } else {
    for (const std::string& note : report.notes) core::log(LogLevel::warning, "{}", note);
  }
  return population;
}

}  // namespace polykern
