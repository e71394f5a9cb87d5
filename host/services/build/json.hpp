#pragma once

#include <polykern/build.hpp>

#include "host/services/kernel/json.hpp"
#include "runtime/source/includes.hpp"

// What passes between `build` and its worker.

namespace polykern {

POLYKERN_JSON(BuiltKernel::Parameter, name, type)
POLYKERN_JSON(BuiltKernel, name, parameters, registers, local_memory_bytes, private_memory_bytes,
              spilled_bytes)
POLYKERN_JSON(BuildReport::Refusal, name, reason)
POLYKERN_JSON(BuildReport, target, compiler, kernels, refused, warnings, seconds)

namespace source {
POLYKERN_JSON(File, name, text)
}

namespace services {

struct BuildOrder {
  std::string target;
  bool is_architecture = false;  ///< Otherwise `target` is a device's id.
  /// The caller reads them, since one may be its standard input.
  std::vector<source::File> files{};
  BuildOptions options{};
  bool wants_source = false;
};

/// The worker's checkpoint, which outlasts a compiler that fails or crashes.
struct EmittedSource {
  std::string text;
  std::vector<std::string> included;  ///< The files that went into it, beside those of the order.
};

struct BuildAnswer {
  BuildReport report;
  std::vector<std::string> notes;
};

POLYKERN_JSON(BuildOrder, target, is_architecture, files, options, wants_source)
POLYKERN_JSON(EmittedSource, text, included)
POLYKERN_JSON(BuildAnswer, report, notes)

}  // namespace services
}  // namespace polykern
