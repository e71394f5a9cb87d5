#pragma once

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/dispatch/call.hpp"
#include "runtime/core/emulators.hpp"

namespace polykern {

/// llvmpipe ends a work-item's loops after 65,535 rounds in all, and says nothing.
/// Throws UnsupportedError on that device, unless an estimate of an item's rounds leaves a wide margin. An
/// item of the variant `cpu` does a thread's whole share, which never does.
inline void require_whole_loops(const dispatch::Call& call, std::size_t rounds) {
  constexpr std::size_t kSafeRounds = 30000;
  if (!core::is_llvmpipe(call.info()) || (call.variant() != "cpu" && rounds <= kSafeRounds)) return;
  throw UnsupportedError(fmt::format(
      "{} ends a kernel's loops after about 65,535 rounds, too few for this job", call.info().name));
}

}  // namespace polykern
