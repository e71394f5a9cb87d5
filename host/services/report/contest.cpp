#include "host/services/report/contest.hpp"

#include <algorithm>
#include <functional>

#include "host/results/statistics.hpp"

namespace polykern::services {
namespace {

// The curve that reaches the largest size, and is quickest there.
template <class Test>
const Curve* best_of(const std::vector<Curve>& curves, Test test) {
  const auto rank = [](const Curve& curve) {
    return std::pair(curve.by_size.rbegin()->first, -curve.by_size.rbegin()->second.total.median());
  };
  const Curve* best = nullptr;
  for (const Curve& curve : curves) {
    if (curve.is_ours() && curve.by_size.size() > 1 && test(curve) &&
        (best == nullptr || rank(curve) > rank(*best)))
      best = &curve;
  }
  return best;
}

}  // namespace

Contest contest_in(const Family& family) {
  const std::vector<Curve>& curves = family.curves;
  const auto is_serial = [](const Curve& curve) { return curve.device() == "serial"; };
  Contest contest{best_of(curves, std::mem_fn(&Curve::is_on_gpu)),
                  best_of(curves, std::not_fn(&Curve::is_on_gpu))};
  if (contest.challenger == nullptr)
    contest = {best_of(curves, std::not_fn(is_serial)), best_of(curves, is_serial)};
  if (contest.challenger == nullptr || contest.holder == nullptr) return {};
  bool was_behind = false;
  for (const auto& [size, ours] : contest.challenger->by_size) {
    const Measurement* theirs = contest.holder->at(size);
    if (theirs == nullptr || theirs->total.median() <= 0 || ours.total.median() <= 0) continue;
    contest.largest_size = size;
    was_behind = was_behind || clearly_quicker(theirs->total, ours.total);
    if (!clearly_quicker(ours.total, theirs->total)) {
      contest.from_size = 0;
    } else if (contest.from_size == 0) {
      contest.from_size = size;
    }
  }
  contest.crosses = was_behind && contest.from_size != 0;
  return contest.largest_size == 0 ? Contest() : contest;
}

}  // namespace polykern::services
