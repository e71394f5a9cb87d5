#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "host/io/formats.hpp"
#include "host/report/groups.hpp"
#include "tools/results.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_report(Invocation& invocation) {
  if (!invocation.has("files"))
    throw InputError(
        "report needs one or more results files, such as `polykern bench -o results.json` writes");
  if (invocation.has("--output"))
    io::check_output_path(invocation.text("--output"), {".html", ".md", ".csv"});
  std::vector<report::Document> documents;
  for (const std::string& file : invocation.texts("files")) documents.push_back(report::read_document(file));
  report::name_machines_apart(documents);
  save_results(invocation, documents, {});
  invocation.console.add({{"files", invocation.texts("files")}, {"output", invocation.text("--output")}});
  if (invocation.has("--output")) {
    invocation.console.summary("wrote " + invocation.text("--output"));
    return kDone;
  }
  documents = report::with_arms_as_variants(std::move(documents));
  for (const report::Group& group : report::group_by_problem(documents)) {
    std::vector<bench::Result> results;
    for (const report::Row& row : group.rows)
      results.emplace_back(*row.result)
          .device.insert(0, documents.size() > 1 ? row.document->host() + ' ' : "");
    invocation.console.print(bench::describe_results(results) + '\n');
  }
  return kDone;
}

}  // namespace

Command report_command() {
  return {"report",
          "Merge results files, from any machines, into one page",
          "polykern report laptop.json server.json -o report.html",
          {{"files", "FILE", "Results of bench, study or compare, as JSON", Option::Kind::repeated},
           output_option("The report: .html, .md or .csv (default: a table)", Option::Kind::value)},
          run_report};
}

}  // namespace polykern::cli
