#include "host/workloads/fractal/descriptor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include <mutex>
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::fractals {
namespace {

// Beyond this, a benchmark checks a sample of the rows.
constexpr double kVerifySeconds = 0.25;

// From a thumbnail of the view, since the time depends on what is in it.
double guess_serial_seconds(FractalView view) {
  const auto pixels = static_cast<double>(view.width * view.height);
  view.width = view.height = 31;
  const Scene thumbnail = scene_of(view);
  std::vector<std::uint32_t> counts(view.width * view.height);
  const double seconds =
      core::seconds_of([&] { plain_counter(thumbnail)(thumbnail, {0, thumbnail.height}, counts.data()); });
  return seconds * pixels / static_cast<double>(counts.size());
}

class FractalProblem final : public bench::Problem {
 public:
  explicit FractalProblem(const io::Settings& settings)
      : view_(view_from(settings.text("--name", "mandelbrot"), settings)),
        scene_(scene_of(view_)),
        counts_({view_.height, view_.width}) {
    core::require_host_memory(counts_.size_bytes(), "the fractal");
    outputs = {counts_};
    const io::Value size = view_.width == view_.height
                               ? io::Value(view_.width)
                               : io::Value(fmt::format("{}x{}", view_.width, view_.height));
    parameters = {{"name", name_of(view_.fractal)},
                  {"size", size},
                  {"iterations", view_.iterations},
                  {"precision", name_of(scene_.precision)}};
    traits = {std::string(name_of(view_.fractal)), std::string(name_of(scene_.precision))};
    // Short cuts leave steps undone, so no count of operations holds for every variant.
    work = {.bytes = static_cast<double>(counts_.size_bytes()),
            .arithmetic = DType::opaque,
            .amount = static_cast<double>(counts_.size()),
            .unit = "pixels",
            .serial_seconds = guess_serial_seconds(view_)};
  }

  void run(const Team& team, const CallOptions& options) override {
    fractal_into(team, counts_, view_, options);
  }

  bench::Verdict verify() override {
    const double stride = std::min<double>(
        std::ceil(work.serial_seconds / cpu::Threads::count() / kVerifySeconds), scene_.height);
    // An odd stride meets every row of a tile.
    return verify_rows(scene_, {0, scene_.height}, counts_.read(), static_cast<std::uint32_t>(stride) | 1U);
  }

 private:
  FractalView view_;
  Scene scene_;
  Array<std::uint32_t> counts_;
};

}  // namespace

bench::Workload workload() {
  return {.name = "fractal",
          .routine = "fractal",
          .flags = {{"--name", "which one (default mandelbrot)"},
                    {"--iterations", "the most steps for a pixel (default 500)"}},
          .cpu_size = "1024",
          .gpu_size = "4096",
          .make = [](const io::Settings& settings) { return std::make_unique<FractalProblem>(settings); }};
}

FractalView view_from(std::string_view name, const io::Settings& settings) {
  FractalView view{.fractal = fractal_named(name), .precision = settings.precision()};
  view.iterations =
      static_cast<std::uint32_t>(settings.count("--iterations", view.iterations, 0, UINT32_MAX));
  if (!settings.has("--size")) return view;
  const std::vector<std::size_t> sides = io::parse_extents(settings.text("--size"), "--size");
  if (sides.empty() || sides.size() > 2)
    throw InputError(
        fmt::format("--size must be a side, or WIDTHxHEIGHT, not \"{}\"", settings.text("--size")));
  view.width = sides.front();
  view.height = sides.back();
  return view;
}

bench::Verdict verify_rows(const Scene& scene, Rows rows, std::span<const std::uint32_t> counts,
                           std::uint32_t stride, const std::stop_token& stop) {
  const RowCounter reference = plain_counter(scene);
  bench::Verdict verdict{true, stride == 1 ? "all pixels" : fmt::format("one row in {}", stride)};
  std::uint32_t first_wrong = rows.count;
  std::mutex mutex;
  cpu::parallel_for(
      core::ceil_div(rows.count, stride), {.schedule = cpu::Schedule::dynamic}, [&](std::size_t turn) {
        if (stop.stop_requested()) throw Cancelled("the check was stopped");
        const auto row = static_cast<std::uint32_t>(turn * stride);
        std::vector<std::uint32_t> expected(scene.width);
        reference(scene, {rows.top + row, 1}, expected.data());
        const auto [right, got] =
            std::ranges::mismatch(expected, counts.subspan(std::size_t{row} * scene.width, scene.width));
        if (right == expected.end()) return;
        const std::scoped_lock lock(mutex);
        if (row < first_wrong) {
          first_wrong = row;
          verdict.right = false;
          verdict.detail = fmt::format("the count in row {}, column {} is {}, not {}", rows.top + row,
                                       right - expected.begin(), *got, *right);
        }
      });
  return verdict;
}

}  // namespace polykern::fractals
