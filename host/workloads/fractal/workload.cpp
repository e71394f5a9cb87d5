#include "host/workloads/fractal/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <polykern/error.hpp>

#include "host/workloads/fractal/backends.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::workloads::fractal {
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

PeerTask peer_task_of(const Scene& scene, const AnyArray& counts) {
  const std::array plane{scene.spacing, scene.centre.real(), scene.centre.imag(), scene.c.real(),
                         scene.c.imag()};
  return {"fractal",
          scene.precision,
          {{"fractal", static_cast<int>(scene.fractal)},
           {"width", scene.width},
           {"height", scene.height},
           {"iterations", scene.iterations}},
          {in(Array<double>::copy_of(plane).converted(scene.precision)), out(counts)}};
}

Case make_case(const Settings& settings) {
  const FractalView view = view_from(settings.text("name", "mandelbrot"), settings);
  const Scene scene = scene_of(view);
  const Array<std::uint32_t> counts({view.height, view.width});
  core::require_host_memory(counts.size_bytes(), "the fractal");
  const double serial_seconds = guess_serial_seconds(view);
  const auto verify = [=] {
    const double stride =
        std::min<double>(std::ceil(serial_seconds / cpu::Threads::count() / kVerifySeconds), scene.height);
    // An odd stride meets every row of a tile.
    return verify_rows(scene, {0, scene.height}, counts.read(), static_cast<std::uint32_t>(stride) | 1U);
  };
  return {
      .parameters = {{"name", name_of(view.fractal)},
                     view.width == view.height ? Field("size", view.width)
                                               : Field("size", fmt::format("{}x{}", view.width, view.height)),
                     {"iterations", view.iterations},
                     {"precision", name_of(scene.precision)}},
      .outputs = {counts},
      // Some variants skip iterations, so no count of operations holds for all.
      .work = {.bytes = static_cast<double>(counts.size_bytes()),
               .arithmetic = DType::opaque,
               .amount = static_cast<double>(counts.size()),
               .unit = "pixels",
               .serial_seconds = serial_seconds},
      .run = [=](const Team& team, const CallOptions& call) { fractal_into(team, counts, view, call); },
      .verify = verify,
      .traits = {std::string(name_of(view.fractal)), std::string(name_of(scene.precision))},
      .peer_task = peer_task_of(scene, counts)};
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(),
                                      {"name", "", "which one (default mandelbrot)"},
                                      {"iterations", "", "the most steps for a pixel (default 500)"}};
  all.push_back({"fractal", routine(), settings, "1024", "4096", make_case, on_files(), draw_case});
}

FractalView view_from(std::string_view name, const Settings& settings) {
  FractalView view{.fractal = fractal_named(name), .precision = settings.precision()};
  view.iterations = static_cast<std::uint32_t>(settings.count("iterations", view.iterations, 0, UINT32_MAX));
  if (!settings.has("size")) return view;
  const std::vector<std::size_t> sides = settings.extents("size");
  if (sides.empty() || sides.size() > 2)
    throw InputError(
        fmt::format("`size` must be a side, or WIDTHxHEIGHT, not \"{}\"", settings.text("size")));
  view.width = sides.front();
  view.height = sides.back();
  return view;
}

Verdict verify_rows(const Scene& scene, Rows rows, std::span<const std::uint32_t> counts,
                    std::uint32_t stride, const std::stop_token& stop) {
  const RowCounter reference = plain_counter(scene);
  Verdict verdict{true, stride == 1 ? "all pixels" : fmt::format("one row in {}", stride)};
  std::uint32_t first_wrong = rows.count;
  std::mutex mutex;
  cpu::parallel_for(
      ceil_div(rows.count, stride), {.schedule = cpu::Schedule::dynamic}, [&](std::size_t turn) {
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

}  // namespace polykern::workloads::fractal
