#include "host/services/report/curves.hpp"

#include <algorithm>
#include <functional>

#include "host/results/statistics.hpp"

namespace polykern::services {
namespace {

// The curve that reaches the largest size, and is quickest there.
template <class Test>
const Curve* best_of(const std::vector<Curve>& curves, Test test) {
  const auto rank = [](const Curve& curve) {
    return std::pair(curve.times.rbegin()->first, -curve.times.rbegin()->second.median());
  };
  const Curve* best = nullptr;
  for (const Curve& curve : curves) {
    if (curve.row.result->implementation == "polykern" && test(curve) &&
        (best == nullptr || rank(curve) > rank(*best)))
      best = &curve;
  }
  return best;
}

}  // namespace

bool Curve::is_on_gpu() const {
  return std::ranges::any_of(row.run->machine.devices, [&](const DeviceRecord& device) {
    return device.id == row.result->device && device.type == "gpu";
  });
}

std::vector<Curve> curves_of(const Group& group) {
  std::vector<Curve> curves;
  for (const Row& row : group.rows) {
    if (!row.ok() || size_of(*row.result) <= 0 || row.result->total.median() <= 0) continue;
    const auto is_its_curve = [&](const Curve& curve) {
      return curve.row.run == row.run && curve.row.result->device == row.result->device &&
             curve.row.result->implementation == row.result->implementation;
    };
    if (std::ranges::none_of(curves, is_its_curve)) curves.push_back({row, {}});
    std::ranges::find_if(curves, is_its_curve)->times[size_of(*row.result)] = row.result->total;
  }
  std::erase_if(curves, [](const Curve& curve) { return curve.times.size() < 2; });
  return curves;
}

Contest contest_in(const std::vector<Curve>& curves) {
  const auto is_serial = [](const Curve& curve) { return curve.row.result->device == "serial"; };
  Contest contest{best_of(curves, std::mem_fn(&Curve::is_on_gpu)),
                  best_of(curves, std::not_fn(&Curve::is_on_gpu))};
  if (contest.challenger == nullptr)
    contest = {best_of(curves, std::not_fn(is_serial)), best_of(curves, is_serial)};
  if (contest.challenger == nullptr || contest.holder == nullptr) return {};
  bool was_behind = false;
  for (const auto& [size, ours] : contest.challenger->times) {
    const auto theirs = contest.holder->times.find(size);
    if (theirs == contest.holder->times.end()) continue;
    contest.largest_size = size;
    was_behind = was_behind || clearly_quicker(theirs->second, ours);
    if (!clearly_quicker(ours, theirs->second)) {
      contest.from_size = 0;
    } else if (contest.from_size == 0) {
      contest.from_size = size;
    }
  }
  contest.crosses = was_behind && contest.from_size != 0;
  return contest.largest_size == 0 ? Contest() : contest;
}

}  // namespace polykern::services
