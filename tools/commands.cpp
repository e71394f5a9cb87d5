#include <fmt/format.h>

#include <polykern/workload.hpp>

#include "command.hpp"

namespace polykern::cli {

// Each is defined in commands/.
Command bench_command();
Command build_command();
Command cache_command();
Command capture_command();
Command compare_command();
Command devices_command();
Command diff_command();
Command doctor_command();
Command exec_command();
Command peak_command();
Command profile_command();
Command report_command();
Command run_command();
Command study_command();
Command tune_command();
Command workload_command(const Workload& workload);

std::vector<Command> commands() {
  std::vector<Command> all{devices_command(), doctor_command(),  peak_command(),
                           build_command(),   run_command(),     compare_command(),
                           exec_command(),    profile_command(), capture_command()};
  for (const Workload& workload : builtin_workloads()) {
    if (workload.on_files) all.push_back(workload_command(workload));
  }
  all.insert(all.end(), {bench_command(), study_command(), tune_command(), report_command(), diff_command(),
                         cache_command()});
  return all;
}

std::vector<Setting> with_variant_settings(std::vector<Setting> own) {
  own.insert(own.end(),
             {{"verify", "", "Check the result against the reference", Kind::toggle},
              {"variant", "NAME", "Force a kernel variant; plain always exists"},
              {"parameters", "NAME=N", "Override one of the variant's parameters", Kind::repeated}});
  return own;
}

std::vector<Setting> with_case_settings(const std::string& what_else, std::vector<Setting> own) {
  std::vector<std::string> names;
  own.push_back({"size", "N[,N...]", "The side of an image, matrix or board; a truncation; or a count"});
  for (const Workload& workload : builtin_workloads()) {
    names.push_back(workload.name);
    for (const Setting& setting : workload.settings) {
      const std::string help = workload.name + ": " + setting.help;
      const auto known = std::ranges::find(own, setting.name, &Setting::name);
      if (known == own.end()) {
        own.push_back(setting.value.empty() ? Setting{setting.name, "X[,X...]", help} : setting);
      } else if (setting.value.empty()) {
        known->help += "; " + help;
      }
    }
  }
  own.insert(own.begin(), {"workloads", what_else.empty() ? "NAME" : "NAME|FILE",
                           fmt::format("Any of {} (default: all){}", fmt::join(names, ", "), what_else),
                           Kind::repeated, true, names});
  return with_variant_settings(own);
}

}  // namespace polykern::cli
