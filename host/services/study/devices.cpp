// The studies that set devices side by side.
#include <algorithm>
#include <polykern/workload.hpp>

#include "host/services/bench/cases.hpp"
#include "host/services/report/contest.hpp"
#include "host/services/study/study.hpp"
#include "host/workloads/fractal/scene.hpp"

namespace polykern::services::studies {
namespace {

using Texts = std::vector<std::string>;

// "3.10x as fast"; empty if `serial` has no time among the results.
std::string against_serial(const std::vector<Result>& results, const Result& result) {
  const auto serial = std::ranges::find(results, "serial", &Result::device);
  return serial == results.end() || !serial->ok() ? ""
                                                  : describe_ratio(serial->kernel, result.kernel, "fast");
}

// From a size too small to be worth a launch, to the workload's usual one.
Texts sizes_for(const Workload& workload, bool for_gpu, bool quick) {
  if (workload.name == "sht")
    return quick ? Texts{"10", "42"} : Texts{"10", "21", "42", "63", "85", "106", "159", "190", "260"};
  const std::uint64_t usual =
      Settings().extents("size", for_gpu ? workload.gpu_size : workload.cpu_size).front();
  const bool is_a_count = usual > (1U << 20);
  Texts sizes;
  for (std::uint64_t size = is_a_count ? 1024 : 32; size <= usual / (quick     ? 4
                                                                     : for_gpu ? 2
                                                                               : 1);
       size *= (is_a_count ? 4 : 2) * (quick ? 2 : 1)) {
    sizes.push_back(std::to_string(size));
    if (!is_a_count && !quick && size <= 512) sizes.push_back(std::to_string(size * 3 / 2));
  }
  return sizes;
}

}  // namespace

void fractals(Study& study) {
  const Texts names = study.quick ? Texts{"mandelbrot", "julia"} : workloads::fractal::fractal_names();
  const Texts sides = study.quick ? Texts{"256", "512"} : Texts{"256", "512", "1024"};
  const Texts counts = study.quick ? Texts{"20", "100"} : Texts{"20", "100", "500"};
  for (const std::string& name : names) {
    std::vector<std::vector<Result>> runs;
    for (const std::string& side : sides) {
      for (const std::string& count : counts)
        runs.push_back(study.measure("fractal", {{"name", name}, {"size", side}, {"iterations", count}},
                                     study.on_every_device()));
    }
    for (std::size_t arm = 0; arm < study.teams.size(); ++arm) {
      const Result& least = runs.front()[arm];
      const Result& most = runs.back()[arm];
      if (!least.ok() || !most.ok() || most.device == "serial") continue;
      const std::string speeds =
          against_serial(runs.front(), least).empty() || against_serial(runs.back(), most).empty()
              ? ""
              : fmt::format("it goes from {} to {} as serial, and ", against_serial(runs.front(), least),
                            against_serial(runs.back(), most));
      study.find(
          "{} on {}, from side {} with {} iterations to side {} with {}: {}the part of the total time in "
          "transfers and overhead goes from "
          "{} to {}.",
          name, most.device, sides.front(), counts.front(), sides.back(), counts.back(), speeds,
          describe_overhead(least.kernel, least.total), describe_overhead(most.kernel, most.total));
    }
  }
}

void backends(Study& study) {
  std::vector<Study::Arm> arms;
  for (const Team& team : study.teams) {
    arms.push_back({{team, {.variant = "plain"}}, {{"kernel", "plain"}}});
    if (team.id() != "serial") arms.push_back({{team, {}}, {{"kernel", "tuned"}}});
  }
  const std::vector<std::pair<std::string, std::string>> problems{{"fractal", study.quick ? "512" : "2048"},
                                                                  {"matmul", study.quick ? "256" : "1024"},
                                                                  {"add", study.quick ? "2^22" : "2^26"}};
  for (const auto& [workload, size] : problems) {
    const std::vector<Result> results = study.measure(workload, {{"size", size}}, arms);
    for (std::size_t arm = 1; arm < arms.size(); ++arm) {
      const Result& plain = results[arm - 1];
      if (!arms[arm].entrant.options.variant.empty() || !plain.ok() || !results[arm].ok()) continue;
      const std::string speed = against_serial(results, plain);
      study.find("{} on {}: {}the tuned kernel runs {} as the plain one.", workload, plain.device,
                 speed.empty() ? "" : fmt::format("the plain kernel runs {} as serial, and ", speed),
                 describe_ratio(plain.kernel, results[arm].kernel, "fast"));
    }
  }
}

void crossover(Study& study) {
  for (const Workload& workload : builtin_workloads()) {
    if (study.quick && workload.name != "fractal" && workload.name != "add" && workload.name != "matmul")
      continue;
    for (const std::string& size : sizes_for(workload, has_gpu(study.teams), study.quick))
      study.measure(workload.name, {{"size", size}}, study.on_every_device());
  }
  if (!has_gpu(study.teams))
    study.find("There is no GPU here, so the best device is set against serial instead.");
  const std::vector<Results> runs{study.results};
  for (const Family& family : families_of(runs)) {
    const Contest contest = contest_in(family);
    if (contest.challenger == nullptr) continue;
    const std::string challenger = (contest.challenger->is_on_gpu() ? "the GPU, " : "") +
                                   contest.challenger->device() +
                                   (contest.challenger->is_on_gpu() ? "," : "");
    const std::string& holder = contest.holder->device();
    if (contest.from_size == 0) {
      study.find(
          "{}: with transfers counted, {} does not beat {} beyond the noise at the largest size that both "
          "ran, n = {}.",
          family.workload, challenger, holder, contest.largest_size);
    } else {
      study.find("{}: with transfers counted, {} wins against {} from n = {}{}.", family.workload, challenger,
                 holder, contest.from_size,
                 contest.crosses ? "" : ", and is not clearly behind at any size tried");
    }
  }
}

}  // namespace polykern::services::studies
