// Merges sorted runs on the host, in rounds that halve their number. Each round is cut into tasks of equal
// length along its merge paths, so even the last keeps every thread busy.
#include "host/workloads/sort/keys.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::sort {
namespace {

constexpr std::size_t kStretchKeys = 65536;

// The keys [first, last) of the result of merging the runs [begin, middle) and [middle, end).
struct Stretch {
  std::size_t begin, middle, end;
  std::size_t first, last;
};

// `bounds` has where each run begins, and then the end. Each stretch spans `width` runs on either side.
std::vector<Stretch> stretches_of(const std::vector<std::size_t>& bounds, std::size_t width) {
  const auto bound = [&](std::size_t run) { return bounds[std::min(run, bounds.size() - 1)]; };
  std::vector<Stretch> stretches;
  for (std::size_t run = 0; run + 1 < bounds.size(); run += 2 * width) {
    const std::size_t end = bound(run + 2 * width);
    for (std::size_t first = bound(run); first < end; first += kStretchKeys)
      stretches.push_back({bound(run), bound(run + width), end, first, std::min(first + kStretchKeys, end)});
  }
  return stretches;
}

template <class Order>
struct Side {
  using Bits = typename Order::Bits;

  explicit Side(const Columns& columns)
      : keys(columns.keys.write_bytes().as<Bits>()),
        indices(columns.indices.value_or(AnyArray()).write_bytes().as<std::int64_t>()) {}

  // Equal keys are taken from the left run, which came first.
  bool takes_right(std::size_t left, std::size_t right) const {
    return Order::ordered(keys[right]) < Order::ordered(keys[left]);
  }

  // Where the left run stands once the merge has reached `place`.
  std::size_t left_at(const Stretch& stretch, std::size_t place) const {
    const std::size_t sum = place + stretch.middle;  // of the two runs' positions
    std::size_t low = std::max(stretch.begin, sum - std::min(sum, stretch.end));
    for (std::size_t high = std::min(stretch.middle, place); low < high;) {
      const std::size_t left = (low + high) / 2;
      takes_right(left, sum - left - 1) ? high = left : low = left + 1;
    }
    return low;
  }

  // In the first round, each run's indices still count from its own beginning.
  void merge_into(const Side& to, const Stretch& stretch, bool is_first_round) const {
    std::size_t left = left_at(stretch, stretch.first);
    std::size_t right = stretch.first + stretch.middle - left;
    const auto left_base = static_cast<std::int64_t>(is_first_round ? stretch.begin : 0);
    const auto right_base = static_cast<std::int64_t>(is_first_round ? stretch.middle : 0);
    for (std::size_t place = stretch.first; place < stretch.last; ++place) {
      // Arithmetic, since a branch on the keys would be mispredicted half the time.
      const std::size_t is_right = left == stretch.middle ? 1
                                   : right == stretch.end ? 0
                                                          : takes_right(left, right);
      const std::size_t from = left + is_right * (right - left);
      to.keys[place] = keys[from];
      if (!indices.empty())
        to.indices[place] =
            indices[from] + left_base + static_cast<std::int64_t>(is_right) * (right_base - left_base);
      right += is_right;
      left += 1 - is_right;
    }
  }

  HostView<Bits> keys;
  HostView<std::int64_t> indices;
};

}  // namespace

void merge_sorted_runs(const Task& task, const std::vector<std::size_t>& bounds,
                       const std::stop_token& stop) {
  Columns spare{AnyArray(task.keys.dtype(), {task.count()})};
  if (task.sorted.indices) spare.indices = AnyArray(DType::i64, {task.count()});
  core::require_host_memory(spare.keys.size_bytes() + spare.indices.value_or(AnyArray()).size_bytes(),
                            "merging the sorted runs");
  // An even number, to end where the runs began. A round with nothing left to merge copies.
  const std::size_t rounds = round_up(std::bit_width(bounds.size() - 2), 2);
  visit_keys(task, [&]<class Order>(Order) {
    const std::array sides{Side<Order>(task.sorted), Side<Order>(spare)};
    for (std::size_t round = 0; round < rounds; ++round) {
      const std::vector<Stretch> stretches = stretches_of(bounds, std::size_t{1} << round);
      cpu::parallel_for(stretches.size(), {.schedule = cpu::Schedule::dynamic}, [&](std::size_t index) {
        if (stop.stop_requested()) throw Cancelled("sort was stopped");
        sides[round % 2].merge_into(sides[1 - round % 2], stretches[index], round == 0);
      });
    }
  });
}

}  // namespace polykern::workloads::sort
