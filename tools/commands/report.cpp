#include "invocation.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_report(Invocation& invocation) {
  if (!invocation.has("files"))
    throw InputError(
        "report needs one or more results files, such as `polykern bench -o results.json` writes");
  if (invocation.has("output")) check_output(invocation.text("output"), {".html", ".md", ".csv"});
  std::vector<Results> runs;
  for (const std::string& file : invocation.texts("files")) runs.push_back(load_results(file));
  if (invocation.has("output")) {
    report(invocation.text("output"), runs);
    invocation.console.summary("wrote " + invocation.text("output"));
  }
  std::vector<std::string> figures;
  if (invocation.has("figures")) {
    for (const std::filesystem::path& path :
         save_figures(invocation.text("figures"), runs, invocation.monitor))
      invocation.console.summary("wrote " + figures.emplace_back(path.string()));
  }
  const std::vector<std::string> sentences = findings(runs);
  if (!invocation.has("output") && !invocation.has("figures")) {
    invocation.console.print(report(runs) + (sentences.empty() ? "" : "\n"));
    for (const std::string& sentence : sentences) invocation.console.print(sentence + '\n');
  }
  invocation.console.add("findings", sentences);
  invocation.console.add("figures", figures);
  invocation.console.add("files", invocation.texts("files"));
  invocation.console.add("output", invocation.text("output"));
  return kDone;
}

// Its median rose past the threshold, but it is too short or too noisy for that to count.
bool is_unsure(const Change& change, double threshold) {
  return change.verdict == Change::Verdict::same && change.old_seconds > 0 &&
         change.new_seconds > *change.old_seconds * (1 + threshold);
}

std::vector<std::string> row_of(const Change& change, double threshold) {
  const auto time = [](std::optional<double> seconds) { return seconds ? describe_seconds(*seconds) : "-"; };
  const bool has_ratio = change.old_seconds > 0 && change.new_seconds;
  return {
      change.problem,
      change.device + (change.implementation == "polykern" ? "" : " " + change.implementation),
      time(change.old_seconds),
      time(change.new_seconds),
      has_ratio ? fmt::format("{:+.1f}%", 100 * (*change.new_seconds / *change.old_seconds - 1)) : "",
      std::string(is_unsure(change, threshold) ? "unsure: too short or too noisy" : name_of(change.verdict))};
}

ExitStatus run_diff(Invocation& invocation) {
  const double threshold = invocation.real("threshold", 15) / 100;
  const Results before = load_results(invocation.text("old"));
  const Results after = load_results(invocation.text("new"));
  if (before.machine.processor != after.machine.processor)
    invocation.console.note("the files are from different processors, so these are ratios across machines");

  const auto or_null = [](std::optional<double> seconds) { return seconds ? Json(*seconds) : Json(); };
  Table table{{"problem", "device", ">old", ">new", ">change", "verdict"}};
  Json changes;
  bool was_busier = false;
  std::map<Change::Verdict, std::size_t> counts;
  for (const Change& change : diff(before, after, threshold)) {
    table.rows.push_back(row_of(change, threshold));
    changes.push_back({{"problem", change.problem},
                       {"device", change.device},
                       {"implementation", change.implementation},
                       {"old_seconds", or_null(change.old_seconds)},
                       {"new_seconds", or_null(change.new_seconds)},
                       {"verdict", name_of(change.verdict)},
                       {"unsure", is_unsure(change, threshold)}});
    was_busier = was_busier || change.machine_was_busier;
    ++counts[change.verdict];
  }
  if (was_busier)
    invocation.console.note(
        "the CPU was busier in the later run; that was allowed for, and may hide a slowdown");
  using enum Change::Verdict;
  invocation.console.print(fmt::format("{}\n{} slower, {} broken, {} faster, {} missing\n", to_text(table),
                                       counts[slower], counts[broken], counts[faster], counts[missing]));
  invocation.console.add("changes", changes);
  return counts[slower] + counts[broken] != 0 ? kCheckFailed : kDone;
}

}  // namespace

Command report_command() {
  return {"report",
          "Merge results files, from any machines, into one page, or charts for a paper",
          "laptop.json server.json -o report.html",
          {{"files", "FILE", "Results of bench, study or compare, as JSON", Kind::repeated, true},
           {"output", "FILE", "The report: .html, .md or .csv (default: a table)"},
           {"figures", "FOLDER", "Save each chart there as SVG and PDF, and each table as LaTeX"}},
          run_report};
}

Command diff_command() {
  return {"diff",
          "Fail if results got slower beyond the noise, or turned wrong",
          "old.json new.json",
          {{"old", "FILE", "Earlier results", Kind::required, true},
           {"new", "FILE", "Later results", Kind::required, true},
           {"threshold", "PERCENT", "The least slowdown that counts (default 15)"}},
          run_diff};
}

}  // namespace polykern::cli
