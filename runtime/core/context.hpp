#pragma once

#include <polykern/runtime.hpp>

#include "runtime/core/program_cache.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern::core {

/// What a Runtime's devices share, and keep alive after it.
struct Context {
  explicit Context(const RuntimeOptions& chosen)
      : options(chosen),
        cache(ProgramCache::of(chosen)),
        tuning(chosen.tuning_file.value_or(UserTuning::default_file())),
        trace(chosen.trace) {}

  const RuntimeOptions options;
  const ProgramCache cache;
  UserTuning tuning;
  Trace trace;
};

}  // namespace polykern::core
