// The studies of how one device is given its work.
#include <algorithm>
#include <polykern/error.hpp>

#include "tools/studies/study.hpp"

namespace polykern::cli::studies {
namespace {

// Says which arm was quickest and which slowest.
void find_extremes(Study& study, std::string_view subject, const std::vector<Study::Arm>& arms,
                   const std::vector<bench::Result>& results) {
  std::multimap<double, std::size_t> by_time;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    if (ok(results[arm])) by_time.emplace(results[arm].kernel.median(), arm);
  }
  if (by_time.size() < 2) return;
  const std::size_t quickest = by_time.begin()->second;
  const std::size_t slowest = by_time.rbegin()->second;
  const bool is_clear = results[quickest].kernel.interval().high < results[slowest].kernel.interval().low;
  study.find("{}, the quickest is {}; the slowest, {}, takes {:.2f}x as long{}.", subject,
             arms[quickest].labels.front().value.text(), arms[slowest].labels.front().value.text(),
             by_time.rbegin()->first / by_time.begin()->first, is_clear ? "" : ", which is within the noise");
}

}  // namespace

void schedules(Study& study) {
  const Device openmp = study.invocation.runtime().device("openmp");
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
                  study.measure("fractal", {{"--name", name}, {"--size", std::to_string(side)}}, arms));
  }
  if (threads == 2)
    study.find(
        "Both pictures have equal halves, so two threads hardly feel the uneven rows; try --threads 3 or "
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
    find_extremes(study, fmt::format("Of the group shapes on {}", device.info().id), arms,
                  study.measure("fractal", {{"--size", side}}, arms));
  }
}

void scaling(Study& study) {
  const unsigned most = study.invocation.runtime().device("openmp").info().compute_units;
  std::vector<unsigned> counts;
  for (unsigned threads = 1; threads < most; threads *= 2) counts.push_back(threads);
  counts.push_back(most);
  // A batch of equal products, so that the work can grow exactly with the threads.
  const auto seconds = [&](unsigned threads, unsigned shares, const char* work) {
    const Study::Arm arm{{Runtime({.threads = threads}).device("openmp"), {}},
                         {{"threads", threads}, {"work", work}}};
    const bench::Result result =
        study
            .measure("matmul",
                     {{"--size", study.quick ? "256" : "512"}, {"--batch", std::to_string(8 * shares)}},
                     {arm})
            .front();
    if (!ok(result))
      throw CheckError(fmt::format("matmul failed on {} threads: {}", threads, result.message));
    return result.kernel.median();
  };
  const double fixed_alone = seconds(1, most, "fixed");
  const double growing_alone = seconds(1, 1, "growing");
  if (most == 1) study.find("There is one thread, so nothing scales; try --threads.");
  for (const unsigned threads : std::span(counts).subspan(1)) {
    const double count = threads;
    const double speedup = fixed_alone / seconds(threads, most, "fixed");
    const double scaled = count * growing_alone / seconds(threads, threads, "growing");
    study.find(
        "{} threads on fixed work: speed-up {:.2f}, efficiency {:.0f}%, and a serial fraction by Amdahl of "
        "{:.1f}%.",
        threads, speedup, 100 * speedup / count,
        100 * std::clamp((count / speedup - 1) / (count - 1), 0.0, 1.0));
    study.find(
        "{} threads on growing work: speed-up {:.2f}, efficiency {:.0f}%, and a serial fraction by Gustafson "
        "of {:.1f}%.",
        threads, scaled, 100 * scaled / count, 100 * std::clamp((count - scaled) / (count - 1), 0.0, 1.0));
  }
}

}  // namespace polykern::cli::studies
