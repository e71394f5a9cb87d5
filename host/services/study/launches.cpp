// The studies of how one device is given its work.
#include <algorithm>

#include "host/services/study/study.hpp"

namespace polykern::services::studies {
namespace {

// Says which arm was quickest and which slowest.
void find_extremes(Study& study, std::string_view subject, const std::vector<Study::Arm>& arms,
                   const std::vector<Result>& results) {
  std::vector<std::pair<std::string, Samples>> timed;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    if (results[arm].ok()) timed.emplace_back(to_text(arms[arm].labels.front().value), results[arm].kernel);
  }
  if (timed.size() >= 2) study.find("{}, {}.", subject, describe_extremes(timed));
}

void find_scaling(Study& study, double threads, bool work_grows, const Result& alone,
                  const Result& together) {
  if (!alone.ok() || !together.ok()) return;
  const std::string subject = fmt::format("{} threads on {} work", threads, work_grows ? "growing" : "fixed");
  const double work = work_grows ? threads : 1;
  const double speedup = work * alone.kernel.median() / together.kernel.median();
  const auto [low, high] = ratio_between(alone.kernel, together.kernel);
  if (work * low <= 1) return study.find("{}: no speed-up beyond the noise.", subject);
  const auto serial_percent = [&](double gain) {
    return 100 * std::clamp((work_grows ? threads - gain : threads / gain - 1) / (threads - 1), 0.0, 1.0);
  };
  study.find(
      "{}: speed-up {:.2f}, efficiency {:.0f}%, and a serial fraction by {} of {:.1f}% (given the noise, "
      "{:.1f}% to {:.1f}%).",
      subject, speedup, 100 * speedup / threads, work_grows ? "Gustafson" : "Amdahl", serial_percent(speedup),
      serial_percent(work * high), serial_percent(work * low));
}

}  // namespace

void schedules(Study& study) {
  const Device openmp = study.runtime.device("openmp");
  const std::int64_t side = study.quick ? 512 : 1024;
  const std::int64_t threads = openmp.info().compute_units;
  // As in the fractal's variants.json: 0 is static, 1 dynamic and 2 guided.
  const std::vector<std::tuple<std::string, std::int64_t, std::int64_t>> choices{
      {"static", 0, (side + threads - 1) / threads},
      {"dynamic, 1 row", 1, 1},
      {"dynamic, side/32 rows", 1, side / 32},
      {"dynamic, side/threads rows", 1, std::max<std::int64_t>(side / threads, 1)},
      {"guided", 2, 1}};
  std::vector<Study::Arm> arms;
  for (const auto& [name, schedule, chunk] : choices) {
    arms.push_back({{openmp, {.variant = "plain", .parameters = {{"SCHEDULE", schedule}, {"CHUNK", chunk}}}},
                    {{"schedule", name}}});
  }
  for (const char* name : {"mandelbrot", "julia-rabbit"}) {
    find_extremes(study, fmt::format("For {} on {} threads", name, threads), arms,
                  study.measure("fractal", {{"name", name}, {"size", std::to_string(side)}}, arms));
  }
  if (threads == 2)
    study.find(
        "Both pictures have equal halves, so two threads hardly feel the uneven rows; try `threads` 3 or "
        "more.");
}

void work_groups(Study& study) {
  for (const Device& device : study.kernel_devices()) {
    std::vector<Study::Arm> arms;
    for (const auto& [across, down] : {std::pair(1, 1), std::pair(16, 16), std::pair(32, 16)}) {
      for (const int pixels : {1, 4}) {
        arms.push_back({{device,
                         {.variant = "plain",
                          .parameters = {{"GROUP_X", across}, {"GROUP_Y", down}, {"PIXELS", pixels}}}},
                        {{"shape", fmt::format("{}x{} with {} pixel{} an item", across, down, pixels,
                                               pixels == 1 ? "" : "s")}}});
      }
    }
    const char* side = study.quick ? "256" : device.info().type == DeviceType::gpu ? "4096" : "1024";
    find_extremes(study, fmt::format("Of the work-group shapes on {}", device.info().id), arms,
                  study.measure("fractal", {{"size", side}}, arms));
  }
}

void scaling(Study& study) {
  const unsigned most = study.runtime.device("openmp").info().compute_units;
  std::vector<unsigned> counts;
  for (unsigned threads = 1; threads < most; threads *= 2) counts.push_back(threads);
  counts.push_back(most);
  // A batch of equal products, so that the work can grow exactly with the threads.
  const auto measure = [&](unsigned threads, unsigned shares, const char* work) {
    const Study::Arm arm{{Runtime({.threads = threads}).device("openmp"), {}},
                         {{"threads", threads}, {"work", work}}};
    return study
        .measure("matmul", {{"size", study.quick ? "256" : "512"}, {"batch", std::to_string(8 * shares)}},
                 {arm})
        .front();
  };
  const Result fixed_alone = measure(1, most, "fixed");
  const Result growing_alone = measure(1, 1, "growing");
  if (most == 1) study.find("There is one thread, so nothing scales; try `threads`.");
  for (const unsigned threads : std::span(counts).subspan(1)) {
    find_scaling(study, threads, false, fixed_alone, measure(threads, most, "fixed"));
    find_scaling(study, threads, true, growing_alone, measure(threads, threads, "growing"));
  }
}

}  // namespace polykern::services::studies
