#include "host/workloads/flame/genome.hpp"

#include <algorithm>

#include "host/workloads/drawing/drawing.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/flame/flame.hpp"

namespace polykern::workloads::flame {
namespace {

Transform affine(double weight, double colour, const Affine& map) {
  return {.weight = weight, .colour = colour, .before = map, .variations = {{0, 1}}};
}

// A picture of 1024 x 1024 that shows `span` units.
Genome built_in(System system, std::complex<double> centre, double span, double brightness, double gamma) {
  return {.system = system,
          .quality = 100,
          .width = 1024,
          .height = 1024,
          .centre = centre,
          .scale = 1024 / span,
          .y_is_up = true,
          .palette = drawing::Palette("", 0).gradient(kPaletteSize),
          .blends_palette = true,
          .brightness = brightness,
          .gamma = gamma,
          .highlight_power = 1,
          .estimator_radius = 0};
}

Genome thin_lines(Genome genome) {
  genome.iterations = 15000;
  genome.quality = 20;
  genome.oversample = 2;
  return genome;
}

Genome named(const std::string& name) {
  if (name == "lorenz") return thin_lines(built_in(System::lorenz, {0, 25}, 52, 250, 2));
  if (name == "rossler") return thin_lines(built_in(System::rossler, {1, 7}, 30, 80, 2));
  if (name == "henon") return thin_lines(built_in(System::henon, 0, 2.8, 0.4, 2));
  if (name == "buddhabrot") return built_in(System::buddhabrot, {0, 0.45}, 3, 2.5, 1);
  if (name == "sierpinski") {
    Genome triangle = built_in(System::chaos_game, {0.5, 0.433}, 1.08, 0.3, 2);
    triangle.transforms = {affine(1, 0, {0.5, 0, 0, 0, 0.5, 0}), affine(1, 1, {0.5, 0, 0.5, 0, 0.5, 0}),
                           affine(1, 0.6, {0.5, 0, 0.25, 0, 0.5, std::sqrt(3.0) / 4})};
    return triangle;
  }
  Genome fern = built_in(System::chaos_game, {0.25, 5}, 10.6, 10, 2.2);  // Barnsley's
  fern.transforms = {affine(0.01, 0, {0, 0, 0, 0, 0.16, 0}),
                     affine(0.85, 1, {0.85, 0.04, 0, -0.04, 0.85, 1.6}),
                     affine(0.07, 0.1, {0.2, -0.26, 0, 0.23, 0.22, 1.6}),
                     affine(0.07, 0.2, {-0.15, 0.28, 0, 0.26, 0.24, 0.44})};
  fern.transforms[1].colour_speed = 0.1;
  fern.palette = drawing::Palette("#0c5a28,#3ca03c,#c8f078", 0).gradient(kPaletteSize);
  return fern;
}

}  // namespace

Genome genome_of(const Settings& recipe) {
  const std::string name = system_names()[recipe.choice("name", system_names())];
  Genome genome = name == "flame" ? parse_genome(recipe.text("genome")) : named(name);

  // At another size, all that the flame showed is still in view.
  const drawing::Size size = drawing::size_from(recipe, {genome.width, genome.height});
  const auto ratio = [](std::size_t now, std::size_t before) {
    return static_cast<double>(now) / static_cast<double>(before);
  };
  genome.scale *= std::min(ratio(size.width, genome.width), ratio(size.height, genome.height));
  genome.width = size.width;
  genome.height = size.height;
  if (recipe.has("span"))
    genome.scale = static_cast<double>(size.width) / drawing::real_from(recipe, "span", 0, 1e-9, 1e9);
  if (recipe.has("center")) {
    const std::vector<double> centre = drawing::numbers_from(recipe, "center", 1, 2, "X,Y");
    genome.centre = {centre[0], centre[1]};
  }
  if (recipe.has("palette"))
    genome.palette = drawing::Palette(recipe.text("palette"), 0).gradient(kPaletteSize);
  genome.oversample = drawing::samples_from(recipe, genome.oversample);
  genome.iterations = static_cast<std::uint32_t>(recipe.count("iterations", genome.iterations, 2, 1'000'000));
  genome.seed = recipe.count("seed", genome.seed);
  genome.quality = drawing::real_from(recipe, "quality", genome.quality, 1e-6, 1e9);
  genome.brightness = drawing::real_from(recipe, "brightness", genome.brightness, 0, 1e9);
  genome.gamma = drawing::real_from(recipe, "gamma", genome.gamma, 0.01, 1000);
  genome.vibrancy = drawing::real_from(recipe, "vibrancy", genome.vibrancy, 0, 1);
  return genome;
}

}  // namespace polykern::workloads::flame
