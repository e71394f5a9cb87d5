#pragma once

#include "host/results/json.hpp"
#include "host/services/kernel/isolated.hpp"

// What passes between `run_isolated` and its worker.

namespace polykern {

POLYKERN_JSON(BuildOptions, defines, include_folders, opencl_options, cuda_options, language, instantiations,
              instrumentation)
POLYKERN_JSON(KernelJob, file, more_files, kernel, global, local, offset, let, arguments, image, build, tuned,
              defaults, steps, swap, seed, cuda_shared, check, debug, oclgrind, divide, cuda, before,
              cuda_kernel, cuda_arguments)
POLYKERN_JSON(MissingArguments::Usage, kernel, signature, arguments)

namespace source {

POLYKERN_JSON(Field, offset, element, count)

}  // namespace source

namespace services {

POLYKERN_JSON(ItemLayout, bytes, fields)
POLYKERN_JSON(IsolatedRun, twin, sampling_seconds)
POLYKERN_JSON(Output, name, position, file, descr, holds_fractions, layout)

}  // namespace services
}  // namespace polykern
