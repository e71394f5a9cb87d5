// How the kernels of kernels_cl/arrays/gpu_*.cl divide their work.
#include <bit>

#include "host/arrays/device/launcher.hpp"
#include "host/workloads/builtin.hpp"

namespace polykern::arrays {
namespace {

// The terms that one work-item adds in a row, which bounds the rounding of a long sum.
constexpr std::size_t kLongestRun = 1024;

// Short spans, so that the last work-groups of a selection do not leave the device half idle.
constexpr std::size_t kCompactWaves = 16;

std::uint32_t bits_for(std::size_t count, std::size_t most) {
  return std::bit_width(std::clamp<std::size_t>(count, 1, most) - 1);
}

struct Grid {
  explicit Grid(const Call& of_call) : call(of_call), group(call.parameter("GROUP")) {
    if (!std::has_single_bit(group) || group < 64 || group > 1024)
      throw UnsupportedError("GROUP must be a power of two from 64 to 1024");
  }

  std::size_t wanted_groups() const {
    return std::max<std::size_t>(call.info().compute_units * call.parameter("GROUPS_PER_UNIT"), 1);
  }
  Range of_groups(std::size_t groups) const { return {.global = groups * group, .local = group}; }
  Range of_items(std::size_t items) const { return of_groups(ceil_div(items, group)); }
  /// How many times the device has room for that many work-items.
  std::size_t room_for(std::size_t items) const { return wanted_groups() * group / items; }
  /// Elements for each work-group, in whole tiles of four packs for each work-item.
  std::size_t span_of(std::size_t count, std::size_t lanes) const {
    return round_up(ceil_div(count, wanted_groups()), 4 * group * lanes);
  }

  const Call& call;
  std::size_t group;
};

// A work-group as `across` neighbouring columns, times a crew that shares their terms.
struct Seating {
  Seating(const Grid& grid, std::size_t columns, std::size_t wanted_crew) {
    constexpr std::size_t kCoalesced = 32;
    crew_bits = bits_for(wanted_crew, grid.group >> bits_for(columns, kCoalesced));
    across_bits = bits_for(columns, grid.group >> crew_bits);
    bands = ceil_div(columns, std::size_t{1} << across_bits);
  }
  std::size_t items_per_task() const { return bands << (across_bits + crew_bits); }
  Range range(const Grid& grid, std::size_t tasks) const {
    return grid.of_groups(bands * ceil_div(tasks << (across_bits + crew_bits), grid.group));
  }

  std::uint32_t crew_bits;
  std::uint32_t across_bits;
  std::size_t bands;
};

class GpuEngine final : public Engine {
 public:
  void map(Call& call, const Program& program, const Target& target) const override {
    const Grid grid(call);
    const bool writes_view = program.result_count == 1;
    const Launcher launcher(call, program, {"arrays/gpu_map", target.array.dtype(), writes_view}, grid.group);
    Argument to(target.array, target.access);
    if (writes_view && program.rank > 1) {
      const std::size_t width = launcher.shaping().tile_columns;
      if (!std::has_single_bit(width)) throw UnsupportedError("TILE_WIDTH must be a power of two");
      const Tiling tiling = Tiling::tiles(program, width, grid.group / width * launcher.shaping().item_rows);
      const bool fills_tiles =
          4 * tiling.width >= tiling.tile_width && 4 * tiling.height >= tiling.tile_height;
      if (fills_tiles && (!launcher.is_aligned() || has_transposed_input(program))) {
        return launcher.launch(launcher.kernel("map_tiles"), grid.of_groups(tiling.count(program)),
                               std::move(to), static_cast<std::uint32_t>(tiling.across()),
                               static_cast<std::uint32_t>(tiling.down()));
      }
    }
    launcher.launch(launcher.kernel("map"), grid.of_items(ceil_div(program.count, launcher.shaping().lanes)),
                    to);
  }

  void reduce(Call& call, const Program& program, const Folding& folding,
              const AnyArray& result) const override {
    const Grid grid(call);
    Launcher launcher(call, program,
                      {.file = "arrays/gpu_reduce", .output = result.dtype(), .folding = &folding},
                      grid.group);
    const bool has_rows = folding.inner == 1;
    if (!has_rows || folding.outer > 1) launcher.require_packs_at(has_rows ? folding.terms : folding.inner);
    const std::size_t lanes = launcher.shaping().lanes;
    const std::size_t term_lanes = has_rows ? lanes : 1;
    const std::size_t column_lanes = !has_rows && launcher.is_aligned() ? lanes : 1;
    // A member of a crew has enough loads to keep in flight, and only then are the terms split.
    const std::size_t least_terms = call.parameter("MEMBER_PACKS") * term_lanes;
    const Seating seating(grid, folding.inner / column_lanes,
                          std::bit_floor(folding.terms / std::max<std::size_t>(least_terms, 1)));
    const std::size_t grain = term_lanes << seating.crew_bits;
    const std::size_t to_fill_device =
        std::min(grid.room_for(folding.outer * seating.items_per_task()), folding.terms / (8 * grain));
    const Box box(folding, std::max(to_fill_device, ceil_div(folding.terms, kLongestRun * grain)), grain);

    const Kernel kernel = launcher.kernel(has_rows ? "reduce_rows" : "reduce_columns");
    const std::optional<Kernel> finish =
        box.splits == 1 ? std::nullopt : std::optional(launcher.kernel("finish"));
    const AnyArray totals = launcher.totals_for(box);
    const Argument to_result = finish ? null_pointer() : out(result);
    const Argument to_totals = finish ? out(totals) : null_pointer();
    const Range range = seating.range(grid, box.outer * box.splits);
    if (has_rows) {
      launcher.launch(kernel, range, to_result, to_totals, box, launcher.divisor(), seating.crew_bits);
    } else {
      launcher.launch(kernel, range, to_result, to_totals, box, launcher.divisor(), seating.crew_bits,
                      seating.across_bits);
    }
    if (!finish) return;
    const Seating last(grid, box.inner, box.splits);
    call.launch(*finish, last.range(grid, box.outer), out(result), in(totals), box, launcher.divisor(),
                last.crew_bits, last.across_bits);
  }

