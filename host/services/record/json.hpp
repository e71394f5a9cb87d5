#pragma once

#include <polykern/exec.hpp>

#include "runtime/core/json.hpp"

namespace polykern {

POLYKERN_JSON(ProgramExit, status, signal, seconds)

}  // namespace polykern
