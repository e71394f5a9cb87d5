// The time of a plan. Consumers, producers, L2 and DRAM work side by side, so the slowest of them decides.
//
// The constants are cycles of an H100, each for one of what its name says. They are a least-squares fit to
// the times of about 20 plans for each of 1,600 random products. They need only rank the plans of one
// product.
#include <array>
#include <cmath>
#include <numeric>

#include "host/workloads/matmul/hopper/plan.hpp"

namespace polykern::workloads::matmul::hopper {
namespace {

constexpr double kLaunch = 7000;
constexpr double kWritingMaps = 630;

// The consumers, for a slice.
constexpr double kDmmaSlice = 170;  // the least, however small the tile
constexpr double kDmmaProduct = 0.0071;
constexpr double kWidening = 0.047;  // of an f32 to f64
constexpr double kF16Slice = 390;    // likewise the least
constexpr double kWgmmaSum = 0.033;
constexpr double kTf32Slice = 460;
constexpr double kTf32x3Sum = 0.091;

// The producers, for a slice.
constexpr double kEngineSlice = 110;
constexpr double kEngineBox = 23;
constexpr double kEngineLine = 0.041;
constexpr double kEngineSplitSector = 0.13;  // a line that starts inside a sector
constexpr double kEnginePaddedLine = 0.34;   // a line that ends in zeros
constexpr double kItemsFactor = 250;
constexpr double kItemsLine = 1.3;
constexpr double kItemsCopy = 0.13;
constexpr double kItemsEdge = 21;  // a factor with a partial block
constexpr double kShiftedLine = 4.3;
constexpr double kRefining = 610;
constexpr double kRoundedBlock = 420;  // one for each producer warp
constexpr double kTransposedBlock = 500;

// For a tile.
constexpr double kProducerTile = 550;
constexpr double kPatch = 680;  // 16 x 128 bytes of sums, from each warp
constexpr double kUnalignedPatch = 920;
constexpr double kHalfPatch = 310;

// For a shared tile.
constexpr double kMeeting = 3600;
constexpr double kAddedByte = 0.042;
constexpr double kAddedSharer = 17;
constexpr double kHelperTurn = 260;

// For the whole device.
constexpr double kL2Line = 0.014;
constexpr double kL2Straddle = 0.011;  // a line that lies across two of the cache's
constexpr double kL2SplitSector = 0.028;
constexpr double kHotRequest = 1.5;  // for a line that others ask for too
constexpr double kDramByte = 0.00061;
constexpr double kRereadByte = 0.0005;  // that is still in L2
constexpr double kWrittenByte = 0.00058;
constexpr double kPartialByte = 0.0031;
constexpr double kSplitByPatches = 0.043;  // a sector that two patches share
constexpr double kSplitByTiles = 0.031;    // a sector that two tiles share

// Not cycles.
constexpr double kCacheBytes = 12e6;  // of operands that stay in L2 from call to call
constexpr double kBurst = 0.23;       // the share of C's writing that the consumers wait for
constexpr double kOverlap = 2.6;      // the norm that side_by_side takes

// Parts that take about as long as each other also get in each other's way.
double side_by_side(auto... times) { return std::pow((std::pow(times, kOverlap) + ...), 1 / kOverlap); }

// The share of a matrix's rows that do not start on a multiple of `bytes`.
double misaligned_share(std::size_t pitch_bytes, std::size_t bytes) {
  return 1 - static_cast<double>(std::gcd(pitch_bytes, bytes)) / static_cast<double>(bytes);
}

double rounded_up(std::size_t count, std::size_t unit) { return static_cast<double>(round_up(count, unit)); }
double units_in(std::size_t count, std::size_t unit) { return static_cast<double>(ceil_div(count, unit)); }

class Model {
 public:
  Model(const Problem& problem, const Plan& plan)
      : problem_(problem),
        build_(plan.build),
        schedule_(plan.schedule),
        line_(LINE_BYTES / problem.input_bytes()) {}

