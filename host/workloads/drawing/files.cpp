#include "host/workloads/drawing/files.hpp"

#include <fmt/core.h>

#include <polykern/cluster.hpp>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/workloads/drawing/bands.hpp"
#include "host/workloads/drawing/recipe.hpp"
#include "host/workloads/drawing/request.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/zoom/decimal.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::drawing {
namespace {

constexpr std::size_t kMostFrames = 100000;

void draw_and_verify(FileJob& job, const Team& team, const Drawing& drawing, const CallOptions& options,
                     const BandSink& sink) {
  const auto verified_sink = [&](Rows rows, const AnyArray& band) {
    job.verify([&] { return drawing.verify(rows, band, 1, job.stop); });
    sink(rows, band);
  };
  draw_in_bands(team, drawing, options, verified_sink, rows_in_band(team, drawing));
}

void draw_one(FileJob& job, const Monitor& monitor) {
  const bool is_picture = job.has("output") ? io::is_png(job.text("output")) : asks_for_picture(job);
  const Product product = is_picture ? Product::picture : Product::counts;
  const Drawing drawing = drawing_of(recipe_for(job, product, monitor), product);
  if (job.cluster != nullptr && !drawing.divides)
    throw InputError(
        "`mpi` divides a picture by rows, which a flame or attractor does not allow; use a team");
  const auto produce = [&](const BandSink& sink) {
    if (job.cluster != nullptr) return draw_on_cluster(job, drawing, sink);
    job.compute({}, [&](const Team& team, const CallOptions& options) {
      draw_and_verify(job, team, drawing, options, sink);
    });
  };
  if (job.has("output") && (job.cluster == nullptr || job.cluster->is_root())) {
    write_bands(job.text("output"), drawing, produce);
  } else {
    produce([](Rows, const AnyArray&) {});
    if (!job.has("output")) job.notice("nothing was saved; give `output` a file such as picture.png");
  }
  job.add(drawing.fields);
}

std::filesystem::path numbered(const std::filesystem::path& path, std::size_t number) {
  return path.parent_path() /
         fmt::format("{}-{:05}{}", path.stem().string(), number, path.extension().string());
}

// A file appears whole or not at all, so one with the same settings needs no more work.
bool is_drawn(const std::filesystem::path& path, const Settings& recipe) {
  try {
    return recipe_text(read_recipe(path)) == recipe_text(recipe);
  } catch (const InputError&) {
    return false;
  }
}

void draw_series(FileJob& job, const std::string& setting, std::size_t count,
                 const std::function<Settings(std::size_t)>& recipe_of) {
  if (!io::is_png(job.text("output")))
    throw InputError(
        fmt::format("`{}` writes numbered pictures; give `output` a name such as frame.png", setting));
  if (job.cluster != nullptr) throw InputError(fmt::format("`{}` does not work with `mpi`", setting));
  Fields fields;
  std::vector<std::string> refusals;
  std::size_t kept = 0;
  job.compute({}, [&](const Team& team, const CallOptions& options) {
    const double share = 1 / static_cast<double>(count);
    *options.report = {.device = team.id(), .variant = "none"};
    for (std::size_t number = 0; number < count; ++number) {
      if (job.stop.stop_requested()) throw Cancelled("fractal was stopped");
      std::optional<Drawing> drawing;
      try {
        drawing = drawing_of(recipe_of(number), Product::picture);
      } catch (const InputError& error) {
        refusals.emplace_back(error.what());  // one flame of a pack need not stop the others
        continue;
      }
      fields = drawing->fields;
      const std::filesystem::path path = numbered(job.text("output"), number);
      if (is_drawn(path, drawing->recipe)) {
        ++kept;
        continue;
      }
      Report report;
      write_bands(path, *drawing, [&](const BandSink& sink) {
        draw_and_verify(job, team, *drawing,
                        part_of(options, static_cast<double>(number) * share, share, report), sink);
      });
      accumulate(*options.report, report);
    }
  });
  if (kept != 0)
    job.notice(fmt::format("{} of the {} pictures had been drawn already, and were kept{}", kept, count,
                           job.has("verify") ? " unchecked" : ""));
  if (const std::size_t refused = refusals.size(); refused != 0) {
    refusals.erase(std::ranges::unique(refusals).begin(), refusals.end());
    throw InputError(fmt::format("{} of the {} pictures could not be drawn:\n{}", refused, count,
                                 core::joined(refusals, "\n")));
  }
  job.add(fields);
  job.add({{"pictures", count}, {"pictures_kept", kept}});
}

void draw_zoom(FileJob& job, const Monitor& monitor) {
  const std::size_t frames = job.count("frames", 1, 1, kMostFrames);
  Settings recipe = recipe_for(job, Product::picture, monitor);
  if (!is_escape_time(recipe)) throw InputError("`frames` does not apply to " + recipe.text("name"));
  if (!recipe.has("offset"))
    recipe.set("offset", {"auto"});  // or colours would jump where the zoom gets deep
  const zoom::Decimal first("first_span", job.text("first_span", "4"));
  const zoom::Decimal last("span", recipe.text("span", "4"));
  first.require_positive();
  last.require_positive();
  drawing_of(recipe, Product::picture);  // refuses a last frame that is past the limits, before any is drawn
  draw_series(job, "frames", frames, [&](std::size_t frame) {
    Settings one = recipe;
    if (frame + 1 < frames)
      one.set("span", {zoom::geometric_between(
                          first, last, static_cast<double>(frame) / static_cast<double>(frames - 1))});
    return one;
  });
}

void run_fractal(FileJob& job) {
  const Monitor monitor{.on_notice = [&](std::string_view text) { job.notice(text); }};
  if (job.has("frames")) return draw_zoom(job, monitor);
  if (job.has("first_span")) throw InputError("`first_span` needs `frames`");
  if (job.word("flame") != "all" || !job.has("file")) return draw_one(job, monitor);
  draw_series(job, "flame", flame::count_flames(job.text("file")), [&](std::size_t number) {
    Settings one = job;
    one.set("flame", {std::to_string(number)});
    return recipe_for(one, Product::picture, monitor);
  });
}

}  // namespace

FileOperation on_files() {
  std::vector<Setting> settings = request_settings();
  settings.insert(
      settings.end(),
      {{"frames", "N", "Write a zoom that ends at the view, as OUTPUT-00000.png and so on; a rerun resumes"},
       {"first_span", "X", "The width of a zoom's first frame (default 4)"},
       output_setting("A picture (.png), or the counts (.npy or text)", Setting::Kind::optional)});
  return {"Draw a Mandelbrot or Julia set, a flame, an attractor or a 3-D fractal",
          "mandelbrot --size 1920x1080 --smooth --samples 3 -o out.png", settings, true,
          FileJob::runner(run_fractal)};
}

}  // namespace polykern::workloads::drawing
