#include "host/workloads/fractal/workload.hpp"

#include "host/files/file_job.hpp"
#include "host/workloads/drawing/files.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/fractal/picture.hpp"
#include "runtime/core/clock.hpp"

namespace polykern::workloads::fractal {
namespace {

// From a thumbnail of the view, since the time depends on what is in it.
double guess_serial_seconds(const Scene& scene) {
  const Scene small = thumbnail_of(scene);
  std::vector<std::uint32_t> counts(std::size_t{small.width} * small.height);
  const RowCounter count = plain_counter(small);
  count(small, {0, 0}, counts.data());  // a deep zoom's reference is not timed
  const double seconds = core::seconds_of([&] { count(small, {0, small.height}, counts.data()); });
  return seconds * scene.width * scene.height / static_cast<double>(counts.size());
}

PeerTask peer_task_of(const Scene& scene, const AnyArray& counts) {
  const std::array plane{scene.spacing, scene.centre.real(), scene.centre.imag(), scene.c.real(),
                         scene.c.imag()};
  return {"fractal",
          scene.precision,
          {{"fractal", static_cast<int>(scene.fractal)},
           {"width", scene.width},
           {"height", scene.height},
           {"iterations", scene.iterations}},
          {in(Array<double>::copy_of(plane).converted(scene.precision)), out(counts)}};
}

Case make_case(const Settings& settings) {
  Settings recipe = settings;
  const bool is_picture = settings.has("samples");
  if (is_picture) recipe.set("distance", {"yes"});
  const Scene scene = scene_of(recipe);
  Case one = escape_case(recipe, is_picture, {{"name", name_of(scene.fractal)}});
  if (is_picture) {
    one.parameters.insert(one.parameters.end(), {Field("samples", drawing::samples_from(recipe))});
  } else {
    one.peer_task = peer_task_of(scene, one.outputs[0]);
  }
  return one;
}

}  // namespace

Case escape_case(const Settings& recipe, bool is_picture, Fields parameters) {
  const drawing::Drawing image = drawing_of(recipe, is_picture);
  const Scene scene = scene_of(recipe, {drawing::samples_from(recipe), 0, is_picture});
  parameters.insert(parameters.end(), {drawing::size_field(image),
                                       {"iterations", scene.iterations},
                                       {"precision", name_of(scene.precision)}});
  std::vector<std::string> traits = traits_for(scene);
  traits.emplace_back(name_of(scene.precision));
  return drawing::case_of(image, parameters, traits, guess_serial_seconds(scene));
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{
      precision_setting(),
      {.name = "name", .help = "which one (default mandelbrot)", .choices = fractal_names()},
      {"iterations", "", "the most steps for a pixel (default 500)"},
      {"samples", "", "draw a smooth, shaded picture, with NxN samples for a pixel"}};
  all.push_back({"fractal", routine(), settings, "1024", "4096", make_case, drawing::on_files(), draw_case});
}

}  // namespace polykern::workloads::fractal