  double multiplying() const {
    const uint warp_rows = problem_.uses_wgmma() ? 4 * build_.warp_rows : build_.warp_rows;
    // Warps, or warpgroups, that have some of the matrix.
    const double teams =
        units_in(outers(schedule_.a), warp_rows) * units_in(outers(schedule_.b), build_.warp_columns);
    const double sums = warp_rows * build_.warp_columns;
    if (problem_.arithmetic == Arithmetic::f16) return side_by_side(kF16Slice, teams * sums * kWgmmaSum);
    if (problem_.arithmetic == Arithmetic::tf32) return side_by_side(kTf32Slice, teams * sums * kWgmmaSum);
    if (problem_.arithmetic == Arithmetic::tf32x3) return kTf32Slice + teams * sums * kTf32x3Sum;
    const bool widens = problem_.arithmetic == Arithmetic::f32;
    const double depth = widens ? std::min<double>(line_, rounded_up(schedule_.k, 8)) : line_;
    const double values = (warp_rows + build_.warp_columns) * depth;
    const double turns = 4 * warps_on_busiest_core();
    return side_by_side(turns * sums * depth * kDmmaProduct,
                        kDmmaSlice + (widens ? values * turns * kWidening : 0));
  }

  double producing() const {
    double by_engine = 0;
    double by_items = 0;
    for (const Factor& factor : {schedule_.a, schedule_.b}) {
      if (factor.copy_bytes == BY_COPY_ENGINE) {
        const std::size_t pitch = std::size_t{factor.pitch} * problem_.input_bytes();
        const double boxes = units_in(outers(factor), factor.box_lines);
        const bool is_padded = schedule_.k < line_ || (factor.along_k == 0 && factor.size < line_);
        const double line =
            is_padded ? kEnginePaddedLine : kEngineLine + kEngineSplitSector * misaligned_share(pitch, 32);
        by_engine += boxes * (kEngineBox + factor.box_lines * line);
        continue;
      }
      const double lines = rounded_up(outers(factor), line_);
      const bool has_edge = outers(factor) % line_ != 0 || schedule_.k < line_;
      by_items += kItemsFactor + (has_edge ? kItemsEdge : 0) +
                  lines * (kItemsLine + kItemsCopy * LINE_BYTES / factor.copy_bytes);
      if (problem_.arithmetic == Arithmetic::f16 && factor.pitch % 2 != 0) by_items += lines * kShiftedLine;
    }
    if (schedule_.refines != 0) by_items += kRefining;
    if (schedule_.refines != 0 && problem_.arithmetic != Arithmetic::f16)
      by_items += units_in(outers(schedule_.b), 4 * line_) *
                  (schedule_.b.along_k != 0 ? kRoundedBlock : kTransposedBlock);
    return side_by_side(kEngineSlice + by_engine, by_items);
  }

  // One work-group's share of L2's time for a slice.
  double reading_l2() const {
    double cycles = 0;
    for (const Factor& factor : {schedule_.a, schedule_.b}) {
      const std::size_t pitch = std::size_t{factor.pitch} * problem_.input_bytes();
      const double lines = average(factor) * std::min(schedule_.k, line_) / line_;
      cycles += lines * (kL2Line + kL2Straddle * misaligned_share(pitch, LINE_BYTES) +
                         kL2SplitSector * misaligned_share(pitch, 32));
    }
    return cycles;
  }

  // Work-groups at the same k ask for the same lines, and L2 serves those one after another. The copy engine
  // asks for each row by itself, however short.
  double hot_lines(double tiles) const {
    const auto requests = [&](const Factor& factor, const Factor& other) {
      const double readers =
          units_in(other.size, other.extent) * (factor.batch_stride == 0 ? schedule_.batch : 1);
      const double rows = static_cast<double>(line_) / factor.pitch;
      return std::min(readers, tiles) * std::max(factor.copy_bytes == BY_COPY_ENGINE ? rows : rows / 4, 1.0);
    };
    return kHotRequest * std::max(requests(schedule_.a, schedule_.b), requests(schedule_.b, schedule_.a));
  }

  double storing(bool is_shared) const {
    const double patches =
        units_in(std::min(build_.warp_rows, outers(schedule_.a)), 16) *
        units_in(std::min(build_.warp_columns, outers(schedule_.b)) * problem_.sum_bytes(), 128);
    if (is_shared) return patches * kPatch;
    const std::size_t n = problem_.sizes.n;
    if (problem_.output_bytes == 2 && n % 8 == 0) return patches * kHalfPatch;
    return patches * (n * problem_.sum_bytes() % 16 == 0 ? kPatch : kUnalignedPatch);
  }

