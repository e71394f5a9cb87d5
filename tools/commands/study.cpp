#include "tools/studies/study.hpp"

#include "runtime/core/text.hpp"

namespace polykern::cli {
namespace {

constexpr std::pair<const char*, void (*)(studies::Study&)> kStudies[] = {
    {"fractals", studies::fractals},   {"backends", studies::backends},
    {"schedules", studies::schedules}, {"work-groups", studies::work_groups},
    {"transfers", studies::transfers}, {"scaling", studies::scaling},
    {"crossover", studies::crossover}};

std::vector<std::string> names() {
  std::vector<std::string> all;
  for (const auto& study : kStudies) all.emplace_back(study.first);
  return all;
}

ExitStatus run_study(Invocation& invocation) {
  const auto& [name, carry_out] = kStudies[invocation.choice("study", names())];
  check_results_output(invocation);
  studies::Study study(invocation);
  study.document = {.machine = describe_machine(study.teams), .study = name};
  carry_out(study);
  for (const std::string& finding : study.document.findings) invocation.console.print(finding + '\n');
  return conclude(invocation, study.document);
}

}  // namespace

Command study_command() {
  return {"study",
          "Run an experiment, and say what its numbers show",
          "polykern study crossover --quick -o crossover.html",
          {{"study", "NAME", "One of " + core::joined(names()), Option::Kind::required},
           {"--quick", "", "Fewer and smaller cases", Option::Kind::toggle},
           output_option("Save the results: .json, .csv, .md or .html", Option::Kind::value)},
          run_study};
}

}  // namespace polykern::cli
