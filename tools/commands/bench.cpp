#include "invocation.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_bench(Invocation& invocation) {
  invocation.check_results_output();
  const std::string selector = invocation.selector("all");
  const BenchOptions options{
      .settings = invocation.case_settings(),
      .forced = invocation.configuration(),
      .seconds = invocation.real("seconds", BenchOptions().seconds),
      .peers = invocation.has("peers"),
      .slow_serial = std::ranges::count(Settings{{"device", selector}}.list("device"), "serial") != 0,
      .monitor = invocation.monitor};
  return invocation.conclude(bench(invocation.runtime().teams(selector), invocation.workloads(), options));
}

ExitStatus run_study(Invocation& invocation) {
  const std::string name = study_names()[invocation.choice("study", study_names())];
  invocation.check_results_output();
  const Runtime& runtime = invocation.runtime();
  const Results results =
      study(runtime, name,
            {runtime.teams(invocation.selector("all")), invocation.has("quick"), invocation.monitor});
  invocation.console.print("\n");
  for (const std::string& finding : results.findings) invocation.console.print(finding + '\n');
  return invocation.conclude(results);
}

}  // namespace

Command bench_command() {
  return {"bench", "Verify and time workloads on every device, side by side",
          "matmul --size 1024,2048 --peers",
          with_case_settings(
              "", {{"peers", "", "Measure vendors' libraries beside polykern, where installed", Kind::toggle},
                   {"seconds", "X", "The most to spend sampling each row (default 0.4)"},
                   kResultsOutput}),
          run_bench};
}

Command study_command() {
  return {"study",
          "Run an experiment, and say what its numbers show",
          "crossover --quick -o crossover.html",
          {{"study", "NAME", fmt::format("One of {}", fmt::join(study_names(), ", ")), Kind::required, true},
           {"quick", "", "Fewer and smaller cases", Kind::toggle},
           kResultsOutput},
          run_study};
}

}  // namespace polykern::cli
