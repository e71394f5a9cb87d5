#include <cmath>

#include "host/workloads/life/backends.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/log.hpp"

namespace polykern {
namespace workloads::life {
namespace {

// Below this many words, large tiles would leave much of a GPU idle.
constexpr std::size_t kSmallWords = std::size_t{1} << 19;
// As in kernels_cl/life/blocks.h.
constexpr std::size_t kBlockWords = 142;
constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kMostDepth = 32;

// Passes alternate between `end` and one spare board, so that the last writes `end`. A `call` paces them.
void run_passes(Call* call, const Stepper& stepper, const Words& end, const Words& start,
                std::uint64_t generations) {
  const bool in_place = same_array(end, start);
  std::size_t passes = std::max<std::size_t>(ceil_div(generations, stepper.depth), in_place ? 0 : 1);
  if (in_place) passes += passes % 2;
  const Words spare = scratch(DType::u32, end.shape()).as<std::uint32_t>();
  const auto step = [&](std::size_t first, std::size_t last) {
    for (std::size_t pass = first; pass < last; ++pass) {
      const bool to_end = (passes - pass) % 2 == 1;
      const std::uint64_t share = generations / passes + (pass < generations % passes ? 1 : 0);
      stepper.pass(to_end ? end : spare, pass == 0 ? start : to_end ? spare : end, static_cast<int>(share));
    }
  };
  call != nullptr ? call->in_steps(passes, 1, step) : step(0, passes);
}

Stepper stepper_for(Call& call, const World& world) {
  if (call.info().runs_kernels()) return kernel_stepper(call, world);
  return call.variant() == "plain" ? plain_stepper(call, world) : simd_stepper(call, world);
}

// Advances a strip with its halos, and leaves the strip's own rows in the piece's output.
void advance_strip(Call& call, const World& world, const Piece& piece, std::size_t generations) {
  const Halo halo = piece.halo(1);
  const Words strip = piece[1].as<std::uint32_t>();
  const Stepper stepper = stepper_for(call, world.with_height(piece.size() + halo.size()));
  if (stepper.partial_pass && generations <= stepper.depth) {
    return stepper.partial_pass(piece[0].as<std::uint32_t>(), strip, static_cast<int>(generations),
                                static_cast<int>(halo.before));
  }
  const Words result = scratch(DType::u32, strip.shape()).as<std::uint32_t>();
  run_passes(&call, stepper, result, strip, generations);
  copy_words(call, out(piece[0]), 0, result, halo.before * world.pitch(), piece[0].size());
}

// One round on a team. A piece is a strip of rows, with a halo as deep as the round has generations.
Job round_job(const World& world, std::size_t grain, const Words& next, const Words& board, int generations) {
  const Halo halo(generations, world.dead_edges ? Halo::Edges::clip : Halo::Edges::wrap);
  const std::size_t scratch_row = 2 * world.pitch() * sizeof(std::uint32_t);  // the result and the spare
  return {.type = DType::u32,
          .traits = job_for(world.with_height(grain), generations).traits,
          .operations = job_for(world, generations).operations,
          .units = static_cast<std::size_t>(world.height),
          .grain = grain,
          .operands = {out(next, world.pitch()), in(board, world.pitch(), halo)},
          .scratch_bytes = halo.size() * scratch_row,
          .scratch_bytes_per_unit = scratch_row};
}

// CPUs read their neighbours' rows where they lie. So a round is one pass, which computes no row twice, and
// a strip can be as short as a block.
bool has_only_cpus(const Team& team) {
  return std::ranges::all_of(team.members(),
                             [](const Device& device) { return device.info().type == DeviceType::cpu; });
}

// With a GPU, halos add a sixteenth to a strip's work. A discrete GPU also uploads and downloads the strip in
// each round, so there the depth minimises the two overheads together: 2 * depth / rows +
// kTransferGenerations / depth.
std::size_t halo_depth(const Team& team, std::size_t rows) {
  constexpr double kTransferGenerations = 200;  // computed in the time that a row crosses PCIe and back
  if (has_only_cpus(team)) return std::min(kMostDepth, rows / 4);
  const auto is_discrete = [](const Device& device) { return !device.info().unified_memory; };
  const std::size_t wanted =
      std::ranges::any_of(team.members(), is_discrete)
          ? static_cast<std::size_t>(std::sqrt(kTransferGenerations * static_cast<double>(rows) / 2))
          : rows / 32;
  return std::min(std::clamp<std::size_t>(wanted / 32 * 32, 32, 1024), rows / 4);
}

// The least height of a strip, or nothing if the team would not share the board. Where halos cost work, two
// strips for each member are enough to balance.
std::optional<std::size_t> strip_rows(const Team& team, const World& world, const Words& end,
                                      const Words& start, std::uint64_t generations,
                                      const CallOptions& options) {
  if (generations == 0 || team.members().size() == 1) return std::nullopt;
  std::size_t tallest = std::max<std::size_t>(ceil_div(world.height, 2 * team.members().size()), 64);
  if (has_only_cpus(team)) tallest = std::min(tallest, kBlockRows);
  for (std::size_t rows = tallest; rows >= 4; rows /= 2) {
    Job whole_run = round_job(world, rows, end, start, static_cast<int>(halo_depth(team, rows)));
    whole_run.operations = job_for(world, generations).operations;
    try {
      if (routine().members(team, whole_run, options).size() == 1) return std::nullopt;
      return rows;
    } catch (const OutOfMemoryError&) {
      continue;  // no member can hold a strip this tall
    }
  }
  return std::nullopt;
}

// Returns nothing, with no work done, if only one member would take part: it can keep the board resident.
std::optional<Report> advance_in_rounds(const Team& team, const World& world, const Words& end,
                                        const Words& start, std::uint64_t generations,
                                        const CallOptions& options) {
  const std::optional<std::size_t> grain = strip_rows(team, world, end, start, generations, options);
  if (!grain) return std::nullopt;

  require_access({out(end), in(start)});
  Report total;
  double done = 0;
  const auto round = [&](const Words& next, const Words& board, int count) {
    const auto body = [&](Call& call, const Piece& piece) { advance_strip(call, world, piece, count); };
    Report report;
    routine().run(team, round_job(world, *grain, next, board, count),
                  {options.variant, options.parameters, options.stop, nullptr, &report}, body);
    accumulate(total, report);
    if (options.progress) options.progress((done += count) / static_cast<double>(generations));
  };
  run_passes(nullptr, {halo_depth(team, *grain), round}, end, start, generations);
  return total;
}

}  // namespace

Job job_for(const World& world, std::uint64_t generations) {
  return {.type = DType::u32,
          .traits = {world.words() < kSmallWords ? "small" : "large"},
          .operations = 32 * static_cast<double>(world.words()) * static_cast<double>(generations),
          .streams = false};
}

std::size_t depth_of(const Call& call) {
  const std::size_t depth = call.parameter("DEPTH");
  if (depth == 0 || depth > kMostDepth)
    throw UnsupportedError(fmt::format("DEPTH must be from 1 to 32, not {}", depth));
  return depth;
}

Stepper block_stepper(const Call& call, const World& world, const BlockPass& pass) {
  const auto partial_pass = [&call, world, pass](const Words& next, const Words& board, int generations,
                                                 int first_row) {
    const std::size_t height = next.size() / world.pitch();
    const std::size_t across = ceil_div(world.pitch(), kBlockWords);
    const std::size_t down = std::max(ceil_div(height, kBlockRows),
                                      std::min(ceil_div(call.info().compute_units, across), height / 64));
    const std::size_t rows = ceil_div(height, down);
    pass(next, board, generations,
         {.words = static_cast<int>(std::min(kBlockWords, world.pitch())),
          .rows = static_cast<int>(rows),
          .first_row = first_row,
          .end_row = first_row + static_cast<int>(height),
          .count = across * ceil_div(height, rows)});
  };
  return {depth_of(call),
          [=](const Words& next, const Words& board, int generations) {
            partial_pass(next, board, generations, 0);
          },
          partial_pass};
}

void advance(const Team& team, const World& world, const Words& end, const Words& start,
             std::uint64_t generations, const CallOptions& options, std::uint64_t* population) {
  Job job = job_for(world, generations);
  job.operands = {{end, Access::out}, {start, Access::in}};
  job.scratch_bytes = end.size_bytes();
  routine().run(team, job, options, [&](Call& call, const Piece&) {
    run_passes(&call, stepper_for(call, world), end, start, generations);
    if (population == nullptr) return;
    if (call.info().runs_kernels()) {
      *population = count_on_device(call, end);
    } else {
      const auto count = call.variant() == "plain" ? count_on_host : count_in_vectors;
      call.on_host([&] { *population = count(end.read()); });
    }
  });
}

}  // namespace workloads::life

std::uint64_t life_into(const Team& team, const LifeBoard& end, const LifeBoard& start,
                        std::uint64_t generations, const LifeOptions& options) {
  if (end.width() != start.width() || end.height() != start.height()) {
    throw InputError(fmt::format("life needs boards of one size, not {}x{} and {}x{}", end.width(),
                                 end.height(), start.width(), start.height()));
  }
  if ((options.rule.birth | options.rule.survival) >> 9 != 0)
    throw InputError("the rule counts more than the 8 neighbours that a cell has");
  const workloads::life::World world(start, options);
  const double began = core::now();
  auto report =
      workloads::life::advance_in_rounds(team, world, end.words(), start.words(), generations, options.call);
  std::uint64_t population = 0;
  if (!report) {
    workloads::life::advance(team, world, end.words(), start.words(), generations, options.call, &population);
    return population;
  }
  population = workloads::life::count_in_vectors(end.words().read());
  report->total_seconds = core::now() - began;
  if (options.call.report != nullptr) {
    *options.call.report = std::move(*report);
  } else {
    core::warn_once(report->notes);
  }
  return population;
}

}  // namespace polykern
