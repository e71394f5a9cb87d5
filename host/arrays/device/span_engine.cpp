// How the kernels of kernels_cl/arrays/span_*.cl divide their work.
#include "host/arrays/device/launcher.hpp"
#include "host/workloads/builtin.hpp"

namespace polykern::arrays {
namespace {

// Work-items that each take a batch of tasks. On a CPU each is a work-group, and so a turn of a thread.
struct Batches {
  Batches(const Call& call, const Kernel& kernel, std::size_t task_count, std::size_t task_size)
      : tasks(task_count) {
    constexpr std::size_t kElementsPerTurn = 32768;
    const bool takes_turns = call.info().type == DeviceType::cpu && !core::is_llvmpipe(call.info());
    batch = takes_turns ? ceil_div(kElementsPerTurn, task_size) : 1;
    const std::size_t group = takes_turns ? 1 : call.group_size(kernel, 64);
    range = {.global = round_up(ceil_div(tasks, batch), group), .local = group};
    require_short_loops(call, batch * task_size);
  }

  std::uint64_t tasks;
  std::uint64_t batch;
  Range range;
};

// Elements for each work-item where there should be few of those, each with a count or a table of its own.
std::size_t long_span(const Call& call, std::size_t count, std::size_t least) {
  return std::min(count, std::max(least, ceil_div(count, 8 * std::max(call.info().compute_units, 1U))));
}

class SpanEngine final : public Engine {
 public:
  void map(Call& call, const Program& program, const Target& target) const override {
    const bool writes_view = program.result_count == 1;
    const Launcher launcher(call, program, {"arrays/span_map", target.array.dtype(), writes_view});
    const Kernel kernel = launcher.kernel("map");
    const bool is_plain = launcher.shaping().lanes == 1;
    const Tiling tiling = is_plain                        ? Tiling::spans(program, 1)
                          : has_transposed_input(program) ? Tiling::tiles(program, 16, 256)
                                                          : Tiling::spans(program, 32768);
    const Batches batches(
        call, kernel, tiling.count(program),
        std::min(tiling.width, tiling.tile_width) * std::min(tiling.height, tiling.tile_height));
    launcher.launch(kernel, batches.range, Argument(target.array, target.access), tiling, batches.tasks,
                    batches.batch, std::int32_t{outgrows_cache(call, program, target)});
  }

  void reduce(Call& call, const Program& program, const Folding& folding,
              const AnyArray& result) const override {
    // The terms that one lane adds in a row, which bounds the rounding of a long sum.
    constexpr std::size_t kLaneTerms = 512;
    const Launcher launcher(call, program,
                            {.file = "arrays/span_fold", .output = result.dtype(), .folding = &folding});
    const Shaping& shaping = launcher.shaping();
    const std::size_t grain = folding.inner == 1 ? shaping.lanes : 1;
    const Box box(folding, ceil_div(folding.terms, kLaneTerms * grain), grain);
    const Kernel kernel = launcher.kernel("reduce");
    const Batches batches = bands_of(call, kernel, box, shaping);
    if (box.splits == 1)
      return launcher.launch(kernel, batches.range, out(result), null_pointer(), box, launcher.divisor(),
                             batches.tasks, batches.batch);
    const Kernel finish = launcher.kernel("finish");
    const Batches last(call, finish, result.size(), box.splits);
    const AnyArray totals = launcher.totals_for(box);
    launcher.launch(kernel, batches.range, null_pointer(), out(totals), box, launcher.divisor(),
                    batches.tasks, batches.batch);
    call.launch(finish, last.range, out(result), in(totals), box, launcher.divisor(), last.tasks, last.batch);
  }

  void scan(Call& call, const Program& program, const Folding& folding,
            const AnyArray& result) const override {
    const Launcher launcher(
        call, program,
        {.file = "arrays/span_fold", .output = result.dtype(), .folding = &folding, .scans = true});
    const Shaping& shaping = launcher.shaping();
    const Box box(folding, scan_splits(folding, shaping.band), shaping.lanes);
    const Kernel kernel = launcher.kernel("scan");
    const Batches batches = bands_of(call, kernel, box, shaping);
    const AnyArray totals = launcher.totals_for(box);
    const std::uint32_t period = scan_period(box.span, folding.inner == 1 ? shaping.lanes : 1);
    if (box.splits > 1)
      launcher.launch(kernel, batches.range, null_pointer(), out(totals), box, period, 0, batches.tasks,
                      batches.batch);
    launcher.launch(kernel, batches.range, out(result), in(totals), box, period, 1, batches.tasks,
                    batches.batch);
  }

  AnyArray compact(Call& call, const Program& program,
                   const std::function<AnyArray(std::size_t)>& allocate) const override {
    const Launcher launcher(call, program, {"arrays/span_compact", program.result(0).type});
    const std::size_t span = long_span(call, program.count, 4096);
    require_short_loops(call, span);
    return compact_spans(call, launcher, ceil_div(program.count, span), span, 1, allocate);
  }

  AnyArray count(Call& call, const Program& program, std::size_t bins) const override {
    const Launcher launcher(call, program, {"arrays/span_count", DType::i64});
    const std::uint64_t span = long_span(call, program.count, 4 * bins);
    require_short_loops(call, span + bins);
    AnyArray tables = temporary(DType::i64, {ceil_div(program.count, span), bins + 1});
    launcher.launch(launcher.kernel("count"), {.global = tables.shape()[0], .local = 1}, out(tables),
                    std::uint64_t{bins}, span);
    return tables;
  }

 private:
  static Batches bands_of(const Call& call, const Kernel& kernel, const Box& box, const Shaping& shaping) {
    return {call, kernel, box.outer * box.splits * ceil_div(box.inner, shaping.band),
            box.span * std::min(box.inner, shaping.band)};
  }
};

}  // namespace

const Engine& span_engine() {
  static constexpr SpanEngine kEngine;
  return kEngine;
}

}  // namespace polykern::arrays
