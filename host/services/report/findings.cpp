#include "host/services/report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/results/statistics.hpp"
#include "host/services/report/ratios.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {

std::vector<std::string> describe_lead(const Family& family, const Legend& legend) {
  const double size = family.sizes().back();
  const std::multimap<double, const Curve*> by_time = family.ranking_at(size);
  const Measurement& quickest = *by_time.begin()->second->at(size);
  std::vector<std::string> level;
  std::vector<std::string> behind;
  for (const auto& [seconds, curve] : by_time) {
    const Speedup lead(quickest, *curve->at(size));
    if (lead.is_gain()) {
      behind.push_back(lead.against(legend.name_of(*curve)));
    } else {
      level.push_back(legend.name_of(*curve));
    }
  }
  const std::string time = typeset_seconds(quickest.kernel.median());
  if (by_time.size() == 1) return {fmt::format("{}: {} takes {}.", family.title(size), level.front(), time)};
  const std::string leaders =
      level.size() == 1 ? fmt::format("{} is the quickest, at {}", level.front(), time)
                        : fmt::format("{} and {} are level within the noise, at about {}",
                                      core::joined({level.begin(), level.end() - 1}), level.back(), time);
  if (behind.size() > 2)
    behind.erase(behind.begin() + 1, behind.end() - 1);  // leaving the next and the slowest
  return {fmt::format("{}: {}{}{}.", family.title(size), leaders, behind.empty() ? "" : ", which is ",
                      core::joined(behind, " and "))};
}

std::vector<std::string> describe_growth(const Family& family, const Curve& baseline, const Legend& legend) {
  const auto& [largest, base] = *baseline.by_size.rbegin();
  const Curve* best = nullptr;
  for (const Curve& curve : family.curves) {
    if (&curve == &baseline || curve.at(largest) == nullptr) continue;
    if (best == nullptr || curve.at(largest)->kernel.median() < best->at(largest)->kernel.median())
      best = &curve;
  }
  if (best == nullptr) return {};
  const auto& [smallest, first] = *std::ranges::find_if(
      best->by_size, [&](const auto& entry) { return baseline.at(entry.first) != nullptr; });
  const Speedup from(first, *baseline.at(smallest));
  const Speedup to(*best->at(largest), base);
  if (smallest == largest || (from.is_level() && to.is_level())) return {};
  return {fmt::format("{}: {} goes from {} at {} to {} at {}.", family.title(), legend.name_of(*best),
                      from.against(legend.name_of(baseline)), family.describe_size(smallest),
                      to.against(legend.name_of(baseline)), family.describe_size(largest))};
}

std::vector<std::string> describe_transfers(const Family& family, const Legend& legend) {
  const double size = family.sizes().back();
  for (const auto& [seconds, curve] : family.ranking_at(size)) {
    const Measurement& measured = *curve->at(size);
    const double ratio = measured.total.median() / seconds;
    if (!curve->moves_data() || ratio < 1.1 || !clearly_quicker(measured.kernel, measured.total)) continue;
    return {fmt::format("{}: from host memory to host memory, {} takes {}, which is {} its kernel time.",
                        family.title(size), legend.name_of(*curve), typeset_seconds(measured.total.median()),
                        typeset_ratio(ratio))};
  }
  return {};
}

std::string describe_leads(const std::vector<Family>& families, const Legend& legend) {
  std::map<std::string, std::size_t> leads;
  std::size_t level = 0;
  std::size_t contested = 0;
  for (const Family& family : families) {
    const double size = family.sizes().back();
    std::multimap<double, const Curve*> by_time = family.ranking_at(size);
    if (by_time.size() < 2) continue;
    ++contested;
    const Curve& first = *by_time.extract(by_time.begin()).mapped();
    const auto is_behind = [&](const auto& entry) {
      return Speedup(*first.at(size), *entry.second->at(size)).is_gain();
    };
    ++(std::ranges::all_of(by_time, is_behind) ? leads[legend.name_of(first)] : level);
  }
  std::multimap<std::size_t, std::string, std::greater<>> ranked;
  for (const auto& [name, count] : leads) ranked.emplace(count, name);
  std::string text;
  for (const auto& [count, name] : ranked)
    text += fmt::format("{}{}{} in {}", text.empty() ? "" : ", ", name,
                        text.empty() ? " is the quickest" : "", count);
  if (level != 0)
    text += fmt::format("{}the quickest are level within the noise in {}", text.empty() ? "" : "; ", level);
  return fmt::format("Of {} problems, each at its largest size, {}.", contested, text);
}

std::vector<std::string> describe_peers(const std::vector<Family>& families, const Legend& legend) {
  std::map<std::pair<std::string, std::string>, Tally> tallies;
  for_each_pair(families, [&](const Family& family, double size, const Curve& ours, const Curve& peer) {
    if (ours.is_ours() && !peer.is_ours() && ours.host() == peer.host() && ours.device() == peer.device() &&
        ours.arm.empty() && peer.arm.empty())
      tallies[{legend.name_of(ours), proper_name(peer.row.result->implementation)}].add(
          {*ours.at(size), *peer.at(size)}, family.title(size));
  });
  std::vector<std::string> sentences;
  for (const auto& [names, tally] : tallies)
    sentences.push_back(fmt::format("On {}, {}.", names.first, tally.describe("polykern", names.second)));
  return sentences;
}

std::vector<std::string> describe_failures(const std::vector<Results>& runs, const Legend& legend) {
  std::vector<std::string> sentences;
  for (const Status status : {Status::mismatch, Status::failed}) {
    std::vector<std::string> cases;
    for (const Results& run : runs) {
      for (const Result& result : run.results) {
        if (result.status == status)
          cases.push_back(result.workload + " on " + legend.name_of(Curve{{&run, &result}}));
      }
    }
    if (cases.empty()) continue;
    const char* fault = status == Status::failed ? "failed" : cases.size() == 1 ? "is wrong" : "are wrong";
    sentences.push_back(cases.size() == 1
                            ? fmt::format("The result of {} {}, and has no time.", cases.front(), fault)
                            : fmt::format("{} results {}, and have no time. The first is {}.", cases.size(),
                                          fault, cases.front()));
  }
  return sentences;
}

}  // namespace polykern::services
