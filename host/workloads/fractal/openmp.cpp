#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <polykern/error.hpp>

#include "host/workloads/fractal/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::fractal {
namespace {

// By the value of the parameter SCHEDULE.
constexpr std::array kSchedules{cpu::Schedule::fixed, cpu::Schedule::dynamic, cpu::Schedule::guided};

Ends from_row(const Scene& scene, Ends ends, std::size_t row) {
  const std::size_t first = row * scene.width;
  if (ends.lasts == nullptr) return ends.counts + first;
  return {ends.counts + first, static_cast<std::byte*>(ends.lasts) + 2 * first * size_of(scene.precision)};
}

void run_serial(Call& call, const Scene& scene, Rows rows, Ends ends) {
  call.in_steps(rows.count, 1, [&](std::size_t begin, std::size_t end) {
    const Rows part{static_cast<std::uint32_t>(rows.top + begin), static_cast<std::uint32_t>(end - begin)};
    call.on_host([&] { plain_counter(scene)(scene, part, from_row(scene, ends, begin)); });
  });
}

void run_threaded(Call& call, const Scene& scene, Rows rows, Ends ends) {
  const std::size_t schedule = call.parameter("SCHEDULE");
  if (schedule >= kSchedules.size())
    throw UnsupportedError(
        fmt::format("SCHEDULE must be 0 (static), 1 (dynamic) or 2 (guided), not {}", schedule));
  const bool plain = call.variant() != "simd";
  const RowCounter counter = plain ? plain_counter(scene) : vector_counter(scene);
  const std::size_t strip_rows = plain ? 1 : kTileRows;
  const std::size_t chunk = std::max<std::size_t>(1, call.parameter("CHUNK") / strip_rows);
  const cpu::Loop loop{.schedule = kSchedules[schedule], .chunk = chunk};
  // Cutting the work into steps would even out the very imbalance that the other schedules are there to show.
  const std::size_t grain =
      loop.schedule == cpu::Schedule::dynamic ? strip_rows * chunk * call.info().compute_units : rows.count;

  call.in_steps(rows.count, grain, [&](std::size_t begin, std::size_t end) {
    call.on_host([&] {
      cpu::parallel_for(ceil_div(end - begin, strip_rows), loop, [&](std::size_t strip) {
        const std::size_t first = begin + strip * strip_rows;
        const Rows part{static_cast<std::uint32_t>(rows.top + first),
                        static_cast<std::uint32_t>(std::min(strip_rows, end - first))};
        counter(scene, part, from_row(scene, ends, first));
      });
    });
  });
}

}  // namespace

void run_on_host(Call& call, const Scene& scene, Rows rows, const EndArrays& ends) {
  const HostView<std::uint32_t> counts = overwrite<std::uint32_t>(ends.counts);
  const auto lasts = ends.lasts ? std::optional(overwrite_bytes(*ends.lasts)) : std::nullopt;
  const auto run = call.info().capabilities().is_reference ? run_serial : run_threaded;
  run(call, scene, rows, {counts.data(), lasts ? lasts->data() : nullptr});
}

}  // namespace polykern::workloads::fractal
