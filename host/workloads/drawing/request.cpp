#include "host/workloads/drawing/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/files/file_job.hpp"
#include "host/io/formats.hpp"
#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/drawing/recipe.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/flame/flame.hpp"
#include "host/workloads/fractal/picture.hpp"
#include "host/workloads/solid/solid.hpp"
#include "host/workloads/zoom/locations.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::drawing {
namespace {

// What a setting applies to.
enum Uses : unsigned {
  kCounts = 1,
  kEscapePicture = 2,
  kFlameFile = 4,
  kCountedPoints = 8,
  kOtherPoints = 16,
  kQuaternions = 32,
  kBulb = 64,
  kEscape = kCounts | kEscapePicture,
  kPoints = kFlameFile | kCountedPoints | kOtherPoints,
  kSolid = kQuaternions | kBulb,
  kPicture = kEscapePicture | kPoints | kSolid,
  kAnything = kPicture | kCounts
};

struct Choice {
  Setting setting;
  unsigned uses;
};

std::vector<std::string> every_name() {
  std::vector<std::string> names = fractal::fractal_names();
  for (const auto& more : {flame::system_names(), solid::shape_names()})
    names.insert(names.end(), more.begin(), more.end());
  return names;
}

std::vector<Choice> choices() {
  using enum Setting::Kind;
  return {
      {{"name", "NAME", "One of " + core::joined(every_name()) + " (default: the first)", optional, true,
        every_name()},
       kAnything},
      {{"file", "FILE", "For flame: a .flam3 or .flame file", optional, true}, kFlameFile},
      {{"from", "FILE", "Start from the settings of a PNG that polykern drew, a .kfr or a .f3.toml"},
       kAnything},
      {{"size", "WxH", "Pixels; one number for a square (default 1024)"}, kAnything},
      {{"iterations", "N",
        "The most steps for a point (default 500; 12 for 3-D; 15000 for lorenz and rossler)"},
       kEscape | kCountedPoints | kSolid},
      {{"center", "RE,IM", "The middle of the view, to as many digits as it needs (default 0,0)"},
       kEscape | kPoints},
      {{"span", "X", "The width of the view, such as 1e-1000 (default 4)"}, kEscape | kPoints},
      {{"c", "RE,IM", "A Julia set's parameter; four numbers for quaternion-julia"}, kEscape | kQuaternions},
      {{"formula", "TEXT", "Your own step, such as \"z^3 + c*cos(z)\""}, kEscape},
      {{"start", "TEXT", "A formula's first z, which may use c (default 0)"}, kEscape},
      {{"bailout", "R", "A formula's orbit ends when |z| reaches this (default 2)"}, kEscape},
      {{"julia", "", "Draw a formula's Julia set: z starts at the pixel, and c is fixed", toggle}, kEscape},
      {{"smooth", "", "Continuous counts: no bands in a picture, and f32 in an array", toggle}, kEscape},
      {{"distance", "", "Shade by the distance to the set, which shows its filaments", toggle},
       kEscapePicture},
      {{"offset", "N",
        "Taken from counts before colouring; auto, the default when deep, follows the least in view"},
       kEscapePicture},
      {{"samples", "N", "Average N x N samples for each pixel (default 1)"}, kPicture},
      {{"palette", "NAME|FILE",
        "One of " + core::joined(palette_names()) + " (default: the first), a file, or #rrggbb,#rrggbb...",
        optional, false, palette_names()},
       kAnything},
      {choice_setting("bits", bit_depths(), "For each colour of a picture (default 8)"), kPicture},
      {{"flame", "NAME", "Which flame of a file: its name, its number from 0, or all (default 0)"},
       kFlameFile},
      {{"quality", "N", "Points for each pixel of a flame or attractor"}, kPoints},
      {{"seed", "N", "Of a flame's or attractor's random numbers (default 1)"}, kPoints},
      {{"brightness", "X", "Of a flame or attractor"}, kPoints},
      {{"gamma", "X", "Of a flame or attractor"}, kPoints},
      {{"vibrancy", "X", "From 0 to 1: how much gamma keeps the colours saturated"}, kPoints},
      {{"power", "N", "Of mandelbulb, from 2 to 12 (default 8)"}, kBulb},
      {{"camera", "X,Y,Z", "Where a 3-D fractal is seen from; y is up"}, kSolid},
      {{"look_at", "X,Y,Z", "What the camera faces (default 0,0,0)"}, kSolid},
      {{"fov", "DEGREES", "The camera's angle of view, across the shorter side (default 40)"}, kSolid},
      {precision_setting(), kEscape}};
}

void refuse_flame_file(const std::filesystem::path& path) {
  if (io::extension_of(path).starts_with(".flam"))
    throw InputError("a flame is drawn by: fractal flame " + path.string());
}

Uses use_of(const Settings& settings, Product product) {
  const std::string name = settings.word("name", "mandelbrot");
  const auto is_among = [&](const std::vector<std::string>& names) {
    return std::ranges::count(names, name) != 0;
  };
  if (is_among(fractal::fractal_names())) return product == Product::counts ? kCounts : kEscapePicture;
  const bool has_length = is_among({"lorenz", "rossler", "buddhabrot"});
  if (is_among(flame::system_names()))
    return name == "flame" ? kFlameFile : has_length ? kCountedPoints : kOtherPoints;
  if (is_among(solid::shape_names())) return name == "mandelbulb" ? kBulb : kQuaternions;
  refuse_flame_file(settings.text("name"));
  throw InputError(fmt::format("there is no fractal \"{}\"; use one of {}", settings.text("name"),
                               core::joined(every_name())));
}

Settings inherited(const Settings& given, const Monitor& monitor) {
  if (!given.has("from")) return {};
  const std::filesystem::path path = given.text("from");
  refuse_flame_file(path);
  io::require_extension("read settings from", path, {".png", ".kfr", ".toml"});
  return io::is_png(path) ? read_recipe(path) : zoom::read_location(path, given, monitor);
}

}  // namespace

