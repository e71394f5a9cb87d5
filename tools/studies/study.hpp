#pragma once

#include <fmt/core.h>

#include "host/bench/measure.hpp"
#include "host/report/findings.hpp"
#include "tools/results.hpp"

namespace polykern::cli::studies {

/// A study under way: it measures, prints each table, and collects results and findings.
class Study {
 public:
  explicit Study(Invocation& command)
      : invocation(command), teams(command.teams()), quick(command.has("--quick")) {}

  /// An entrant, and the study's own parameter for its row, such as {"schedule", "guided"}.
  struct Arm {
    bench::Entrant entrant;
    io::Record labels = {};
  };

  /// One arm for each device, as it runs by default.
  std::vector<Arm> on_every_device() const;
  /// The results are those of the arms, in order. `serial` is `unsupported` where it would take too long.
  std::vector<bench::Result> measure(std::string_view workload, const io::Settings& settings,
                                     const std::vector<Arm>& arms);
  std::vector<bench::Result> measure(const bench::Workload& workload, bench::Problem& problem,
                                     const std::vector<Arm>& arms);

  template <class... Values>
  void find(fmt::format_string<Values...> sentence, Values&&... values) {
    document.findings.push_back(fmt::format(sentence, std::forward<Values>(values)...));
  }

  /// The devices that run kernels. Throws if there is none.
  std::vector<Device> kernel_devices() const;

  Invocation& invocation;
  const std::vector<Team> teams;
  const bool quick;
  report::Document document;
};

inline bool ok(const bench::Result& result) { return result.status == bench::Status::ok; }

void fractals(Study& study);
void backends(Study& study);
void crossover(Study& study);
void schedules(Study& study);
void work_groups(Study& study);
void scaling(Study& study);
void transfers(Study& study);

}  // namespace polykern::cli::studies
