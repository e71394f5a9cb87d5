#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/workloads/fractal/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::fractals {
namespace {

// The values of the parameter SCHEDULE.
enum Schedule : std::size_t { kStatic, kDynamic, kGuided };

template <class Body>
void parallel_for(std::size_t count, std::size_t schedule, std::size_t chunk, const Body& body) {
  if (schedule == kStatic) {
#pragma omp parallel for schedule(static)
    for (std::size_t index = 0; index < count; ++index) body(index);
  } else if (schedule == kDynamic) {
#pragma omp parallel for schedule(dynamic, chunk)
    for (std::size_t index = 0; index < count; ++index) body(index);
  } else {
#pragma omp parallel for schedule(guided, chunk)
    for (std::size_t index = 0; index < count; ++index) body(index);
  }
}

void run_serial(dispatch::Call& call, const Scene& scene, Rows rows, std::uint32_t* counts) {
  call.in_steps(rows.count, 1, [&](std::size_t begin, std::size_t end) {
    const Rows part{static_cast<std::uint32_t>(rows.top + begin), static_cast<std::uint32_t>(end - begin)};
    call.on_host([&] { plain_counter(scene)(scene, part, counts + begin * scene.width); });
  });
}

void run_threaded(dispatch::Call& call, const Scene& scene, Rows rows, std::uint32_t* counts) {
  const std::size_t schedule = call.parameter("SCHEDULE");
  if (schedule > kGuided)
    throw UnsupportedError(
        fmt::format("SCHEDULE must be 0 (static), 1 (dynamic) or 2 (guided), not {}", schedule));
  const bool plain = call.variant() == "plain";
  const RowCounter counter = plain ? plain_counter(scene) : vector_counter(scene);
  const std::size_t strip_rows = plain ? 1 : kTileRows;
  const std::size_t chunk = std::max<std::size_t>(1, call.parameter("CHUNK") / strip_rows);
  // Cutting the work into steps would even out the very imbalance that the other schedules are there to show.
  const std::size_t grain =
      schedule == kDynamic ? strip_rows * chunk * call.info().compute_units : rows.count;

  call.in_steps(rows.count, grain, [&](std::size_t begin, std::size_t end) {
    call.on_host([&] {
      parallel_for(core::ceil_div(end - begin, strip_rows), schedule, chunk, [&](std::size_t strip) {
        const std::size_t first = begin + strip * strip_rows;
        const Rows part{static_cast<std::uint32_t>(rows.top + first),
                        static_cast<std::uint32_t>(std::min(strip_rows, end - first))};
        counter(scene, part, counts + first * scene.width);
      });
    });
  });
}

}  // namespace

void run_on_host(dispatch::Call& call, const Scene& scene, Rows rows, const AnyArray& counts) {
  const HostView<std::uint32_t> view = dispatch::overwrite<std::uint32_t>(counts);
  (call.info().backend == Backend::serial ? run_serial : run_threaded)(call, scene, rows, view.data());
}

}  // namespace polykern::fractals
