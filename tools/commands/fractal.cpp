#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/workloads/fractal/bands.hpp"
#include "host/workloads/fractal/descriptor.hpp"
#include "host/workloads/fractal/palette.hpp"
#include "runtime/core/text.hpp"
#include "tools/cluster/cluster.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

std::optional<std::complex<double>> point_of(const Invocation& invocation, const std::string& flag) {
  if (!invocation.has(flag)) return std::nullopt;
  const std::vector<std::string> parts = core::split(invocation.text(flag), ',');
  if (parts.empty() || parts.size() > 2) {
    throw InputError(
        fmt::format("{} must be REAL,IMAGINARY, such as -0.75,0.1, not \"{}\"", flag, invocation.text(flag)));
  }
  return std::complex(io::parse_real(parts[0], flag), parts.size() == 2 ? io::parse_real(parts[1], flag) : 0);
}

fractals::Scene scene_from(const Invocation& invocation) {
  FractalView view = fractals::view_from(invocation.text("name", "mandelbrot"), invocation);
  view.center = point_of(invocation, "--center").value_or(view.center);
  view.span = invocation.real("--span", view.span);
  view.c = point_of(invocation, "--c");
  return fractals::scene_of(view);
}

ExitStatus run_fractal(Invocation& invocation) {
  const fractals::Scene scene = scene_from(invocation);
  const std::string palette =
      fractals::palette_names()[invocation.choice("--palette", fractals::palette_names())];
  Report report;
  const auto produce = [&](const fractals::BandSink& sink) {
    if (invocation.cluster != nullptr) return void(report = on_cluster::fractal(invocation, scene, sink));
    report = invocation.compute({}, [&](const Team& team, const CallOptions& options) {
      fractals::count_in_bands(
          team, scene, options, [&](fractals::Rows rows, std::span<const std::uint32_t> counts) {
            invocation.verify([&] { return fractals::verify_rows(scene, rows, counts, 1, invocation.stop); });
            sink(rows, counts);
          });
    });
  };
  if (invocation.has("--output") && (invocation.cluster == nullptr || invocation.cluster->is_root())) {
    fractals::write_bands(invocation.text("--output"), scene, palette, produce);
  } else {
    produce([](fractals::Rows, std::span<const std::uint32_t>) {});
    if (!invocation.has("--output")) invocation.console.note("nothing was saved; add -o picture.png");
  }
  invocation.console.add({{"name", name_of(scene.fractal)},
                          {"width", scene.width},
                          {"height", scene.height},
                          {"iterations", scene.iterations},
                          {"precision", name_of(scene.precision)}});
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command fractal_command() {
  return {
      "fractal", "Draw the Mandelbrot set or a Julia set",
      "polykern fractal mandelbrot --size 1920x1080 --iterations 500 -o out.png",
      workload_options(
          {{"name", "NAME", "One of " + core::joined(fractals::fractal_names()) + " (default: the first)"},
           {"--size", "WxH", "Pixels; one number for a square (default 1024)"},
           {"--iterations", "N", "The most steps for a pixel (default 500)"},
           {"--center", "RE,IM", "The middle of the view (default 0,0)"},
           {"--span", "X", "The width of the view (default 4)"},
           {"--c", "RE,IM", "A Julia set's parameter"},
           {"--palette", "NAME",
            "One of " + core::joined(fractals::palette_names()) + " (default: the first)"},
           mpi_option(),
           output_option("A picture (.png), or the counts (.npy or text)", Option::Kind::value)}),
      run_fractal};
}

}  // namespace polykern::cli
