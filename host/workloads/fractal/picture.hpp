#pragma once

#include "host/workloads/fractal/scene.hpp"

namespace polykern::workloads::fractal {

/// An escape-time fractal's picture, or else its counts, which may be continuous.
drawing::Drawing drawing_of(const Settings& recipe, bool is_picture);

}  // namespace polykern::workloads::fractal
