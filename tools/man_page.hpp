#pragma once

#include "command.hpp"

namespace polykern::cli {

/// polykern(1), in roff. The build saves what `polykern man-page` prints.
std::string man_page(const std::vector<Command>& commands);

}  // namespace polykern::cli