  void scan(Call& call, const Program& program, const Folding& folding,
            const AnyArray& result) const override {
    const Grid grid(call);
    Launcher launcher(
        call, program,
        {.file = "arrays/gpu_scan", .output = result.dtype(), .folding = &folding, .scans = true},
        grid.group);
    const Shaping& shaping = launcher.shaping();
    if (const std::size_t tile = grid.group * shaping.item_packs * shaping.lanes;
        shaping.uses_warps && folding.inner == 1 && folding.terms > tile / 2) {
      if (folding.outer > 1) launcher.require_packs_at(folding.terms);
      const auto tiles = static_cast<std::uint32_t>(ceil_div(folding.terms, tile));
      const std::uint32_t posts = tiles + tiles / 31 + 8;
      const AnyArray board =
          scratch(DType::u64, {1 + folding.outer * posts * total_bytes(program, folding) / 4});
      return launcher.launch(launcher.kernel("scan_rows"), grid.of_groups(folding.outer * tiles), out(result),
                             inout(board), std::uint64_t{folding.terms}, tiles, posts);
    }
    const Kernel kernel = launcher.kernel("scan");
    const std::size_t columns = folding.outer * folding.inner;
    // Where there are many neighbouring columns, a work-item takes one alone.
    const bool is_alone = folding.inner >= 8 && columns >= 4 * grid.group;
    const std::uint32_t crew_bits =
        is_alone ? 0 : bits_for(ceil_div(folding.terms, shaping.item_terms), grid.group);
    // A crew adds up the earlier splits itself, and counts terms in 32 bits.
    const std::size_t to_fill_device =
        std::min(grid.room_for(columns << crew_bits), std::size_t{64} << crew_bits);
    const Box box(folding, std::max(to_fill_device, ceil_div(folding.terms, std::size_t{1} << 30)),
                  shaping.item_terms << crew_bits);
    const Range range = grid.of_items(columns * box.splits << crew_bits);
    const AnyArray totals = launcher.totals_for(box);
    if (box.splits > 1) launcher.launch(kernel, range, null_pointer(), out(totals), box, crew_bits, 0);
    launcher.launch(kernel, range, out(result), in(totals), box, crew_bits, 1);
  }

  AnyArray compact(Call& call, const Program& program,
                   const std::function<AnyArray(std::size_t)>& allocate) const override {
    const Grid grid(call);
    const Launcher launcher(call, program, {"arrays/gpu_compact", program.result(0).type}, grid.group);
    const std::size_t span = grid.span_of(ceil_div(program.count, kCompactWaves), launcher.shaping().lanes);
    return compact_spans(call, launcher, ceil_div(program.count, span), span, grid.group, allocate);
  }

  AnyArray count(Call& call, const Program& program, std::size_t bins) const override {
    const Grid grid(call);
    const Launcher launcher(call, program, {"arrays/gpu_count", DType::u8}, grid.group);
    const std::uint64_t span =
        std::min(grid.span_of(program.count, launcher.shaping().lanes), std::size_t{1} << 31);
    AnyArray table = scratch(DType::i64, {bins + 1});
    launcher.launch(launcher.kernel("count"), grid.of_groups(ceil_div(program.count, span)), inout(table),
                    std::uint64_t{bins}, span);
    return table;
  }
};

}  // namespace

const Engine& gpu_engine() {
  static constexpr GpuEngine kEngine;
  return kEngine;
}

void sort_short_rows(Call& call, const Program& keys, std::size_t row_length, const AnyArray& order) {
  const Grid grid(call);
  const Launcher launcher(call, keys, {"arrays/gpu_sort", DType::i64}, grid.group);
  const std::uint64_t rows = keys.count / row_length;
  const std::uint32_t padded_bits = bits_for(row_length, kShortRow);
  launcher.launch(launcher.kernel("sort_rows"), grid.of_groups(ceil_div(rows, kShortRow >> padded_bits)),
                  out(order), rows, static_cast<std::uint32_t>(row_length), padded_bits);
}

}  // namespace polykern::arrays