  // The device's time to write a tile of average size. A sector that two stores share costs far more than a
  // whole one, the more so the later the second comes.
  double writing(bool is_shared) const {
    const double elements = average(schedule_.a) * average(schedule_.b);
    if (is_shared) return elements * problem_.sum_bytes() * kPartialByte;
    const bool swaps = build_.swaps_operands;
    const double warp_length = swaps ? 16 : build_.warp_columns;
    const double patch_length = std::min(warp_length, 256.0 / problem_.sum_bytes());
    const double splits =
        kSplitByPatches / patch_length + kSplitByTiles / average(swaps ? schedule_.a : schedule_.b);
    return elements * (static_cast<double>(problem_.output_bytes) * kWrittenByte +
                       splits * misaligned_share(problem_.sizes.n * problem_.output_bytes, 32));
  }

  double segment(double slices, double busy_groups, bool is_shared) const {
    const double epilogue = side_by_side(storing(is_shared), busy_groups * writing(is_shared) * kBurst);
    const double consumers = slices * multiplying() + epilogue;
    const double producers = kProducerTile + slices * producing();
    const double tiles_at_once = busy_groups / (is_shared ? sharers_of(schedule_) : 1);
    return side_by_side(consumers, producers, slices * busy_groups * reading_l2(),
                        slices * hot_lines(tiles_at_once));
  }

  double shared_tiles() const {
    const double sharers = sharers_of(schedule_);
    const double added_bytes =
        sharers / schedule_.splits.value * outers(schedule_.a) * outers(schedule_.b) * problem_.sum_bytes();
    const bool has_helpers = sharers > schedule_.splits.value;
    return segment(schedule_.quota, has_helpers ? schedule_.groups : owners_of(schedule_), true) + kMeeting +
           added_bytes * kAddedByte + sharers * kAddedSharer + (has_helpers ? kHelperTurn : 0);
  }

  double multiprocessors() const {
    const uint waves = schedule_.first_shared_tile / schedule_.groups;
    const uint rest = schedule_.first_shared_tile % schedule_.groups;
    return (waves != 0 ? waves * segment(schedule_.slices, schedule_.groups, false) : 0) +
           (rest != 0 ? segment(schedule_.slices, rest, false) : 0) +
           (schedule_.shared_tiles != 0 ? shared_tiles() : 0);
  }

  double dram() const {
    const Sizes& sizes = problem_.sizes;
    const double read = static_cast<double>((sizes.a_is_batch ? sizes.batch : 1) * sizes.m +
                                            (sizes.b_is_batch ? sizes.batch : 1) * sizes.n) *
                        schedule_.k * problem_.input_bytes();
    const auto elements = static_cast<double>(sizes.batch * sizes.m * sizes.n);
    const double written = elements * static_cast<double>(problem_.output_bytes);
    const double cached = std::min(kCacheBytes / (read + written), 1.0);
    return read * (cached * kRereadByte + (1 - cached) * kDramByte) +
           elements / average(schedule_.a) / average(schedule_.b) * writing(false);
  }

 private:
  static uint outers(const Factor& factor) { return std::min(factor.extent, factor.size); }

  static double average(const Factor& factor) { return factor.size / units_in(factor.size, factor.extent); }

  // Warp w uses tensor core w mod 4, and sits out if its part lies outside the matrix.
  double warps_on_busiest_core() const {
    const uint down = 1U << schedule_.warps_down_log2;
    std::array<double, 4> warps{};
    for (uint warp = 0; warp < CONSUMER_WARPS; ++warp) {
      if (warp % down * build_.warp_rows < schedule_.a.size &&
          warp / down * build_.warp_columns < schedule_.b.size)
        ++warps.at(warp % 4);
    }
    return std::ranges::max(warps);
  }

  const Problem& problem_;
  const Build& build_;
  const Schedule& schedule_;
  uint line_;
};

}  // namespace

double cycles_of(const Problem& problem, const Plan& plan) {
  const Model model(problem, plan);
  const bool uses_engine =
      plan.schedule.a.copy_bytes == BY_COPY_ENGINE || plan.schedule.b.copy_bytes == BY_COPY_ENGINE;
  return kLaunch + (uses_engine ? kWritingMaps : 0) + side_by_side(model.multiprocessors(), model.dram());
}

}  // namespace polykern::workloads::matmul::hopper
