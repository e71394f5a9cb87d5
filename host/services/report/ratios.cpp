#include "host/services/report/ratios.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/results/statistics.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// Results of one run took turns. Those of two runs also differ by a drift that no sample shows.
constexpr double kMarginWithinRun = 1.02;
constexpr double kMarginBetweenRuns = 1.1;

// Two versions of a kernel may do the same work with different numbers of work-items.
double work_of(const Result& result) { return is_own_kernel(result) ? 1 : result.work.amount; }

plot::Estimate speedup_between(const Measurement& ours, const Measurement& theirs, Times times) {
  const double our_work = work_of(*ours.row.result);
  const double their_work = work_of(*theirs.row.result);
  const double work = our_work > 0 && their_work > 0 ? our_work / their_work : 1;
  const auto [low, high] = ratio_between(theirs.*times, ours.*times);
  return {work * (theirs.*times).median() / (ours.*times).median(), work * low, work * high};
}

}  // namespace

plot::Estimate estimate_of(const Samples& samples) {
  return {samples.median(), samples.interval().low, samples.interval().high};
}

plot::Estimate rate_of(const Measurement& measured) {
  const double amount = measured.row.result->work.amount;
  const auto [median, low, high] = estimate_of(measured.kernel);
  return {amount / median, amount / high, amount / low};
}

std::string typeset_seconds(double seconds) {
  std::string text = describe_seconds(seconds);
  return text.ends_with(" us") ? text.replace(text.size() - 2, 1, "µ") : text;
}

std::string typeset_rate(double rate, const std::string& unit) {
  if (takes_prefix(unit)) return describe_rate(rate, unit);
  std::string text = describe_rate(rate, "B");
  text.resize(text.rfind("B/s"));
  return fmt::format("{} {}/s", core::trimmed(text), unit);
}

std::string typeset_ratio(double ratio) {
  return ratio < 0.1 ? fmt::format("{:.2g}×", ratio)
                     : fmt::format("{:.{}f}×", ratio,
                                   ratio >= 99.95   ? 0
                                   : ratio >= 9.995 ? 1
                                                    : 2);
}

Speedup::Speedup(const Measurement& ours, const Measurement& theirs, Times times)
    : Estimate(speedup_between(ours, theirs, times)),
      margin(ours.row.run == theirs.row.run ? kMarginWithinRun : kMarginBetweenRuns),
      crosses_machines(ours.row.run->machine.host != theirs.row.run->machine.host) {}

std::string Speedup::against(const std::string& other) const {
  return fmt::format("{} as fast as {}{}", is_level() ? "about" : typeset_ratio(value), other,
                     crosses_machines ? "†" : "");
}

std::string Tally::describe(const std::string& ours, const std::string& theirs) const {
  if (cases_.size() == 1)
    return fmt::format("{} is {} for {}", ours, cases_[0].first.against(theirs), cases_[0].second);
  std::multimap<double, std::string> gains;
  std::multimap<double, std::string> losses;
  for (const auto& [speedup, problem] : cases_) {
    if (speedup.is_gain()) gains.emplace(speedup.value, problem);
    if (speedup.is_loss()) losses.emplace(1 / speedup.value, problem);
  }
  const std::size_t level = cases_.size() - gains.size() - losses.size();
  if (level == cases_.size())
    return fmt::format("{} and {} are level within the noise in all {} cases", ours, theirs, level);
  for (const auto& [winner, loser, wins] : {std::tie(ours, theirs, gains), std::tie(theirs, ours, losses)}) {
    if (wins.size() != cases_.size()) continue;
    return fmt::format("{} is quicker than {} in all {} cases, by {} to {}", winner, loser, wins.size(),
                       typeset_ratio(wins.begin()->first), typeset_ratio(wins.rbegin()->first));
  }
  std::vector<std::string> parts;
  const auto add_wins = [&](const std::string& winner, const std::multimap<double, std::string>& wins) {
    if (wins.empty()) return;
    parts.push_back(fmt::format("{} is quicker in {}, by {}{} ({})", winner, wins.size(),
                                wins.size() > 1 ? "up to " : "", typeset_ratio(wins.rbegin()->first),
                                wins.rbegin()->second));
  };
  add_wins(ours, gains);
  add_wins(theirs, losses);
  if (level != 0) parts.push_back(fmt::format("they are level within the noise in {}", level));
  return fmt::format("{} against {}, in {} cases: {}", ours, theirs, cases_.size(),
                     core::joined(parts, "; "));
}

}  // namespace polykern::services
