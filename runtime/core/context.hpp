#pragma once

#include <polykern/runtime.hpp>

#include "runtime/core/program_cache.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern::core {

/// What a Runtime's devices share, and keep alive after it.
struct Context {
  explicit Context(
      const RuntimeOptions& chosen, std::string (*advice)() = [] { return std::string(); })
      : options(chosen),
        cache(chosen.cache_folder.value_or(ProgramCache::default_folder())),
        tuning(chosen.tuning_file.value_or(UserTuning::default_file())),
        trace(chosen.trace),
        advice_on_kernels(advice) {}

  const RuntimeOptions options;
  const ProgramCache cache;
  UserTuning tuning;
  Trace trace;
  /// How to get a device that runs kernels on this machine. It starts no driver.
  std::string (*const advice_on_kernels)();
};

}  // namespace polykern::core
