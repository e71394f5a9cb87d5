#include <fmt/core.h>

#include <polykern/cluster.hpp>

#include <polykern/error.hpp>

#include "host/workloads/fractal/bands.hpp"
#include "host/workloads/fractal/palette.hpp"
#include "host/workloads/fractal/workload.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::fractal {
namespace {

std::optional<std::complex<double>> point_of(const FileJob& job, const std::string& name) {
  if (!job.has(name)) return std::nullopt;
  const std::vector<std::string> parts = job.list(name);
  if (parts.size() > 2)
    throw InputError(
        fmt::format("`{}` must be REAL,IMAGINARY, such as -0.75,0.1, not \"{}\"", name, job.text(name)));
  const auto real = [&](const std::string& part) { return Settings{{name, part}}.real(name); };
  return std::complex(real(parts[0]), parts.size() == 2 ? real(parts[1]) : 0);
}

Scene scene_from(const FileJob& job) {
  FractalView view = view_from(job.text("name", "mandelbrot"), job);
  view.center = point_of(job, "center").value_or(view.center);
  view.span = job.real("span", view.span);
  view.c = point_of(job, "c");
  return scene_of(view);
}

void run_fractal(FileJob& job) {
  const Scene scene = scene_from(job);
  const std::string palette = palette_names()[job.choice("palette", palette_names())];
  const auto produce = [&](const BandSink& sink) {
    if (job.cluster != nullptr) return run_on_cluster(job, scene, sink);
    job.compute({}, [&](const Team& team, const CallOptions& options) {
      count_in_bands(team, scene, options, [&](Rows rows, std::span<const std::uint32_t> counts) {
        job.verify([&] { return verify_rows(scene, rows, counts, 1, job.stop); });
        sink(rows, counts);
      });
    });
  };
  if (job.has("output") && (job.cluster == nullptr || job.cluster->is_root())) {
    write_bands(job.text("output"), scene, palette, produce);
  } else {
    produce([](Rows, std::span<const std::uint32_t>) {});
    if (!job.has("output")) job.notice("nothing was saved; give `output` a file such as picture.png");
  }
  job.add({{"name", name_of(scene.fractal)},
           {"width", scene.width},
           {"height", scene.height},
           {"iterations", scene.iterations},
           {"precision", name_of(scene.precision)}});
}

}  // namespace

FileOperation on_files() {
  return {"Draw the Mandelbrot set or a Julia set",
          "mandelbrot --size 1920x1080 --iterations 500 -o out.png",
          {{"name", "NAME", "One of " + core::joined(fractal_names()) + " (default: the first)",
            Setting::Kind::optional, true},
           {"size", "WxH", "Pixels; one number for a square (default 1024)"},
           {"iterations", "N", "The most steps for a pixel (default 500)"},
           {"center", "RE,IM", "The middle of the view (default 0,0)"},
           {"span", "X", "The width of the view (default 4)"},
           {"c", "RE,IM", "A Julia set's parameter"},
           {"palette", "NAME", "One of " + core::joined(palette_names()) + " (default: the first)"},
           output_setting("A picture (.png), or the counts (.npy or text)", Setting::Kind::optional),
           precision_setting()},
          true,
          FileJob::runner(run_fractal)};
}

}  // namespace polykern::workloads::fractal
