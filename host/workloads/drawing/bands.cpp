#include "host/workloads/drawing/bands.hpp"

#include <algorithm>
#include <cstring>
#include <polykern/io.hpp>

#include "host/io/formats.hpp"
#include "host/io/npy.hpp"
#include "host/io/png.hpp"
#include "host/workloads/drawing/recipe.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::drawing {
namespace {

using Producer = std::function<void(const BandSink&)>;

void write_png(const std::filesystem::path& path, const Drawing& drawing, const Producer& produce) {
  io::PngWriter writer(path, drawing.width, drawing.height,
                       {3, 8 * size_of(drawing.type), drawing.is_continuous},
                       {{kRecipeKeyword, recipe_text(drawing.recipe)}});
  produce([&](Rows rows, const AnyArray& band) {
    const HostView<const std::byte> levels = band.read_bytes();
    writer.write_rows(rows.count, [&](std::size_t row, std::span<std::uint8_t> bytes) {
      std::memcpy(bytes.data(), &levels[row * bytes.size()], bytes.size());
      if (drawing.type == DType::u8 || std::endian::native == std::endian::big) return;
      for (std::size_t at = 0; at < bytes.size(); at += 2) std::swap(bytes[at], bytes[at + 1]);
    });
  });
  writer.commit();
}

void write_npy(const std::filesystem::path& path, const Drawing& drawing, const Producer& produce) {
  io::NpyWriter writer(path, drawing.type, {drawing.height, drawing.width});
  produce([&](Rows, const AnyArray& band) { writer.write(band.read_bytes()); });
  writer.commit();
}

void write_text(const std::filesystem::path& path, const Drawing& drawing, const Producer& produce) {
  const AnyArray whole = drawing.array_for(drawing.all_rows());
  io::check_array_output(path, whole.dtype(), whole.shape());
  core::require_host_memory(whole.size_bytes(), "counts that are saved as text");
  produce([&](Rows rows, const AnyArray& band) {
    std::ranges::copy(band.read_bytes(), whole.write_bytes().data() + rows.top * drawing.row_bytes());
  });
  save(path, whole);
}

}  // namespace

std::size_t rows_in_band(const Team& team, const Drawing& drawing) {
  constexpr std::size_t kHostBytes = 24 * core::kMiB;
  constexpr std::size_t kDownloadBytes = 8 * core::kMiB;  // its pinned buffers take twice as much again
  constexpr std::size_t kDeviceBytes = core::kGiB;
  constexpr std::size_t kTileRows = 4;  // which the vector code does at once
  if (!drawing.divides) return drawing.height;
  const bool scratch_is_on_host =
      std::ranges::any_of(team.members(), [](const Device& device) { return device.info().unified_memory; });
  const std::size_t all_bytes = drawing.row_bytes() + drawing.scratch_bytes_per_row;
  const std::size_t rows = scratch_is_on_host
                               ? kHostBytes / all_bytes
                               : std::min(kDownloadBytes / drawing.row_bytes(), kDeviceBytes / all_bytes);
  return rows < kTileRows ? std::max<std::size_t>(rows, 1) : rows / kTileRows * kTileRows;
}

CallOptions part_of(const CallOptions& options, double before, double share, Report& report) {
  CallOptions part = options;
  part.report = &report;
  part.progress = [progress = options.progress, before, share](double fraction) {
    if (progress) progress(std::min(before + share * fraction, 1.0));
  };
  return part;
}

void draw_in_bands(const Team& team, const Drawing& drawing, const CallOptions& options, const BandSink& sink,
                   std::size_t band_rows) {
  const double height = drawing.height;
  AnyArray band;
  Report total;
  for (std::uint32_t top = 0; top < drawing.height;) {
    const Rows rows{top, static_cast<std::uint32_t>(std::min<std::size_t>(band_rows, drawing.height - top))};
    if (band.shape()[0] != rows.count) band = drawing.array_for(rows);
    Report report;
    drawing.draw(team, rows, band, part_of(options, top / height, rows.count / height, report));
    accumulate(total, report);
    sink(rows, band);
    top += rows.count;
    if (options.progress) options.progress(top / height);
  }
  if (options.report != nullptr) *options.report = total;
}

void write_bands(const std::filesystem::path& path, const Drawing& drawing, const Producer& produce) {
  io::Extensions allowed = io::array_extensions();
  allowed.insert(allowed.begin(), ".png");
  check_output(path, drawing.is_picture ? io::Extensions{".png"} : allowed);
  if (drawing.is_picture) return write_png(path, drawing, produce);
  (io::extension_of(path) == ".npy" ? write_npy : write_text)(path, drawing, produce);
}

}  // namespace polykern::workloads::drawing
