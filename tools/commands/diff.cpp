#include <fmt/core.h>

#include <map>
#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "host/report/regression.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

constexpr double kDefaultThresholdPercent = 15;

std::vector<std::string> row_of(const report::Change& change) {
  const auto time = [](std::optional<double> seconds) {
    return seconds ? bench::describe_seconds(*seconds) : "-";
  };
  const bool has_ratio = change.old_seconds > 0 && change.new_seconds;
  return {change.problem,
          change.device + (change.implementation == "polykern" ? "" : " " + change.implementation),
          time(change.old_seconds),
          time(change.new_seconds),
          has_ratio ? fmt::format("{:+.1f}%", 100 * (*change.new_seconds / *change.old_seconds - 1)) : "",
          std::string(name_of(change.kind))};
}

io::Record to_record(const report::Change& change) {
  return {{"problem", change.problem},
          {"device", change.device},
          {"implementation", change.implementation},
          {"old_seconds", bench::or_null(change.old_seconds)},
          {"new_seconds", bench::or_null(change.new_seconds)},
          {"verdict", name_of(change.kind)}};
}

ExitStatus run_diff(Invocation& invocation) {
  using Kind = report::Change::Kind;
  const double threshold = invocation.real("--threshold", kDefaultThresholdPercent) / 100;
  if (threshold < 0) throw InputError("--threshold cannot be negative");
  const report::Document before = report::read_document(invocation.text("old"));
  const report::Document after = report::read_document(invocation.text("new"));
  const auto processor = [](const report::Document& document) {
    return document.machine.find("processor") == nullptr ? "" : io::to_text(document.machine["processor"]);
  };
  if (processor(before) != processor(after))
    invocation.console.note("the files are from different processors, so these are ratios across machines");

  bench::Table table{{"problem", "device", ">old", ">new", ">change", "verdict"}};
  io::List changes;
  std::map<Kind, std::size_t> counts;
  for (const report::Change& change : report::changes_between(before, after, threshold)) {
    table.rows.push_back(row_of(change));
    changes.emplace_back(to_record(change));
    ++counts[change.kind];
  }
  if (counts[Kind::missing] + counts[Kind::added] == changes.size())
    throw InputError("the two files have no result in common, so nothing can be compared");
  invocation.console.print(fmt::format("{}\n{} slower, {} broken, {} faster, {} missing\n", table.to_text(),
                                       counts[Kind::slower], counts[Kind::broken], counts[Kind::faster],
                                       counts[Kind::missing]));
  invocation.console.add({{"changes", changes}});
  return counts[Kind::slower] + counts[Kind::broken] != 0 ? kCheckFailed : kDone;
}

}  // namespace

Command diff_command() {
  return {"diff",
          "Fail if results got slower beyond the noise, or turned wrong",
          "polykern diff old.json new.json",
          {{"old", "FILE", "Earlier results", Option::Kind::required},
           {"new", "FILE", "Later results", Option::Kind::required},
           {"--threshold", "PERCENT", "The least slowdown that counts (default 15)"}},
          run_diff};
}

}  // namespace polykern::cli
