#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/drawing/on_host.hpp"
#include "host/workloads/flame/stages.hpp"

namespace polykern::workloads::flame {
namespace {

using Glow = Kernels::Glow;

// The totals' array takes the blurred glows once they have been scaled.
struct Buffers {
  explicit Buffers(const Plan& plan)
      : totals(scratch(DType::f32, {4 * plan.bins()})),
        glows(scratch(DType::f32, {4 * plan.bins()})),
        levels(scratch(DType::u8, {plan.bins()})) {}

  AnyArray totals;
  AnyArray glows;
  AnyArray levels;
};

std::size_t bins_in_reach(const Plan& plan) {
  return std::size_t{2 * plan.tone.reach + 1} * (2 * plan.tone.reach + 1);
}

void launch_stages(Call& call, const Plan& plan, const Histogram& histogram, const AnyArray& picture) {
  const Kernels::Tone& tone = plan.tone;
  require_short_loops(call, 4 * bins_in_reach(plan));
  const bool has_tiles = call.info().type == DeviceType::cpu && !core::is_llvmpipe(call.info());
  const Extents tile = has_tiles ? Extents{Kernels::TILE_COLUMNS, Kernels::TILE_ROWS} : Extents{1, 1};
  const Defines defines{{"TILE_COLUMNS", std::to_string(tile[0])}, {"TILE_ROWS", std::to_string(tile[1])}};
  const Kernel blur = call.kernel("tone", "blur", defines);
  const auto launch = [&](const char* name, std::uint64_t items, const auto&... arguments) {
    const Kernel kernel = call.kernel("tone", name, defines);
    call.launch(kernel, drawing::range_for(call, kernel, items), std::uint64_t{0}, items, arguments...);
  };

  const Buffers buffers(plan);
  launch("collect", plan.bins(), out(buffers.totals), in(histogram.bins), in(histogram.carries));
  launch("scale", plan.bins(), out(buffers.glows), out(buffers.levels), in(buffers.totals), tone);
  const std::size_t across = ceil_div(tone.columns, tile[0]);
  call.in_steps(across * ceil_div(tone.rows, tile[1]), across, [&](std::uint64_t begin, std::uint64_t end) {
    const Range range =
        has_tiles ? Range{.global = end - begin, .local = 1} : drawing::range_for(call, blur, end - begin);
    call.launch(blur, range, begin, end, out(buffers.totals), in(buffers.glows), in(buffers.levels), tone,
                in(plan.radii), in(plan.weights));
  });
  launch("develop", tone.width * plan.height, out(picture), in(buffers.totals), tone, in(plan.filter));
}

}  // namespace

double developing_operations(const Plan& plan) {
  return static_cast<double>(plan.bins()) * (100 + 10 * static_cast<double>(bins_in_reach(plan)));
}

void develop_on_host(const Plan& plan, const Histogram& histogram, const AnyArray& picture,
                     const std::function<void()>& check_stop) {
  const Kernels::Tone& tone = plan.tone;
  const auto for_each = [&](std::size_t columns, std::size_t rows, const auto& body) {
    drawing::in_parallel(0, rows, [&](std::size_t row) {
      check_stop();
      for (std::uint32_t column = 0; column < columns; ++column)
        body(column, static_cast<std::uint32_t>(row));
    });
  };
  const Buffers buffers(plan);
  const auto totals = overwrite<Glow>(buffers.totals);
  const auto glows = overwrite<Glow>(buffers.glows);
  const auto levels = overwrite<std::uint8_t>(buffers.levels);
  const auto bins = histogram.bins.read();
  const auto carries = histogram.carries.read();
  for_each(tone.columns, tone.rows, [&](std::uint32_t column, std::uint64_t row) {
    Kernels::collect_bin(totals.data(), row * tone.columns + column, bins.data(), carries.data());
  });
  for_each(tone.columns, tone.rows, [&](std::uint32_t column, std::uint32_t row) {
    Kernels::scale_bin(glows.data(), levels.data(), column, row, totals.data(), tone);
  });

  const auto radii = plan.radii.read();
  const auto weights = plan.weights.read();
  for_each(ceil_div(tone.columns, Kernels::TILE_COLUMNS), ceil_div(tone.rows, Kernels::TILE_ROWS),
           [&](std::uint32_t across, std::uint32_t down) {
             Kernels::blur_tile(totals.data(), static_cast<int>(across) * Kernels::TILE_COLUMNS,
                                static_cast<int>(down) * Kernels::TILE_ROWS, glows.data(), levels.data(),
                                tone, radii.data(), weights.data());
           });
  const auto filter = plan.filter.read();
  const auto pixels = overwrite<std::uint8_t>(picture);
  for_each(tone.width, plan.height, [&](std::uint32_t column, std::uint32_t row) {
    Kernels::develop_pixel(pixels.data(), column, row, totals.data(), tone, filter.data());
  });
}

void develop(Call& call, const Plan& plan, const Histogram& histogram, const AnyArray& picture) {
  if (!call.info().capabilities().runs_host_code) return launch_stages(call, plan, histogram, picture);
  call.on_host([&] { develop_on_host(plan, histogram, picture, [&] { call.check_stop(); }); });
}

}  // namespace polykern::workloads::flame
