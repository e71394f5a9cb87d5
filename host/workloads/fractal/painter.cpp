#include "host/workloads/fractal/painter.hpp"

#include <algorithm>
#include <ranges>

#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/drawing/on_host.hpp"

namespace polykern::workloads::fractal {
namespace {

// The first count of each entry of a table by count.
std::vector<std::uint32_t> run_starts_of(const drawing::Palette& palette, std::uint32_t iterations) {
  std::vector<std::uint32_t> starts;
  for (std::uint64_t count = 0; count < iterations;) {
    const auto start = starts.emplace_back(static_cast<std::uint32_t>(count++));
    if (count < Paints::kDirectCounts) continue;
    // Over so short a stretch, no palette leaves a colour and comes back to it.
    const auto stretch = std::views::iota(count, std::min<std::uint64_t>(count + count / 4096, iterations));
    const auto is_same = [&, colour = palette.colour(start)](std::uint64_t next) {
      return palette.colour(static_cast<std::uint32_t>(next)) == colour;
    };
    count += static_cast<std::uint64_t>(std::ranges::partition_point(stretch, is_same) - stretch.begin());
  }
  return starts;
}

}  // namespace

Painter::Painter(const drawing::Palette& palette, Paints::Painting painting) : painting_(painting) {
  std::vector<drawing::ExactColour> table;
  std::vector<std::uint32_t> starts;
  if (painting.is_smooth) {
    constexpr double kShades = Paints::kShadesPerOctave;
    const auto entries =
        static_cast<std::size_t>(kShades * std::log2(1 + (painting.iterations + 64.0) / 7)) + 2;
    for (std::size_t entry = 0; entry < entries; ++entry)
      table.push_back(palette.continuous(7 * (std::exp2(static_cast<double>(entry) / kShades) - 1)));
  } else {
    starts = run_starts_of(palette, painting.iterations);
  }
  starts.push_back(painting.iterations);
  std::vector<std::uint32_t> colours;
  for (const std::uint32_t count : starts) {
    const auto [red, green, blue] = palette.colour(count);
    colours.push_back(std::uint32_t{red} | std::uint32_t{green} << 8U | std::uint32_t{blue} << 16U);
    table.push_back({1.0 * red, 1.0 * green, 1.0 * blue});
  }
  painting_.entries = static_cast<std::uint32_t>(table.size() - 1);
  run_starts_ = Array<std::uint32_t>::copy_of(starts);
  colours_ = Array<std::uint32_t>::copy_of(colours);
  if (only_looks_up()) return;
  lights_ = Array<float>({3 * table.size()});
  std::ranges::transform(table | std::views::join, lights_.write().data(), drawing::linear_light);
}

Kernel Painter::kernel(Call& call) const {
  return call.kernel("fractal/paint", only_looks_up() ? "look_up" : "paint",
                     {{"T", "float"}, {"T_BYTES", "4"}});
}

void Painter::launch(Call& call, const Kernel& kernel, std::size_t rows, const AnyArray& picture,
                     const AnyArray& counts, const AnyArray& excesses) const {
  const std::uint64_t pixels = rows * painting_.width;
  const Range range = drawing::range_for(call, kernel, pixels);
  if (only_looks_up())
    return call.launch(kernel, range, out(picture), pixels, in(counts), painting_, in(run_starts_),
                       in(colours_));
  call.launch(kernel, range, out(picture), pixels, in(counts), in(excesses), painting_, in(run_starts_),
              in(lights_));
}

void Painter::paint_row(std::uint32_t row, std::byte* picture, const std::uint32_t* counts,
                        const float* excesses) const {
  const auto starts = run_starts_.read();
  const auto colours = colours_.read();
  const auto lights = lights_.read();
  auto* const levels = reinterpret_cast<std::uint8_t*>(picture);
  drawing::with_fma([&, painting = painting_, looks_up = only_looks_up()] {
    for (std::uint32_t column = 0; column < painting.width; ++column) {
      if (looks_up) {
        Paints::look_up_pixel(levels, std::uint64_t{row} * painting.width + column, counts, painting,
                              starts.data(), colours.data());
      } else {
        Paints::paint_pixel(levels, column, row, counts, excesses, painting, starts.data(),
                            reinterpret_cast<const Paints::Light*>(lights.data()));
      }
    }
  });
}

}  // namespace polykern::workloads::fractal
