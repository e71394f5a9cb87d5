#include "invocation.hpp"

namespace polykern::cli {
namespace {

bool names_serial(const std::string& selector) {
  return std::ranges::count(Settings{{"device", selector}}.list("device"), "serial") != 0;
}

ExitStatus run_sweep(Invocation& invocation) {
  SweepOptions options{.cases = invocation.count("sweep", 0, 1),
                       .seed = invocation.count("seed", SweepOptions().seed),
                       .settings = invocation.case_settings(),
                       .forced = invocation.configuration(),
                       .peers = invocation.has("peers"),
                       .monitor = invocation.monitor};
  if (invocation.has("seconds")) options.seconds = invocation.real("seconds");
  const std::vector<Workload> workloads = invocation.workloads();
  if (workloads.size() != 1) throw InputError("--sweep needs one workload, as in: bench matmul --sweep 60");
  const std::string selector = invocation.selector("");
  if (!selector.empty()) options.teams = invocation.runtime().teams(selector);
  if (!options.teams.empty() && !names_serial(selector))
    std::erase_if(options.teams, [](const Team& team) { return team.id() == "serial"; });
  const Results results = sweep(invocation.runtime(), workloads.front(), options);
  if (results.sweep) invocation.console.print('\n' + to_text(*results.sweep));
  return invocation.conclude(results);
}

ExitStatus run_bench(Invocation& invocation) {
  invocation.check_results_output();
  if (invocation.has("sweep")) return run_sweep(invocation);
  if (invocation.has("seed")) throw InputError("--seed draws the cases of a sweep, so it needs --sweep");
  const std::string selector = invocation.selector("all");
  const BenchOptions options{.settings = invocation.case_settings(),
                             .forced = invocation.configuration(),
                             .seconds = invocation.real("seconds", BenchOptions().seconds),
                             .peers = invocation.has("peers"),
                             .slow_serial = names_serial(selector),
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
  return {
      "bench", "Verify and time workloads on every device, side by side", "matmul --size 1024,2048 --peers",
      with_case_settings(
          "",
          {{"peers", "", "Measure vendors' libraries beside polykern, where installed", Kind::toggle},
           {"seconds", "X", "The most to spend sampling each row (default 0.4; less in a sweep)"},
           {"sweep", "N", "Draw N cases of one workload, score them against its peer, and look for cliffs"},
           {"seed", "N", "From which a sweep draws its cases (default 1)"},
           kResultsOutput}),
      run_bench};
}

Command study_command() {
  return {"study",
          "Run an experiment, and say what its numbers show",
          "crossover --quick -o crossover.html",
          {{"study", "NAME", fmt::format("One of {}", fmt::join(study_names(), ", ")), Kind::required, true,
            study_names()},
           {"quick", "", "Fewer and smaller cases", Kind::toggle},
           kResultsOutput},
          run_study};
}

}  // namespace polykern::cli
