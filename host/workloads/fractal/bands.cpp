#include "host/workloads/fractal/bands.hpp"

#include <algorithm>

#include "host/io/formats.hpp"
#include "host/io/npy.hpp"
#include "host/io/png.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/fractal/palette.hpp"

namespace polykern {
namespace workloads::fractal {
namespace {

using Counts = std::span<const std::uint32_t>;
using Producer = std::function<void(const BandSink&)>;

void write_png(const std::filesystem::path& path, const Scene& scene, const Palette& palette,
               const Producer& produce) {
  io::PngWriter writer(path, scene.width, scene.height, io::PngPixels::rgb8);
  produce([&](Rows rows, Counts counts) {
    writer.write_rows(rows.count, [&](std::size_t row, std::span<std::uint8_t> rgb) {
      palette.paint(counts.subspan(row * scene.width, scene.width), rgb);
    });
  });
  writer.commit();
}

void write_npy(const std::filesystem::path& path, const Scene& scene, const Producer& produce) {
  io::NpyWriter writer(path, DType::u32, {scene.height, scene.width});
  produce([&](Rows, Counts counts) { writer.write(std::as_bytes(counts)); });
  writer.commit();
}

void write_text(const std::filesystem::path& path, const Scene& scene, const Producer& produce) {
  const Array<std::uint32_t> whole({scene.height, scene.width});
  io::check_array_output(path, whole.dtype(), whole.shape());
  core::require_host_memory(whole.size_bytes(), "counts that are saved as text");
  produce([&](Rows rows, Counts counts) {
    std::ranges::copy(counts, whole.write().data() + std::size_t{rows.top} * scene.width);
  });
  save(path, whole);
}

}  // namespace

void count_in_bands(const Team& team, const Scene& scene, const CallOptions& options, const BandSink& sink,
                    std::size_t band_bytes) {
  const std::size_t band_rows =
      round_up(ceil_div(band_bytes, sizeof(std::uint32_t) * scene.width), kTileRows);
  Array<std::uint32_t> band;
  Report total;
  for (std::uint32_t top = 0; top < scene.height;) {
    const Rows rows{top, static_cast<std::uint32_t>(std::min<std::size_t>(band_rows, scene.height - top))};
    if (band.shape()[0] != rows.count) band = Array<std::uint32_t>({rows.count, scene.width});
    Report report;
    CallOptions band_options = options;
    band_options.report = &report;
    band_options.progress = [&](double fraction) {
      if (options.progress) options.progress((top + fraction * rows.count) / scene.height);
    };
    count_rows(team, scene, rows, band, band_options);
    accumulate(total, report);
    sink(rows, band.read());
    band_options.progress(1);
    top += rows.count;
  }
  if (options.report != nullptr) *options.report = total;
}

void write_bands(const std::filesystem::path& path, const Scene& scene, std::string_view palette,
                 const Producer& produce) {
  const Palette colours(palette, scene.iterations);
  io::Extensions allowed = io::array_extensions();
  allowed.insert(allowed.begin(), ".png");
  check_output(path, allowed);
  const std::string extension = io::extension_of(path);
  if (extension == ".png") return write_png(path, scene, colours, produce);
  (extension == ".npy" ? write_npy : write_text)(path, scene, produce);
}

}  // namespace workloads::fractal

void save_fractal(const Team& team, const std::filesystem::path& path, const FractalView& view,
                  std::string_view palette, const CallOptions& options) {
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(view);
  workloads::fractal::write_bands(path, scene, palette, [&](const workloads::fractal::BandSink& sink) {
    workloads::fractal::count_in_bands(team, scene, options, sink);
  });
}

}  // namespace polykern