std::vector<Setting> request_settings() {
  std::vector<Setting> settings;
  for (const Choice& choice : choices()) settings.push_back(choice.setting);
  return settings;
}

bool is_escape_time(const Settings& recipe) { return use_of(recipe, Product::counts) == kCounts; }

bool asks_for_picture(const Settings& given) {
  return given.has("from") || !is_escape_time(given) ||
         std::ranges::any_of(choices(), [&](const Choice& choice) {
           return (choice.uses & kCounts) == 0 && given.has(choice.setting.name);
         });
}

Settings recipe_for(const Settings& given, Product product, const Monitor& monitor) {
  const Settings base = inherited(given, monitor);
  const Settings& named = given.has("name") ? given : base;
  const Uses use = use_of(named, product);
  const std::string name = named.word("name", "mandelbrot");
  if (product == Product::counts && use != kCounts)
    throw InputError(name + " has no counts; save it as a .png");

  Settings recipe{{"name", name}};
  for (const auto& [setting, uses] : choices()) {
    const std::string& key = setting.name;
    if ((uses & use) == 0 && given.has(key)) {
      const bool needs_picture = use == kCounts && (uses & kEscapePicture) != 0;
      throw InputError(
          fmt::format("`{}` does not apply to {}", key, needs_picture ? "counts; save a .png" : name));
    }
    const Settings& source = given.has(key) ? given : base;
    const bool is_kept = key != "name" && key != "from" && key != "file" && key != "flame";
    if ((uses & use) != 0 && is_kept && source.has(key)) recipe.set(key, {source.text(key)});
  }
  if (recipe.has("palette")) {
    // A picture's settings name no file, so one from a stranger opens none.
    if (!given.has("palette") && !recipe.text("palette").starts_with('#'))
      recipe.choice("palette", palette_names());
    recipe.set("palette", {self_contained_palette(recipe.text("palette"))});
  }
  if (use != kFlameFile) return recipe;

  if (given.has("file")) {
    recipe.set("genome",
               {flame::read_genome(given.text("file"), given.text("flame"), recipe.has("palette"), monitor)});
  } else if (base.has("genome") && !given.has("flame")) {
    recipe.set("genome", base.texts("genome"));
  } else {
    throw InputError("flame needs a file, as in: fractal flame FILE.flam3");
  }
  return recipe;
}

Drawing drawing_of(const Settings& recipe, Product product) {
  const Uses use = use_of(recipe, product);
  Drawing drawing = (use & kEscape) != 0   ? fractal::drawing_of(recipe, product == Product::picture)
                    : (use & kPoints) != 0 ? flame::drawing_of(recipe)
                                           : solid::drawing_of(recipe);
  drawing.recipe = recipe;
  drawing.fields.insert(
      drawing.fields.begin(),
      {{"name", recipe.text("name")}, {"width", drawing.width}, {"height", drawing.height}});
  return drawing;
}

}  // namespace polykern::workloads::drawing
