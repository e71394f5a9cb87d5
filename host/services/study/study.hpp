#pragma once

#include <fmt/core.h>

#include <polykern/text.hpp>

#include "host/services/bench/measure.hpp"
#include "host/services/study/findings.hpp"

namespace polykern::services::studies {

/// A study under way, which collects results and findings.
class Study {
 public:
  /// An entrant, and the study's own parameter for its row, such as {"schedule", "guided"}.
  struct Arm {
    Entrant entrant;
    Fields labels = {};
  };

  /// One arm for each device, as it runs by default.
  std::vector<Arm> on_every_device() const;
  /// The results are those of the arms, in order. `serial` is `unsupported` where it would take too long.
  std::vector<Result> measure(std::string_view workload, const Settings& settings,
                              const std::vector<Arm>& arms);
  std::vector<Result> measure_case(const std::string& workload, const Case& one,
                                   const std::vector<Arm>& arms);

  template <class... Values>
  void find(fmt::format_string<Values...> sentence, Values&&... values) {
    results.findings.push_back(fmt::format(sentence, std::forward<Values>(values)...));
  }

  /// The devices that build programs. Throws if there is none.
  std::vector<Device> kernel_devices() const;

  const Runtime& runtime;
  const std::vector<Team> teams;
  const bool quick;
  const Monitor& monitor;
  Results results;
};

void fractals(Study& study);
void backends(Study& study);
void crossover(Study& study);
void schedules(Study& study);
void work_groups(Study& study);
void scaling(Study& study);
void transfers(Study& study);

}  // namespace polykern::services::studies
