#pragma once

#include <polykern/results.hpp>

#include "host/workloads/drawing/drawing.hpp"

// From what the user asked for, to the kind of fractal that draws it.
namespace polykern::workloads::drawing {

/// All that say what to draw.
std::vector<Setting> request_settings();

enum class Product { picture, counts };

/// The settings given, over those of `from`, with the files that they name read in. One that does not apply
/// is refused if it was given, and dropped if it came from a file. Other names are ignored.
Settings recipe_for(const Settings& given, Product product, const Monitor& monitor);

/// The settings that were given ask for colours.
bool asks_for_picture(const Settings& given);
bool is_escape_time(const Settings& recipe);

Drawing drawing_of(const Settings& recipe, Product product);

}  // namespace polykern::workloads::drawing
