#include <fmt/core.h>

#include <algorithm>
#include <polykern/text.hpp>

namespace polykern {
namespace {

constexpr std::size_t kWorstListed = 8;

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

std::string time_or_dash(std::optional<double> seconds) { return seconds ? describe_seconds(*seconds) : "-"; }

Table table_of_scores(const DeviceSweep& device) {
  const bool allows = device.launch_allowance_seconds > 0;
  Table table{{"cases", ">count", ">geometric mean", ">worst"}};
  if (allows) table.headings.insert(table.headings.end(), {">mean without allowance", ">worst without"});
  const auto add = [&](const char* name, const Score& score, const Score& without) {
    table.rows.push_back({name, std::to_string(score.cases), percent(score.geomean), percent(score.worst),
                          percent(without.geomean), percent(without.worst)});
    table.rows.back().resize(table.headings.size());
  };
  add("all", device, device.without_allowance);
  add("small", device.small, device.without_allowance.small);
  add("large", device.large, device.without_allowance.large);
  return table;
}

Table table_of_worst(const DeviceSweep& device) {
  std::vector<SweptCase> cases = device.shares;
  std::erase_if(cases, [](const SweptCase& one) { return !one.share; });
  std::ranges::stable_sort(cases, {}, [](const SweptCase& one) { return one.share.value_or(0); });
  cases.resize(std::min(cases.size(), kWorstListed));
  Table table{{"worst cases", ">share", ">call", '>' + device.peer}};
  for (const SweptCase& one : cases)
    table.rows.push_back(
        {one.problem, percent(one.share), time_or_dash(one.seconds), time_or_dash(one.peer_seconds)});
  return table;
}

std::string describe_inversions(const DeviceSweep& device) {
  if (device.inversions.empty())
    return fmt::format("No case takes longer than a larger one, in {} pairs.\n", device.pairs);
  Table table{{"slower than a larger case", ">call", "the larger case", ">call", ">ratio"}};
  for (const Inversion& one : device.inversions) {
    table.rows.push_back({one.smaller, describe_seconds(one.smaller_seconds), one.larger,
                          describe_seconds(one.larger_seconds),
                          fmt::format("{:.2f}x", one.smaller_seconds / one.larger_seconds)});
  }
  return to_text(table);
}

std::string describe_device(const DeviceSweep& device, std::uint64_t seed) {
  std::string text =
      fmt::format("{}{}: seed {}, cases {}, failed {}, programs built {}\n", device.device,
                  device.peer.empty() ? "" : " against " + device.peer + " on " + device.peer_device, seed,
                  device.cases, device.failed, device.programs);
  if (device.launch_allowance_seconds > 0) {
    text += fmt::format("A bare launch costs {} more than on {}, which is allowed once for each call.\n",
                        describe_seconds(device.launch_allowance_seconds), device.peer_device);
  }
  if (device.geomean) text += to_text(table_of_scores(device)) + '\n' + to_text(table_of_worst(device));
  if (device.pairs != 0) text += (device.geomean ? "\n" : "") + describe_inversions(device);
  for (const SweptCase& one : device.shares) {
    if (one.message.empty()) continue;
    text += fmt::format("{} failed {}: {}\n", one.seconds ? device.peer : "polykern", one.problem,
                        one.message.substr(0, one.message.find('\n')));
  }
  return text;
}

}  // namespace

std::string to_text(const Sweep& sweep) {
  std::string text;
  for (const DeviceSweep& device : sweep.devices)
    text += (text.empty() ? "" : "\n") + describe_device(device, sweep.seed);
  return text;
}

}  // namespace polykern
