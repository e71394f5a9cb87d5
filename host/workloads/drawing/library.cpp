// The public functions that draw any kind of fractal.
#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/fractal.hpp>
#include <ranges>

#include "host/io/formats.hpp"
#include "host/workloads/drawing/bands.hpp"
#include "host/workloads/drawing/request.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

namespace drawing = workloads::drawing;

drawing::Drawing checked_drawing(const Settings& settings, drawing::Product product) {
  const std::vector<Setting> known = drawing::request_settings();
  for (const std::string& name : settings.all() | std::views::keys) {
    if (std::ranges::count(known, name, &Setting::name) == 0)
      throw InputError(fmt::format("a fractal has no setting \"{}\"", name));
  }
  const Monitor monitor{.on_notice = [](std::string_view text) { core::warn_once({std::string(text)}); }};
  return drawing::drawing_of(drawing::recipe_for(settings, product, monitor), product);
}

AnyArray drawn_whole(const Team& team, const drawing::Drawing& image, const CallOptions& options) {
  const AnyArray whole = image.array_for(image.all_rows());
  core::require_host_memory(whole.size_bytes(), "the fractal");
  const std::size_t band_rows = drawing::rows_in_band(team, image);
  if (band_rows >= image.height) {
    image.draw(team, image.all_rows(), whole, options);
    return whole;
  }
  const auto keep = [&](drawing::Rows rows, const AnyArray& band) {
    band.copy_to({whole.write_bytes().data() + rows.top * image.row_bytes(), band.size_bytes()});
  };
  drawing::draw_in_bands(team, image, options, keep, band_rows);
  return whole;
}

}  // namespace

AnyArray fractal_picture(const Team& team, const Settings& settings, const CallOptions& options) {
  return drawn_whole(team, checked_drawing(settings, drawing::Product::picture), options);
}

AnyArray fractal_counts(const Team& team, const Settings& settings, const CallOptions& options) {
  return drawn_whole(team, checked_drawing(settings, drawing::Product::counts), options);
}

void draw_fractal(const Team& team, const std::filesystem::path& path, const Settings& settings,
                  const CallOptions& options) {
  const drawing::Drawing image =
      checked_drawing(settings, io::is_png(path) ? drawing::Product::picture : drawing::Product::counts);
  drawing::write_bands(path, image, [&](const drawing::BandSink& sink) {
    drawing::draw_in_bands(team, image, options, sink, drawing::rows_in_band(team, image));
  });
}

void save_fractal(const Team& team, const std::filesystem::path& path, const FractalView& view,
                  std::string_view palette, const CallOptions& options) {
  Settings settings = workloads::fractal::settings_of(view);
  if (!palette.empty()) settings.set("palette", {std::string(palette)});
  draw_fractal(team, path, settings, options);
}

}  // namespace polykern
